package io.powermon.energy.plausibility;

import java.time.Duration;

/** Decides whether a whole-node reading is less than its parts, in a way that no lag of the BMC explains. */
public final class Disproof {
    /** A BMC can take this long to show a change of load. */
    public static final Duration LONGEST_LAG = Duration.ofSeconds(30);

    private boolean disproved;

    // The run of samples that speak against the verdict.
    private int samples;
    private long sinceNanos;
    private double lowestPartsWatts;

    void observe(double nodeWatts, double partsWatts, long nowNanos) {
        if (samples == 0) {
            sinceNanos = nowNanos;
            lowestPartsWatts = partsWatts;
        }
        lowestPartsWatts = Math.min(lowestPartsWatts, partsWatts);
        // A BMC that only lags shows the parts as they were at some time in the run.
        boolean against = disproved ? nodeWatts >= partsWatts : nodeWatts < lowestPartsWatts;
        samples = against ? samples + 1 : 0;
        if (samples >= CrossCheck.BELOW_SAMPLES && nowNanos - sinceNanos >= LONGEST_LAG.toNanos()) {
            disproved = !disproved;
            samples = 0;
        }
    }

    boolean holds() {
        return disproved;
    }
}
