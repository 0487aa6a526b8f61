package io.powermon.agent.sampling.gpu;

import org.jspecify.annotations.Nullable;

/**
 * Tells from one GPU's successive readings whether it is at work. Its power counts as well as its utilisation, which
 * covers only the last second, and which Intel's cards and GPUs in MIG mode do not give.
 */
final class GpuActivity {
    /** A display or a monitor can cause less. */
    private static final double BUSY_UTILIZATION = 0.05;

    /** For a GPU that has been at work ever since the agent started. */
    private static final double MOST_RESTING_SHARE_OF_LIMIT = 0.35;

    // A warm GPU at rest adds less than the larger of these.
    private static final double MARGIN_SHARE_OF_LIMIT = 0.1;
    private static final double MARGIN_WATTS = 30;

    private double lastWatts = Double.POSITIVE_INFINITY;
    private double restingWatts = Double.POSITIVE_INFINITY;

    /** Takes a reading of a GPU that is awake, and returns whether it is at work. */
    boolean observe(double watts, @Nullable Double utilization, @Nullable Double limitWatts) {
        // It takes two low readings in a row, since one may be odd.
        restingWatts = Math.min(restingWatts, Math.max(watts, lastWatts));
        lastWatts = watts;
        double aboveRest = watts
                - (limitWatts == null
                        ? restingWatts
                        : Math.min(restingWatts, MOST_RESTING_SHARE_OF_LIMIT * limitWatts));
        double margin = limitWatts == null ? MARGIN_WATTS : Math.max(MARGIN_WATTS, MARGIN_SHARE_OF_LIMIT * limitWatts);
        // It takes more to overrule a utilisation that shows no work.
        return utilization == null ? aboveRest > margin : utilization >= BUSY_UTILIZATION || aboveRest > 2 * margin;
    }
}
