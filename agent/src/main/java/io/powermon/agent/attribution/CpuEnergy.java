package io.powermon.agent.attribution;

import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.Total;

/** The total of CPU and memory at one observation. They are a part of the node, so they bound what it can draw without its GPUs. */
record CpuEnergy(Total total, long nanos) {
    static CpuEnergy at(NodeObservation now) {
        return new CpuEnergy(now.cpuAndMemory(), now.nanos());
    }

    /** Their mean power, or 0 if they were not measured all that time. */
    double wattsUntil(CpuEnergy later) {
        boolean measured = later.nanos > nanos
                && later.total.gapSeconds() - total.gapSeconds() <= MeterInterval.SMALLEST_GAP_SECONDS;
        return measured ? (later.total.joules() - total.joules()) / MonotonicClock.seconds(later.nanos - nanos) : 0;
    }
}
