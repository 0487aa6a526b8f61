package io.powermon.energy.integration;

import io.powermon.energy.MonotonicClock;
import java.util.Map;

/**
 * Energy measured between two moments of the monotonic clock.
 *
 * @param meanWatts differs from its joules over its seconds where a reading was held up on its way
 * @param byCounter its parts, if it comes straight from counters
 */
public record EnergySpan(long fromNanos, long toNanos, double joules, double meanWatts, Map<String, Double> byCounter) {

    public EnergySpan(long fromNanos, long toNanos, double joules, Map<String, Double> byCounter) {
        this(
                fromNanos,
                toNanos,
                joules,
                toNanos == fromNanos ? 0 : joules / MonotonicClock.seconds(toNanos - fromNanos),
                byCounter);
    }

    public EnergySpan(long fromNanos, long toNanos, double joules) {
        this(fromNanos, toNanos, joules, Map.of());
    }

    public double seconds() {
        return MonotonicClock.seconds(toNanos - fromNanos);
    }

    public EnergySpan scaled(double factor) {
        return new EnergySpan(fromNanos, toNanos, joules * factor, meanWatts * factor, Map.of());
    }

    public EnergySpan plusWatts(double watts) {
        return new EnergySpan(fromNanos, toNanos, joules + watts * seconds(), meanWatts + watts, Map.of());
    }

    /** The share of the energy that falls after a moment. */
    double joulesAfter(long nanos) {
        if (nanos <= fromNanos) {
            return joules;
        }
        return nanos >= toNanos ? 0 : joules * (toNanos - nanos) / (toNanos - fromNanos);
    }
}
