package io.powermon.agent.source.ipmi.sdr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionTest {
    private static Conversion encoded(int format, int m, int b, int bExponent, int resultExponent, int linearisation) {
        byte[] record = new byte[48];
        record[20] = (byte) (format << 6);
        record[23] = (byte) linearisation;
        record[24] = (byte) m;
        record[25] = (byte) (((m >> 8) << 6) | 0x3F); // the low bits are the tolerance
        record[26] = (byte) b;
        record[27] = (byte) (((b >> 8) << 6) | 0x3F);
        record[29] = (byte) ((resultExponent << 4) | (bExponent & 0x0F));
        return Conversion.of(record);
    }

    @Property(seed = "1")
    void equalsTheFormulaInExactArithmetic(
            @ForAll @IntRange(min = -512, max = 511) int m,
            @ForAll @IntRange(min = -512, max = 511) int b,
            @ForAll @IntRange(min = -8, max = 7) int bExponent,
            @ForAll @IntRange(min = -8, max = 7) int resultExponent,
            @ForAll @IntRange(max = 255) int raw,
            @ForAll @IntRange(max = 2) int format) {
        int x = format == 0 || raw < 128 ? raw : raw - (format == 1 ? 255 : 256);
        BigDecimal exact = BigDecimal.valueOf((long) m * x)
                .add(BigDecimal.valueOf(b).scaleByPowerOfTen(bExponent))
                .scaleByPowerOfTen(resultExponent);

        assertThat(encoded(format, m, b, bExponent, resultExponent, 0).apply(raw))
                .isCloseTo(
                        exact.doubleValue(),
                        within(1e-9 * Math.max(Math.pow(10, resultExponent), Math.abs(exact.doubleValue()))));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 2.0794",
        "2, 0.9031",
        "3, 3",
        "4, 2980.958",
        "5, 1e8",
        "6, 256",
        "7, 0.125",
        "8, 64",
        "9, 512",
        "10, 2.8284",
        "11, 2"
    })
    void linearisesEight(int linearisation, double expected) {
        assertThat(encoded(0, 1, 0, 0, 0, linearisation).apply(8)).isCloseTo(expected, within(1e-3));
    }

    @Test
    void someSensorsHaveNoFormula() {
        assertThat(encoded(3, 1, 0, 0, 0, 0).isDefined()).isFalse();
        assertThat(encoded(0, 1, 0, 0, 0, 0x70).isDefined()).isFalse();
    }
}
