package io.powermon.agent.sampling;

import io.powermon.agent.source.PowerSource;
import java.time.Duration;
import java.util.List;

/**
 * What to sample. A source that stays the same object from one plan to the next keeps its history.
 *
 * @param nodeSources best first
 * @param cpuSources best first
 * @param calibration multiplies whole-node readings
 */
public record Plan(List<PowerSource> nodeSources, List<PowerSource> cpuSources, Duration interval, double calibration) {
    /** How long a reading stays current: through two missed samples and a slow third. */
    static Duration lifetime(Duration interval) {
        return interval.multipliedBy(SourceTrack.TOLERATED_MISSES + 1).plusSeconds(6);
    }
}
