package io.powermon.agent.sampling;

import io.powermon.energy.Component;

/**
 * A believed reading.
 *
 * @param held the source missed this sample, and this is its reading from one of the two before
 */
public record Power(String source, Component coverage, double watts, double rawWatts, long atNanos, boolean held) {
    Power hold() {
        return new Power(source, coverage, watts, rawWatts, atNanos, true);
    }

    Power calibrated(double factor) {
        return new Power(source, coverage, rawWatts * factor, rawWatts, atNanos, held);
    }
}
