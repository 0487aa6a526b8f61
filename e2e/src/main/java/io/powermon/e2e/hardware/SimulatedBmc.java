package io.powermon.e2e.hardware;

import static java.util.stream.Collectors.toMap;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A BMC with DCMI and, if given some, sensors. A test may change it at any time. */
public final class SimulatedBmc {
    public static final int POWER_READING = 0x2C02;

    private static final byte[] INVALID_COMMAND = {(byte) 0xC1};

    private final SimulatedSensors sensors = new SimulatedSensors();
    private final Map<Integer, AtomicInteger> requests = new ConcurrentHashMap<>();
    private volatile Supplier<Answer> power = () -> Answer.watts(354);
    private volatile Function<IpmiCommand, @Nullable Answer> script = command -> null;
    private volatile int globalEnables;

    /**
     * What the BMC does with a request.
     *
     * @param reply with the completion code first; empty for silence
     * @param misdirected sent under another request's tag
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Answer(byte[] reply, Duration delay, boolean misdirected) {
        public static final Answer SILENCE = of(new byte[0]);

        public static Answer of(byte[] reply) {
            return new Answer(reply, Duration.ZERO, false);
        }

        public static Answer hex(String reply) {
            return of(HexFormat.of().parseHex(reply.replace(" ", "")));
        }

        public static Answer watts(int watts) {
            ByteBuffer reply = ByteBuffer.allocate(19)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put((byte) 0)
                    .put((byte) 0xDC);
            IntStream.of(watts, watts - 10, watts + 10, watts - 1).forEach(value -> reply.putShort((short) value));
            return of(reply.putInt((int) Instant.now().getEpochSecond())
                    .putInt(1000)
                    .put((byte) 0x40)
                    .array());
        }

        public Answer after(Duration wait) {
            return new Answer(reply, wait, misdirected);
        }

        /** Under QEMU this wedges the interface for good. */
        public Answer underWrongTag() {
            return new Answer(reply, delay, true);
        }
    }

    public void setWatts(int watts) {
        power = () -> Answer.watts(watts);
    }

    /** Decides each answer to DCMI Get Power Reading. */
    public void setPower(Supplier<Answer> answers) {
        power = answers;
    }

    /** Gets the first say on every request. Null leaves it to the simulator. */
    public void setScript(Function<IpmiCommand, @Nullable Answer> first) {
        script = first;
    }

    public SimulatedSensors sensors() {
        return sensors;
    }

    /** How often each {@link IpmiCommand#code} was asked. */
    public Map<Integer, Integer> requests() {
        return requests.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, asked -> asked.getValue().get()));
    }

    public int powerReadings() {
        return requests().getOrDefault(POWER_READING, 0);
    }

    Answer answer(IpmiCommand command) {
        requests.computeIfAbsent(command.code(), code -> new AtomicInteger()).incrementAndGet();
        Answer scripted = script.apply(command);
        if (scripted != null) {
            return scripted;
        }
        return switch (command.code()) {
            // Get Device ID: IPMI 2.0, sensors and an SDR repository, and IANA's example manufacturer 32473.
            case 0x0601 -> Answer.hex("00 20 01 01 00 02 03 d9 7e 00 01 00");
            case 0x062E -> {
                globalEnables = command.data().get(0);
                yield Answer.hex("00");
            }
            case 0x062F -> Answer.of(new byte[] {0, (byte) globalEnables});
            case 0x0630 -> Answer.hex("00");
            case 0x0631 -> Answer.hex("00 00");
            case 0x2C01 -> capabilities(command.data().get(1));
            case POWER_READING -> power.get();
            default -> Answer.of(sensors.answer(command).orElse(INVALID_COMMAND));
        };
    }

    private static Answer capabilities(int parameter) {
        return switch (parameter) {
            case 1 -> Answer.hex("00 dc 01 05 02 00 01 01");
            case 5 -> Answer.hex("00 dc 01 05 02 00");
            default -> Answer.hex("cc");
        };
    }
}
