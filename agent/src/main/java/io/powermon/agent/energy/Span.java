package io.powermon.agent.energy;

import io.powermon.agent.source.MonotonicClock;

/** Energy measured between two moments of the monotonic clock. */
public record Span(long fromNanos, long toNanos, double joules) {
    public double seconds() {
        return MonotonicClock.seconds(toNanos - fromNanos);
    }

    public Span scaled(double factor) {
        return new Span(fromNanos, toNanos, joules * factor);
    }

    /** The share of the energy that falls after a moment. */
    double joulesAfter(long nanos) {
        if (nanos <= fromNanos) {
            return joules;
        }
        return nanos >= toNanos ? 0 : joules * (toNanos - nanos) / (toNanos - fromNanos);
    }
}
