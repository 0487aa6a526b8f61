package io.powermon.operator.controller.node.model;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.kube.write.model.WritePriority;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The requests that a node needs next, in order. {@link #needed} finds them by comparing its objects with what is wanted. */
public record NodeUpdate(WritePriority priority, List<NodeRequest> requests) {
    private static final String OFF_REASON = "its BMC says that it is powered off";
    private static final String METERED_REASON =
            "no agent reports, so monitors and budgets use status.meter.watts, and its pods are not accounted";

    /** The most urgent update. Empty if the node's objects are as they should be. */
    public static Optional<NodeUpdate> needed(
            NodeState node, NodePowerSpec wanted, WritePriority ofSpec, CopiedLabels labels, boolean meterInstalled) {
        return staleMark(node)
                .or(() -> specAndLabel(node, wanted, ofSpec, labels))
                .or(() -> statusWithoutAgent(node))
                .or(() -> meterMark(node))
                .or(() -> meterInstalled ? overdueMeterReading(node) : leftoverMeterReading(node))
                .or(() -> receipt(node, wanted, labels))
                .or(() -> copiedLabels(node, labels));
    }

    private static Optional<NodeUpdate> of(WritePriority priority, NodeRequest request) {
        return Optional.of(new NodeUpdate(priority, List.of(request)));
    }

    private static Optional<NodeUpdate> staleMark(NodeState node) {
        NodePower power = node.nodePower();
        NodePowerStatus report = node.report();
        if (node.readingState() != ReadingState.STALE
                || power == null
                || report == null
                || node.monitor() == null
                || (report.state() == NodePowerStatus.State.Stale && !METERED_REASON.equals(report.reason()))) {
            return Optional.empty();
        }
        String reason = "no report for over %d s; check the node and its agent pod"
                .formatted(Freshness.timeout(node.spec(), report).toSeconds());
        return of(WritePriority.STALE_MARK, new NodeRequest.ClearReadings(power, NodePowerStatus.State.Stale, reason));
    }

    private static Optional<NodeUpdate> specAndLabel(
            NodeState node, NodePowerSpec wanted, WritePriority ofSpec, CopiedLabels labels) {
        NodePower power = node.nodePower();
        PowerMonitor monitor = node.agentsMonitor();
        NodePowerSpec withOldReceipt = wanted.withReceipt(node.spec().receipt());
        boolean specIsRight = power == null
                ? node.monitor() == null
                : GpuSettings.agree(withOldReceipt, node.spec())
                        && power.unreadableSpec().isEmpty()
                        && isOwnedByNode(power, node);
        String label = monitor == null ? null : monitor.getMetadata().getName();

        // The spec goes first, so that the agent finds its settings when the label brings it to the node.
        List<NodeRequest> requests = new ArrayList<>();
        if (!specIsRight) {
            requests.add(new NodeRequest.WriteSpec(wanted, labels));
        }
        if (!Objects.equals(label, node.labels().get(Api.MONITOR_LABEL))) {
            requests.add(new NodeRequest.SetMonitorLabel(label));
        }
        return requests.isEmpty() ? Optional.empty() : Optional.of(new NodeUpdate(ofSpec, requests));
    }

    private static boolean isOwnedByNode(NodePower power, NodeState node) {
        List<OwnerReference> owners = power.getMetadata().getOwnerReferences();
        return owners.size() == 1
                && owners.get(0).getUid().equals(node.resource().getMetadata().getUid());
    }

    /** With no agent to report, the operator says why the node has no reading. */
    private static Optional<NodeUpdate> statusWithoutAgent(NodeState node) {
        NodePower power = node.nodePower();
        NodePowerStatus report = node.report();
        if (power == null || report == null) {
            return Optional.empty();
        }
        boolean markedUnmonitored = report.state() == NodePowerStatus.State.Unmonitored;
        boolean monitored = node.agentsMonitor() != null;
        String reason = monitored
                ? NodePowerStatus.PENDING_REASON
                : node.sharedHostReason().orElse("no monitor selects this node");
        if (monitored ? !markedUnmonitored : markedUnmonitored && reason.equals(report.reason())) {
            return Optional.empty();
        }
        var state = monitored ? NodePowerStatus.State.Pending : NodePowerStatus.State.Unmonitored;
        return of(WritePriority.BULK, new NodeRequest.ClearReadings(power, state, reason));
    }

    /** Says in the status when the operator goes by the meter, and when it no longer does. */
    private static Optional<NodeUpdate> meterMark(NodeState node) {
        return switch (node.readingState()) {
            case OFF -> mark(node, NodePowerStatus.State.Off, OFF_REASON);
            case AGENT_LOST -> mark(node, NodePowerStatus.State.Stale, METERED_REASON);
            case METER_ONLY -> mark(node, NodePowerStatus.State.Pending, METERED_REASON);
            case PENDING ->
                hasMeterMark(node.report())
                        ? mark(node, NodePowerStatus.State.Pending, NodePowerStatus.PENDING_REASON)
                        : Optional.empty();
            default -> Optional.empty();
        };
    }

    private static boolean hasMeterMark(@Nullable NodePowerStatus report) {
        return report != null
                && (report.state() == NodePowerStatus.State.Off || METERED_REASON.equals(report.reason()));
    }

    private static Optional<NodeUpdate> mark(NodeState node, NodePowerStatus.State state, String reason) {
        NodePower power = node.nodePower();
        NodePowerStatus report = node.report();
        return power == null || report == null || (report.state() == state && reason.equals(report.reason()))
                ? Optional.empty()
                : of(WritePriority.STALE_MARK, new NodeRequest.ClearReadings(power, state, reason));
    }

    private static Optional<NodeUpdate> overdueMeterReading(NodeState node) {
        NodePower power = node.nodePower();
        return power != null && node.meter().isOverdue()
                ? of(WritePriority.BULK, new NodeRequest.ClearMeterReading(power))
                : Optional.empty();
    }

    private static Optional<NodeUpdate> leftoverMeterReading(NodeState node) {
        NodePower power = node.nodePower();
        return power != null && node.meter().reading() != null
                ? of(WritePriority.BULK, new NodeRequest.RemoveMeterReading(power))
                : Optional.empty();
    }

    private static Optional<NodeUpdate> receipt(NodeState node, NodePowerSpec wanted, CopiedLabels labels) {
        return node.nodePower() == null
                        || Objects.equals(wanted.receipt(), node.spec().receipt())
                ? Optional.empty()
                : of(WritePriority.RECEIPT, new NodeRequest.WriteSpec(wanted, labels));
    }

    /** Every write of the spec brings them along, so only a node with nothing else to write comes here. */
    private static Optional<NodeUpdate> copiedLabels(NodeState node, CopiedLabels labels) {
        NodePower power = node.nodePower();
        return power == null || labels.areOn(power.getMetadata(), node.labels())
                ? Optional.empty()
                : of(WritePriority.COPIED_LABELS, new NodeRequest.WriteSpec(node.spec(), labels));
    }
}
