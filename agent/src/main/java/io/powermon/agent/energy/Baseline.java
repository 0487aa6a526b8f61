package io.powermon.agent.energy;

import io.powermon.agent.source.Counter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source's counters at one moment. The next read's energy is the difference from these. */
public record Baseline(
        String source,
        List<Counter> counters,
        long atNanos,
        @Nullable Long deviceMillis) {}
