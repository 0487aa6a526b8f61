package io.powermon.energy.reading;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one read returned. */
public sealed interface Reading {
    /** Which sensors or zones were read, for people. */
    String detail();

    /**
     * Power right now.
     *
     * @param atFullScale the raw value is the largest that its field holds
     */
    record Gauge(double watts, String detail, Set<Flag> flags, boolean atFullScale) implements Reading {
        public Gauge(double watts, String detail) {
            this(watts, detail, Set.of(), false);
        }
    }

    /**
     * Energy counters that do not overlap, so their differences add up.
     *
     * @param deviceMillis when the device latched them, on its own clock, if it says
     * @param watts the power right now, if the device gives that too. It is then shown, and checks the counters
     */
    record Counters(
            List<CounterValue> counters,
            String detail,
            @Nullable Long deviceMillis,
            @Nullable Double watts) implements Reading {
        public Counters(List<CounterValue> counters, String detail, @Nullable Long deviceMillis) {
            this(counters, detail, deviceMillis, null);
        }

        public Counters(List<CounterValue> counters) {
            this(counters, counters.stream().map(CounterValue::id).collect(joining(" + ")), null);
        }
    }
}
