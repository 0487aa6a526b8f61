package io.powermon.operator.controller.node.model;

import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The meter's reading of a node's BMC, if there is one, and its age. */
public record NodeMeter(@Nullable MeterReading reading, Freshness.ReportAge age) {
    public static final String STOPPED_REASON = "powermon-meter has stopped writing; check its pod";

    private static final NodeMeter NONE = new NodeMeter(null, Freshness.ReportAge.OVERDUE);

    static NodeMeter of(@Nullable NodePower power, Freshness.ReportAge age) {
        MeterReading reading = readingOf(power);
        return reading == null ? NONE : new NodeMeter(reading, age);
    }

    public static @Nullable MeterReading readingOf(@Nullable NodePower power) {
        return power == null || power.getStatus() == null
                ? null
                : power.getStatus().meter();
    }

    /** Whether its second opinion disagrees with the agent. */
    boolean disputes() {
        return says(MeterReading.State.Disputed) && age != Freshness.ReportAge.OVERDUE;
    }

    /** Both figures, if it {@link #disputes} the agent's. */
    public Optional<String> dispute() {
        return Optional.ofNullable(disputes() ? reading : null).map(MeterReading::reason);
    }

    /** Whether the meter has stopped writing, and its reading does not say so yet. */
    public boolean isOverdue() {
        return reading != null && age == Freshness.ReportAge.OVERDUE && !says(MeterReading.State.Stale);
    }

    /** Whether the meter writes this reading as often as an agent reports. */
    public boolean isPolling() {
        return says(MeterReading.State.Working) || says(MeterReading.State.Off);
    }

    double writesPerSecond() {
        return reading == null || age == Freshness.ReportAge.OVERDUE ? 0 : 1.0 / Math.max(1, reading.intervalSeconds());
    }

    private boolean says(MeterReading.State state) {
        return reading != null && reading.state() == state;
    }
}
