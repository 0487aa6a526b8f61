package io.powermon.agent.source.gpu;

import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one read found out about one GPU. */
public sealed interface GpuRead {
    /** Others are placeholders, such as 0 for a limit that is off, and Intel's 4095.875 W for a register of all ones. */
    static boolean isPossibleLimit(double watts) {
        return watts >= 5 && watts <= 4000;
    }

    /** NVIDIA's UUID, or else the PCI address. */
    String id();

    /**
     * A reading, whose detail is empty unless there is something to say.
     *
     * @param limitWatts the highest power limit that it was seen to have
     * @param enforcedLimitWatts the one that it has now
     * @param throttledSeconds its driver's count of the time for which that limit held its clocks down
     * @param utilization from 0 to 1
     * @param includesCpu the reading is that of a module with a CPU on it
     * @param longestPause its counter can wrap unseen if two reads are further apart
     */
    record Measured(
            String id,
            Reading reading,
            List<GpuPartition> partitions,
            @Nullable Double limitWatts,
            @Nullable Double enforcedLimitWatts,
            @Nullable Double throttledSeconds,
            @Nullable Double utilization,
            boolean includesCpu,
            @Nullable Duration longestPause)
            implements GpuRead {}

    record Asleep(String id) implements GpuRead {}

    /** With the state {@code Standby}, its power is part of another reading. */
    record Failed(String id, SourceFault fault) implements GpuRead {}
}
