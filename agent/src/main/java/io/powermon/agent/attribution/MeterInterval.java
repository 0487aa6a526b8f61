package io.powermon.agent.attribution;

import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.EnergyCounter;
import java.time.Duration;

/** The time and energy between two observations of the meter. */
record MeterInterval(
        long fromMillis,
        long toMillis,
        double fromJoules,
        double toJoules,
        double seconds,
        double measuredSeconds,
        boolean hasGap) {
    private static final long CLOCK_STEP_MILLIS = 2000;
    static final double SMALLEST_GAP_SECONDS = 0.5;

    /** A longer silence is left out, not written down as one empty period after another. */
    private static final double LONGEST_GAP_SECONDS = Duration.ofHours(1).toSeconds();

    private static final double LONGEST_SECONDS = Duration.ofDays(7).toSeconds();

    static MeterInterval between(AttributionState.Position before, NodeObservation now) {
        EnergyCounter.State last = before.metered();
        long lastMillis = before.meteredUntilMillis();
        boolean sameBoot = before.isSameBootAs(now);
        EnergyCounter.State metered = now.metered();
        double seconds = sameBoot
                ? MonotonicClock.seconds(metered.countedUntilNanos() - last.countedUntilNanos())
                : (now.meteredUntilMillis() - lastMillis) / 1e3;
        seconds = Math.max(0, Math.min(seconds, LONGEST_SECONDS));
        // Across a reboot only the wall clock tells the time, and it is often stepped just then.
        double gap = sameBoot && metered.joules() > last.joules()
                ? Math.max(0, Math.min(seconds, metered.gapSeconds() - last.gapSeconds()))
                : seconds;
        double measured = seconds - gap;
        long from = now.meteredUntilMillis() - Math.round(1000 * (gap > LONGEST_GAP_SECONDS ? measured : seconds));
        if (Math.abs(from - lastMillis) < CLOCK_STEP_MILLIS) {
            from = lastMillis;
        }
        return new MeterInterval(
                from,
                Math.max(from, now.meteredUntilMillis()),
                last.joules(),
                metered.joules(),
                seconds,
                measured,
                gap > SMALLEST_GAP_SECONDS);
    }

    double joules() {
        return toJoules - fromJoules;
    }
}
