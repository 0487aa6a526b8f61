package io.powermon.energy.plausibility;

import io.powermon.energy.MonotonicClock;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a whole-node reading is less than its parts. It changes its verdict when the two differ by more energy
 * than a lag of the BMC explains, so a load that pulses counts by its mean.
 */
public final class Disproof {
    /** A BMC can take this long to show a change of load. */
    public static final double LONGEST_LAG_SECONDS = 30;

    private boolean disproved;
    private @Nullable Long lastNanos;
    private Evidence evidence = Evidence.NONE;

    /** Successive samples in which, taken together, one power exceeds another. */
    private record Evidence(int samples, double excessJoules, double highestWatts, double lowestWatts) {
        static final Evidence NONE = new Evidence(0, 0, 0, Double.POSITIVE_INFINITY);

        Evidence plus(double highWatts, double lowWatts, double seconds) {
            double joules = excessJoules + (highWatts - lowWatts) * seconds;
            return joules <= 0
                    ? NONE
                    : new Evidence(
                            samples + 1, joules, Math.max(highestWatts, highWatts), Math.min(lowestWatts, lowWatts));
        }

        boolean isBeyondLag() {
            return samples >= CrossCheck.BELOW_SAMPLES
                    && excessJoules > (highestWatts - lowestWatts) * LONGEST_LAG_SECONDS;
        }
    }

    void observe(double nodeWatts, double partsWatts, long nowNanos) {
        // One sample cannot speak for a long outage.
        double seconds =
                lastNanos == null ? 0 : Math.min(LONGEST_LAG_SECONDS / 2, MonotonicClock.seconds(nowNanos - lastNanos));
        lastNanos = nowNanos;
        evidence = disproved
                ? evidence.plus(nodeWatts, partsWatts, seconds)
                : evidence.plus(partsWatts, nodeWatts, seconds);
        if (evidence.isBeyondLag()) {
            disproved = !disproved;
            evidence = Evidence.NONE;
        }
    }

    boolean holds() {
        return disproved;
    }
}
