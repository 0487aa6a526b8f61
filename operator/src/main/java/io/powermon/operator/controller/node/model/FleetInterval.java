package io.powermon.operator.controller.node.model;

/** The report interval that keeps a fleet within its write budget. A change rewrites every NodePower, so it is rare. */
public final class FleetInterval {
    /** The rest is for news and for the operator's own writes. */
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
