package io.powermon.energy.reading;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one read returned. */
public sealed interface Reading {
    /** Which sensors or zones were read, for people. */
    String detail();

    /** Whether its watts rest on the moment at which it was read. */
    default boolean needsExactTime() {
        return false;
    }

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
     * Another program's latest reading, with its running count of energy. The same one may be returned many times.
     *
     * @param counter it has no gaps: after one it starts again, with another id
     * @param measuredMillis the time that the counter covers
     * @param arrivalNanos null if it was found, and not seen arriving, so that it may be of any age
     * @param lifetime how long it holds
     */
    record Relayed(
            double watts,
            String detail,
            CounterValue counter,
            long measuredMillis,
            @Nullable Long arrivalNanos,
            Duration lifetime)
            implements Reading {}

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

        @Override
        public boolean needsExactTime() {
            return deviceMillis == null && watts == null;
        }
    }
}
