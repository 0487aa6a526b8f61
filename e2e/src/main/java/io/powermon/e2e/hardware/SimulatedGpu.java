package io.powermon.e2e.hardware;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.UUID;

/** One GPU of {@link SimulatedGpus}. A test may change it at any time. */
public final class SimulatedGpu {
    public static final int IDLE_WATTS = 50;
    public static final int LIMIT_WATTS = 700;

    private static final int MAX_INSTANCES = 7;
    private static final int SPARE_BYTES = 33;

    private final SimulatedGpus driver;
    private final int minor;
    private final String id;
    private final Map<Call, NvmlAnswer> answers = new EnumMap<>(Call.class);
    private String name = "NVIDIA H100 80GB HBM3";
    private int[] slices = new int[MAX_INSTANCES];
    private boolean persistent = true;
    private long utilization;
    private long limitMilliwatts = LIMIT_WATTS * 1000L;
    private Duration throttled = Duration.ZERO;
    private double watts = IDLE_WATTS;
    private double shownWatts = Double.NaN;
    private double restOfModuleWatts;
    private long settledNanos = System.nanoTime();
    private double joules;

    /** It starts above 2^32 mJ, which a client that reads only 32 bits would get wrong. */
    private double counterJoules = 5e6;

    /** The calls that can fail apart, in the order of {@code enum call} in the C file. */
    public enum Call {
        ANY,
        ENERGY,
        POWER,
        GPU_POWER_FIELD,
        MODULE_POWER_FIELD,
        LIMIT,
        UTILIZATION,
        THROTTLED_FIELD
    }

    SimulatedGpu(SimulatedGpus driver, int minor) {
        this.driver = driver;
        this.minor = minor;
        // The first digit is above those that the stand-in gives to MIG instances.
        id = "GPU-f"
                + UUID.nameUUIDFromBytes(new byte[] {(byte) minor}).toString().substring(1);
        Arrays.stream(Call.values()).forEach(call -> answers.put(call, NvmlAnswer.SUCCESS));
        answers.put(Call.MODULE_POWER_FIELD, NvmlAnswer.NOT_SUPPORTED);
    }

    public String id() {
        return id;
    }

    public String migId(int instance) {
        return "MIG-" + instance + id.substring("GPU-f".length());
    }

    public int minor() {
        return minor;
    }

    /** As sysfs spells it. */
    public String pciAddress() {
        return "0000:%02x:00.0".formatted(bus());
    }

    private int bus() {
        return 0x1b + 0x0f * minor;
    }

    public double watts() {
        synchronized (driver) {
            return watts;
        }
    }

    /** The true energy so far, whatever NVML shows. */
    public double joules() {
        synchronized (driver) {
            return joules + watts * (System.nanoTime() - settledNanos) / 1e9;
        }
    }

    /** In how many sessions it was attached, which would wake it. */
    public long touches() {
        return driver.touches(minor);
    }

    public void setWatts(double drawn) {
        driver.change(() -> watts = drawn);
    }

    /** The power calls give this, while the counter keeps to the truth. NaN ends that. */
    public void showWatts(double shown) {
        driver.change(() -> shownWatts = shown);
    }

    public void setUtilization(long percent) {
        driver.change(() -> utilization = percent);
    }

    public void setLimitMilliwatts(long limit) {
        driver.change(() -> limitMilliwatts = limit);
    }

    /** Sets the driver's count of the time at the power limit. */
    public void setThrottled(Duration time) {
        driver.change(() -> throttled = time);
    }

    public void setPersistent(boolean on) {
        driver.change(() -> persistent = on);
    }

    /** Moves the counter by energy that was never drawn. */
    public void jumpCounter(double byJoules) {
        driver.change(() -> counterJoules += byJoules);
    }

    public void answer(Call call, NvmlAnswer answer) {
        driver.change(() -> answers.put(call, answer));
    }

    /** Makes it a Grace Hopper, whose counter also covers a CPU that draws this much. */
    public void joinModule(double cpuWatts) {
        driver.change(() -> {
            name = "NVIDIA GH200 480GB";
            restOfModuleWatts = cpuWatts;
            answers.put(Call.MODULE_POWER_FIELD, NvmlAnswer.SUCCESS);
        });
    }

    /** Turns MIG on, with instances of these many sevenths. A zero is an empty slot. */
    public void partition(int... sevenths) {
        driver.change(() -> slices = Arrays.copyOf(sevenths, MAX_INSTANCES));
    }

    public void setAsleep(boolean asleep) {
        driver.writePciFile(this, "power/runtime_status", asleep ? "suspended" : "active");
    }

    void restartCounters() {
        counterJoules = 0;
        throttled = Duration.ZERO;
    }

    /** Books the energy up to now, so that the watts may change. */
    void settle(long nowNanos) {
        double seconds = (nowNanos - settledNanos) / 1e9;
        joules += watts * seconds;
        counterJoules += (watts + restOfModuleWatts) * seconds;
        settledNanos = nowNanos;
    }

    /** Writes {@code struct gpu}. */
    void writeTo(ByteBuffer state, int index) {
        double shown = Double.isNaN(shownWatts) ? watts : shownWatts;
        state.put(text(id)).put(text(name));
        state.putLong(index).putLong(bus()).putLong(persistent ? 1 : 0);
        state.putLong(settledNanos).putDouble(counterJoules).putDouble(watts + restOfModuleWatts);
        state.putLong(Math.round(shown * 1000)).putLong(Math.round((shown + restOfModuleWatts) * 1000));
        state.putLong(limitMilliwatts).putLong(utilization);
        answers.values().forEach(answer -> state.putLong(answer.code));
        state.putLong(throttled.toNanos());
        Arrays.stream(slices).forEach(sevenths -> state.put((byte) sevenths));
        state.put(new byte[SPARE_BYTES]);
    }

    static byte[] text(String text) {
        return Arrays.copyOf(text.getBytes(US_ASCII), 96);
    }
}
