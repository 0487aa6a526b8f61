package io.powermon.operator.controller.budget.model;

import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Settings;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns one node's reports into a {@link PowerHistory}. A report's watts miss what happened since the one before, so it
 * takes the energy between the two. Only a node without that counts with its watts.
 */
final class NodeHistory {
    private final PowerHistory history = new PowerHistory();
    private @Nullable Count last;

    /** Energy and the time that it covers. Two counts can be compared if they have the same epoch. */
    private record Count(@Nullable String epoch, double joules, long millis) {}

    void update(NodeState node, long passNanos, Duration keep) {
        Count count = countOf(node);
        if (count == null) {
            history.addPass(passNanos, node.leastWatts(), node.hasReliableWholeNodeReading(), keep);
        } else if (last != null && Objects.equals(count.epoch, last.epoch) && count.millis > last.millis) {
            long millis = count.millis - last.millis;
            double watts = 1000 * (count.joules - last.joules) / millis;
            boolean possible = watts >= 0 && watts <= Api.MAX_NODE_WATTS;
            history.add(
                    TimeUnit.MILLISECONDS.toNanos(Math.min(millis, keep.toMillis())),
                    possible ? watts : 0,
                    possible,
                    keep);
        }
        last = count;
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

    PowerHistory.Mean meanOver(Duration window) {
        return history.meanOver(window);
    }
}
