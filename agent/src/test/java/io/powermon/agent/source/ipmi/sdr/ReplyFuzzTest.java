package io.powermon.agent.source.ipmi.sdr;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.ipmi.DcmiEnhancedSource;
import io.powermon.agent.source.ipmi.DcmiSource;
import io.powermon.agent.source.ipmi.FakeBmc;
import io.powermon.agent.source.ipmi.Request;
import io.powermon.agent.source.ipmi.XccSource;
import io.powermon.energy.reading.SourceFault;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Any bytes give a value or a fault, in a bounded number of commands. {@code -Dfuzz.rounds} makes it longer. */
class ReplyFuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 20_000);

    private final Random random = new Random(17_639);
    private int values;

    @Test
    void dcmiAndXcc() {
        List<String> valid = List.of(
                FakeBmc.dcmi(354),
                "00 dc 01 05 02 02 05 41",
                "00" + "01".repeat(14),
                "00" + "01".repeat(38),
                "00 20 01 01 00 02 bf 664a00 0000");
        var bmc = new FakeBmc(request -> mutated(valid.get(random.nextInt(valid.size())), 2));
        for (int round = 0; round < ROUNDS; round++) {
            List.of(new DcmiSource(bmc), new DcmiEnhancedSource(bmc), new XccSource(bmc, round % 2 == 0))
                    .forEach(source -> check(source, bmc, 2));
        }
        assertThat(values).as("reads that got through").isGreaterThan(ROUNDS / 10);
    }

    @Test
    void repositoriesAndSensors() {
        for (int round = 0; round < ROUNDS / 4; round++) {
            var sdr = new FakeRepository();
            List.of("PS1 Input", "PS2 Input", "Sys Power").forEach(name -> sdr.add(name, sdr.records.size(), 20));
            int rarity = 1 + random.nextInt(20);
            sdr.quirk = request -> HexFormat.of()
                    .formatHex(mutated(
                            FakeRepository.isGet(request) && FakeRepository.id(request) >= 0x40
                                    ? "cb"
                                    : sdr.usual(request).replace(" ", ""),
                            rarity));
            sdr.quirk = withoutCancellations(sdr);
            check(
                    new SensorSource(sdr.bmc, new RepositoryCache(sdr.clock), List.of()),
                    sdr.bmc,
                    RepositoryWalk.MAX_COMMANDS + 1000);
        }
        assertThat(values).as("reads that got through").isGreaterThan(ROUNDS / 40);
    }

    /** Each cancellation makes the walk pause for real. */
    private static Function<Request, String> withoutCancellations(FakeRepository sdr) {
        Function<Request, String> fuzz = sdr.quirk;
        return request -> {
            if (FakeRepository.isGet(request)) {
                sdr.reservation = ByteBuffer.wrap(request.data())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getChar();
            }
            return fuzz.apply(request).replaceFirst("^c5", "ff");
        };
    }

    private void check(PowerSource source, FakeBmc bmc, int maxCommands) {
        bmc.requests.clear();
        String text;
        try {
            text = source.read().detail();
            values++;
        } catch (SourceFault fault) {
            text = fault.reason();
        }
        assertThat(text).isNotBlank().doesNotContainPattern("\\p{C}");
        assertThat(bmc.requests.size()).isLessThanOrEqualTo(maxCommands);
        assertThat(bmc.isOpen).isFalse();
    }

    private byte[] mutated(String valid, int rarity) {
        byte[] bytes = FakeBmc.hex(valid);
        while (random.nextInt(rarity + 1) == 0) {
            if (bytes.length == 0 || random.nextInt(4) == 0) {
                bytes = Arrays.copyOf(bytes, random.nextInt(random.nextBoolean() ? 20 : 273));
            } else {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
            }
        }
        return bytes;
    }
}
