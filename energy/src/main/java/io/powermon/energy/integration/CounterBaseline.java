package io.powermon.energy.integration;

import io.powermon.energy.reading.CounterValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source's counters at one moment. The next read's energy is the difference from these. */
public record CounterBaseline(
        String source,
        List<CounterValue> counters,
        long atNanos,
        @Nullable Long deviceMillis) {}
