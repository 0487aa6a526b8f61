package io.powermon.energy;

/** The part of a server that a reading measures, with the limits of a believable one. Spelled as in the status. */
public enum Component {
    /** The limit is twice the largest servers, and below the placeholders 32767, 65535 and 4294967. */
    Node(0.5, 30_000, 30_000),
    /** It has a counter for each socket and memory zone, and none of those draws 2.5 kW even for a moment. */
    CpuAndMemory(0.5, 30_000, 2_500),
    /** One GPU. It draws nothing while it sleeps, and the largest modules are rated under 3 kW. */
    Gpu(0, 5_000, 5_000);

    private final double minWatts;
    private final double maxWatts;
    private final double maxCounterWatts;

    Component(double minWatts, double maxWatts, double maxCounterWatts) {
        this.minWatts = minWatts;
        this.maxWatts = maxWatts;
        this.maxCounterWatts = maxCounterWatts;
    }

    /** Zero for a component that can be off while the host runs. */
    public double minWatts() {
        return minWatts;
    }

    public double maxWatts() {
        return maxWatts;
    }

    /** For each of the counters that add up to a reading. */
    public double maxCounterWatts() {
        return maxCounterWatts;
    }
}
