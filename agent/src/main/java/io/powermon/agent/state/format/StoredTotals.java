package io.powermon.agent.state.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.powermon.api.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint: the node's totals, and where the hardware's counters stood.
 *
 * @param bootId the monotonic times mean something only within this boot
 * @param mayBeBehind an earlier process may have published higher totals
 * @param settings let the agent go on sampling when it restarts while the API server is away
 * @param meterRead null unless the node's energy was coming from powermon-meter
 * @param gpus by id
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredTotals(
        @Nullable String bootId,
        long savedEpochMillis,
        boolean mayBeBehind,
        Settings settings,
        StoredCounter node,
        StoredCounter cpuAndMemory,
        StoredCounter reported,
        @Nullable LastRead cpuRead,
        @Nullable LastRead meterRead,
        Map<String, GpuTotal> gpus) {

    /** The largest node would take 50 years to use this. */
    private static final double MAX_JOULES = 1e14;

    public StoredTotals {
        gpus = requireNonNullElse(gpus, Map.of());
    }

    public record LastRead(
            String source,
            List<Register> counters,
            long atNanos,
            @Nullable Long deviceMillis) {}

    public record Register(String id, long microjoules, long rangeMicrojoules) {}

    public record GpuTotal(
            StoredCounter counter,
            @Nullable LastRead lastRead,
            @Nullable String address) {}

    /** Whether what was parsed has all that the meter needs. */
    public boolean usable() {
        return settings != null
                && usable(cpuRead)
                && usable(meterRead)
                && Stream.of(node, cpuAndMemory, reported).allMatch(StoredTotals::usable)
                && gpus.values().stream().allMatch(gpu -> gpu != null && usable(gpu.counter) && usable(gpu.lastRead));
    }

    private static boolean usable(@Nullable StoredCounter counter) {
        return counter != null && counter.joules() >= 0 && counter.joules() < MAX_JOULES && counter.gapSeconds() >= 0;
    }

    private static boolean usable(@Nullable LastRead read) {
        return read == null || (read.source != null && read.counters != null);
    }
}
