package io.powermon.agent.sampling.gpu;

import io.powermon.agent.source.gpu.GpuPartition;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.reading.SourceState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One GPU's state, power and energy.
 *
 * @param reason empty if it works and there is nothing to say
 * @param limitWatts the power limit that it has now
 * @param throttledSeconds its driver's count of the time for which that held its clocks down. It restarts with the driver
 * @param utilization from 0 to 1
 * @param busy its utilisation or its power shows that it is at work
 * @param partitions as last seen. Empty if they are not known
 */
public record GpuReport(
        String id,
        SourceState state,
        String reason,
        @Nullable Double watts,
        @Nullable Double limitWatts,
        @Nullable Double throttledSeconds,
        @Nullable Double utilization,
        boolean busy,
        List<GpuPartition> partitions,
        EnergyCounter.State counter) {

    /** False if its power is part of another reading. */
    public boolean countsApart() {
        return state != SourceState.Standby;
    }
}
