package io.powermon.operator.fleet;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node, as one pass over the caches saw it.
 *
 * @param monitor null if none selects it
 * @param pod its monitor's agent pod
 * @param writeProblem why the operator's last write for this node was refused
 */
public record Member(
        Node node,
        @Nullable PowerMonitor monitor,
        @Nullable NodePower power,
        @Nullable Pod pod,
        Standing standing,
        @Nullable String writeProblem) {
    public String name() {
        return node.getMetadata().getName();
    }

    public Map<String, String> labels() {
        return node.getMetadata().getLabels();
    }

    public NodePowerSpec spec() {
        return power == null || power.getSpec() == null ? NodePowerSpec.UNASSIGNED : power.getSpec();
    }

    public @Nullable NodePowerStatus report() {
        return power == null ? null : power.getStatus();
    }

    /** Zero without a fresh reading, for sums. */
    public int watts() {
        NodePowerStatus report = report();
        return standing.hasReading() && report != null ? requireNonNullElse(report.watts(), 0) : 0;
    }

    /** A frozen sensor, or one that reads below the node's own CPUs, must not look like a saving. */
    public boolean hasSoundWholeNodeReading() {
        NodePowerStatus report = report();
        return standing == Standing.WHOLE_NODE
                && report != null
                && report.sources().stream()
                        .map(NodePowerStatus.Source::flags)
                        .noneMatch(flags -> flags != null && (flags.contains("Frozen") || flags.contains("BelowRapl")));
    }

    /** Empty unless the agent is reporting. */
    public Optional<NodePowerStatus.Handles> handles() {
        return Optional.ofNullable(standing.isReporting() ? report() : null).map(NodePowerStatus::handles);
    }

    public int restarts() {
        NodePowerSpec.Restarts record = spec().restarts();
        return record == null ? 0 : record.count();
    }

    /** Since it joined its present monitor. A stale node's energy still counts. */
    public long joulesSinceJoining() {
        NodePowerStatus report = report();
        if (report == null
                || report.energy() == null
                || report.energyJoules() == null
                || !Objects.equals(report.energy().joinTime(), spec().joinTime())) {
            return 0;
        }
        return Math.max(0, report.energyJoules() - report.energy().joinJoules());
    }

    Member withStanding(Standing changed) {
        return new Member(node, monitor, power, pod, changed, writeProblem);
    }
}
