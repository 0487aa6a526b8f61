package io.powermon.agent.sampling.gpu;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All of a node's GPUs at one sample.
 *
 * @param hang for how long a read has hung, if a restart of the agent can end it
 */
public record GpuSnapshot(List<GpuReport> gpus, @Nullable Duration hang) {
    public static final GpuSnapshot NONE = new GpuSnapshot(List.of(), null);

    /** The sum over those that have a reading. Null if none has. */
    public @Nullable Double watts() {
        return measured() == 0
                ? null
                : gpus.stream()
                        .map(GpuReport::watts)
                        .filter(Objects::nonNull)
                        .mapToDouble(Double::doubleValue)
                        .sum();
    }

    public long measured() {
        return gpus.stream().filter(gpu -> gpu.watts() != null).count();
    }

    /** How many should be in the sum. */
    public long expected() {
        return gpus.stream().filter(GpuReport::countsApart).count();
    }

    public boolean anyBusy() {
        return gpus.stream().anyMatch(GpuReport::busy);
    }

    public boolean isPartial() {
        return measured() < expected();
    }
}
