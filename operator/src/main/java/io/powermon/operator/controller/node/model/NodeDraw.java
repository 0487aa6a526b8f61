package io.powermon.operator.controller.node.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;

/**
 * What a node draws now.
 *
 * @param watts zero without a fresh reading
 * @param leastWatts the least that it is known to draw, GPUs included
 * @param reliable whether {@code watts} covers the whole node, and is not in doubt
 */
record NodeDraw(int watts, int leastWatts, boolean reliable) {
    static final NodeDraw UNKNOWN = new NodeDraw(0, 0, false);

    /** From a fresh report. */
    static NodeDraw ofAgent(ReadingState state, NodePowerStatus report, NodeGpus gpus) {
        if (!state.hasReading()) {
            return new NodeDraw(0, gpus.watts(), false);
        }
        int watts = requireNonNullElse(report.watts(), 0);
        return new NodeDraw(
                watts,
                ReportCheck.leastWatts(report, watts, gpus.watts()),
                state == ReadingState.WHOLE_NODE && ReportCheck.doubts(report).isEmpty());
    }

    /** While no agent reports. A node that is off counts in no total, but its standby power counts in a budget. */
    static NodeDraw ofMeter(ReadingState state, MeterReading reading, NodePowerSpec spec) {
        int watts = ReportCheck.calibratedWatts(reading, spec);
        return state == ReadingState.OFF
                ? new NodeDraw(0, watts, watts > 0)
                : new NodeDraw(watts, watts, watts > 0 && !ReportCheck.leavesOutGpus(spec));
    }
}
