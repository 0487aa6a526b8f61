package io.powermon.agent.sampling;

import io.powermon.energy.Component;

/**
 * A component's power, from a reading that passed the plausibility checks.
 *
 * @param held the source missed this sample, and this is its reading from one of the two before
 */
public record MeasuredPower(
        String source, Component component, double watts, double rawWatts, long atNanos, boolean held) {
    MeasuredPower hold() {
        return new MeasuredPower(source, component, watts, rawWatts, atNanos, true);
    }

    MeasuredPower plus(double moreWatts) {
        return new MeasuredPower(source, component, watts + moreWatts, rawWatts, atNanos, held);
    }

    MeasuredPower calibrated(double factor) {
        return new MeasuredPower(source, component, rawWatts * factor, rawWatts, atNanos, held);
    }
}
