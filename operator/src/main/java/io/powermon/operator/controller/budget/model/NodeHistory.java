package io.powermon.operator.controller.budget.model;

import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Settings;
import io.powermon.operator.controller.budget.model.RecentPower.Count;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns one node's reports into a {@link RecentPower}: by its energy if it gives a whole node's, and else by its watts. */
final class NodeHistory {
    private final RecentPower history = new RecentPower();

    void update(NodeState node, long passNanos, Duration keep) {
        Count count = countOf(node);
        if (count == null) {
            history.addWatts(node.leastWatts(), node.hasReliableWholeNodeReading(), passNanos, keep);
        } else {
            history.addEnergy(count, Api.MAX_NODE_WATTS, keep);
        }
    }

    private static @Nullable Count countOf(NodeState node) {
        NodePowerStatus report = node.report();
        if (report == null || !node.hasReliableWholeNodeReading() || node.readingState() == ReadingState.OFF) {
            return null;
        }
        MeterReading meter = report.meter();
        if (meter != null && node.readingState().isFromMeter()) {
            Settings settings = node.spec().settings();
            double calibration = settings == null ? 1 : settings.calibrationPermille() / 1000.0;
            return new Count(meter.epoch() + " " + calibration, meter.joules() * calibration, meter.measuredMillis());
        }
        NodePowerStatus.Energy energy = report.energy();
        return energy == null || energy.measuredMillis() == 0 || report.agent() == null
                ? null
                : new Count(report.agent().startTime(), (double) energy.measuredJoules(), energy.measuredMillis());
    }

    RecentPower.Mean meanOver(Duration window) {
        return history.meanOver(window);
    }
}
