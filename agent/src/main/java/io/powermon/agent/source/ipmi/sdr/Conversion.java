package io.powermon.agent.source.ipmi.sdr;

import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** A full sensor record's recipe for a raw byte: L((M x + B 10^K) 10^R). */
public record Conversion(int numberFormat, int m, int b, int bExponent, int resultExponent, int linearisation) {
    private static final int UNSIGNED = 0;
    private static final int ONES_COMPLEMENT = 1;
    private static final int NOT_ANALOG = 3;
    private static final List<DoubleUnaryOperator> LINEARISATIONS = List.of(
            x -> x,
            Math::log,
            Math::log10,
            x -> Math.log(x) / Math.log(2),
            Math::exp,
            x -> Math.pow(10, x),
            x -> Math.pow(2, x),
            x -> 1 / x,
            x -> x * x,
            x -> x * x * x,
            Math::sqrt,
            Math::cbrt);

    static Conversion of(byte[] record) {
        return new Conversion(
                (record[20] & 0xC0) >> 6,
                signed((record[24] & 0xFF) | ((record[25] & 0xC0) << 2), 10),
                signed((record[26] & 0xFF) | ((record[27] & 0xC0) << 2), 10),
                signed(record[29] & 0x0F, 4),
                signed((record[29] & 0xF0) >> 4, 4),
                record[23] & 0x7F);
    }

    private static int signed(int value, int bits) {
        return (value << (Integer.SIZE - bits)) >> (Integer.SIZE - bits);
    }

    /** False for a sensor with no analog value, or with factors that vary from reading to reading. */
    boolean isDefined() {
        return numberFormat != NOT_ANALOG && linearisation < LINEARISATIONS.size();
    }

    boolean isFullScale(int raw) {
        return raw == (numberFormat == UNSIGNED ? 0xFF : 0x7F);
    }

    double apply(int raw) {
        int x = numberFormat == UNSIGNED ? raw : (byte) raw;
        if (numberFormat == ONES_COMPLEMENT && x < 0) {
            x++;
        }
        double linear = (m * x + b * Math.pow(10, bExponent)) * Math.pow(10, resultExponent);
        return LINEARISATIONS.get(linearisation).applyAsDouble(linear);
    }
}
