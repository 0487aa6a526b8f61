package io.powermon.energy.plausibility;

import io.powermon.energy.reading.Flag;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** Compares whole-node readings with the node's own CPU, memory and GPU power, sample by sample. */
public final class CrossCheck {
    static final int BELOW_SAMPLES = 5;
    static final int FROZEN_SAMPLES = 12;

    /** More than the coarsest sensor's step of 50 W. */
    static final double SWING_WATTS = 60;

    private String source = "";
    private double lastWatts = Double.NaN;
    private int samplesBelow;
    private int samplesBelowGpus;
    private int samplesUnchanged;
    private final double[] lastCpuWatts = new double[3];
    private double lowestCpuWatts;
    private double highestCpuWatts;
    private Disproof disproof = new Disproof();

    /** A part that has no reading counts as 0 W. */
    public Set<Flag> observe(String nodeSource, double nodeWatts, double cpuWatts, double gpuWatts, long nowNanos) {
        if (!nodeSource.equals(source)) {
            source = nodeSource;
            lastWatts = Double.NaN;
            samplesBelow = 0;
            samplesBelowGpus = 0;
            disproof = new Disproof();
        }
        if (nodeWatts != lastWatts) {
            lastWatts = nodeWatts;
            samplesUnchanged = 0;
            lowestCpuWatts = Double.POSITIVE_INFINITY;
            highestCpuWatts = Double.NEGATIVE_INFINITY;
        }
        samplesBelow = nodeWatts < cpuWatts ? Math.min(samplesBelow + 1, BELOW_SAMPLES) : 0;
        samplesBelowGpus =
                gpuWatts > 0 && nodeWatts < cpuWatts + gpuWatts ? Math.min(samplesBelowGpus + 1, BELOW_SAMPLES) : 0;
        disproof.observe(nodeWatts, cpuWatts + gpuWatts, nowNanos);
        samplesUnchanged = Math.min(samplesUnchanged + 1, FROZEN_SAMPLES);
        observeSwing(cpuWatts);

        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        if (samplesBelow == BELOW_SAMPLES || (isDisproved() && gpuWatts == 0)) {
            flags.add(Flag.BelowRapl);
        }
        if (samplesBelowGpus == BELOW_SAMPLES || (isDisproved() && gpuWatts > 0)) {
            flags.add(Flag.BelowGpus);
        }
        if (samplesUnchanged == FROZEN_SAMPLES && highestCpuWatts - lowestCpuWatts >= SWING_WATTS) {
            flags.add(Flag.Frozen);
        }
        return flags;
    }

    /** By the median of three samples, since a healthy BMC can miss a spike that shows in only one. */
    private void observeSwing(double cpuWatts) {
        System.arraycopy(lastCpuWatts, 1, lastCpuWatts, 0, 2);
        lastCpuWatts[2] = cpuWatts;
        if (samplesUnchanged >= lastCpuWatts.length) {
            double[] sorted = lastCpuWatts.clone();
            Arrays.sort(sorted);
            lowestCpuWatts = Math.min(lowestCpuWatts, sorted[1]);
            highestCpuWatts = Math.max(highestCpuWatts, sorted[1]);
        }
    }

    /** Whether its GPUs and CPUs disprove the reading, so that it must not be used. */
    public boolean isDisproved() {
        return disproof.holds();
    }
}
