package io.powermon.agent.sampling;

import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.gpu.GpuSource;
import io.powermon.energy.Component;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What to sample. A source that stays the same object from one plan to the next keeps its history.
 *
 * @param sources of each component, best first
 * @param calibration multiplies whole-node readings
 * @param gpuSources those that have GPUs to read
 * @param addGpusToNode the whole-node sources leave the GPUs out
 */
public record Plan(
        Map<Component, List<PowerSource>> sources,
        Duration interval,
        double calibration,
        List<GpuSource> gpuSources,
        boolean addGpusToNode) {
    public List<PowerSource> sources(Component component) {
        return sources.getOrDefault(component, List.of());
    }

    /** How long a reading stays current: through two missed samples and a slow third. */
    static Duration lifetime(Duration interval) {
        return interval.multipliedBy(TrackedSource.TOLERATED_MISSES + 1).plusSeconds(6);
    }
}
