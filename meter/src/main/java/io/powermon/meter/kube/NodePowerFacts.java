package io.powermon.meter.kube;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What the meter keeps of a NodePower.
 *
 * @param express a budget wants to hear of sudden changes at once
 * @param inBandWatts what the BMC should read, by the agent's own whole-node source. Null if it has none
 * @param reading what a meter last wrote
 */
public record NodePowerFacts(
        boolean monitored,
        int reportIntervalSeconds,
        boolean express,
        boolean agentReports,
        @Nullable Double inBandWatts,
        @Nullable MeterReading reading) {

    static NodePowerFacts of(NodePower power) {
        NodePowerSpec spec = requireNonNullElse(power.getSpec(), NodePowerSpec.UNASSIGNED);
        NodePowerStatus status = power.getStatus();
        NodePowerStatus.State state = status == null ? null : status.state();
        return new NodePowerFacts(
                spec.monitor() != null,
                spec.reportIntervalSeconds(),
                spec.express(),
                state == NodePowerStatus.State.Measuring || state == NodePowerStatus.State.Unmeasured,
                status != null && status.hasInBandWholeNodeReading() ? uncalibrated(status, spec.settings()) : null,
                status == null ? null : status.meter());
    }

    private static double uncalibrated(NodePowerStatus status, @Nullable Settings settings) {
        double watts = requireNonNullElse(status.watts(), 0);
        if (settings == null) {
            return watts;
        }
        if (settings.sources().addsGpusToNode()) {
            watts -= requireNonNullElse(status.gpuWatts(), 0);
        }
        return watts * 1000 / settings.calibrationPermille();
    }
}
