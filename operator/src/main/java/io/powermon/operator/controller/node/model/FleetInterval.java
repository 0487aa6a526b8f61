package io.powermon.operator.controller.node.model;

/**
 * Works out the report interval that keeps a fleet within its write budget. It moves in steps, because each change
 * rewrites every NodePower.
 */
public final class FleetInterval {
    /** The rest is for reports of sudden changes, and for the operator's own writes. */
    private static final double SHARE_FOR_REPORTS = 0.65;

    private static final double HYSTERESIS = 0.8;

    private FleetInterval() {}

    public static int seconds(int nodes, int writesPerSecond, int currentSeconds) {
        double rate = writesPerSecond * SHARE_FOR_REPORTS;
        int needed = step(nodes / rate);
        return needed >= currentSeconds ? needed : Math.min(currentSeconds, step(nodes / (rate * HYSTERESIS)));
    }

    /** 1, 2, 5, 10, 20, 40 and so on. */
    private static int step(double atLeast) {
        int step = 1;
        while (step < atLeast) {
            step = step == 2 ? 5 : step * 2;
        }
        return step;
    }
}
