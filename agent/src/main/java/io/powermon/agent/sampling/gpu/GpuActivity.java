package io.powermon.agent.sampling.gpu;

import org.jspecify.annotations.Nullable;

/**
 * Tells from one GPU's successive readings whether it is at work. Its power counts as well as its utilisation, which
 * covers only the last second, and which Intel's cards and GPUs in MIG mode do not give.
 */
final class GpuActivity {
    /** A display or a monitor can cause less. */
    private static final double BUSY_UTILIZATION = 0.05;

    // With its clocks up and no process, an A30 draws 78 of 165 W, an H100 138 of 700 W, and a B200 247 of 1,000 W.
    private static final double MOST_RESTING_BASE_WATTS = 90;
    private static final double MOST_RESTING_PER_LIMIT_WATT = 1.0 / 6;
    private static final double MOST_RESTING_SHARE_OF_LIMIT = 0.6;

    // With its clocks down, the H100 draws 69 W, and the A30 32 W.
    private static final double CLOCKS_UP_FACTOR = 2.2;
    private static final double MARGIN_WATTS = 50;

    private double lastWatts = Double.POSITIVE_INFINITY;
    private double leastWatts = Double.POSITIVE_INFINITY;

    /** Takes a reading of a GPU that is awake, and returns whether it is at work. */
    boolean observe(double watts, @Nullable Double utilization, @Nullable Double limitWatts) {
        // It takes two low readings in a row, since one may be odd.
        leastWatts = Math.min(leastWatts, Math.max(watts, lastWatts));
        lastWatts = watts;
        double mostAtRest =
                Math.min(mostAtRest(limitWatts), Math.max(CLOCKS_UP_FACTOR * leastWatts, leastWatts + MARGIN_WATTS));
        // It takes more to overrule a utilisation that shows no work.
        return utilization == null
                ? watts > mostAtRest
                : utilization >= BUSY_UTILIZATION || watts > mostAtRest + MARGIN_WATTS;
    }

    /** Needs no earlier reading, so it holds for a GPU that has been at work ever since the agent started. */
    private static double mostAtRest(@Nullable Double limitWatts) {
        return limitWatts == null
                ? Double.POSITIVE_INFINITY
                : Math.min(
                        MOST_RESTING_BASE_WATTS + MOST_RESTING_PER_LIMIT_WATT * limitWatts,
                        MOST_RESTING_SHARE_OF_LIMIT * limitWatts);
    }
}
