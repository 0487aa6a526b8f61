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

/** The requests that a node needs next, in order. {@link #needed} finds them by comparing its objects with what is wanted. */
public record NodeUpdate(WritePriority priority, List<NodeRequest> requests) {
    /** The most urgent update. Empty if the node's objects are as they should be. */
    public static Optional<NodeUpdate> needed(
            NodeState node, NodePowerSpec wanted, boolean isPriorityReporter, CopiedLabels labels) {
        return staleMark(node)
                .or(() -> specAndLabel(node, wanted, isPriorityReporter, labels))
                .or(() -> statusWithoutAgent(node))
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
                || report.state() == NodePowerStatus.State.Stale) {
            return Optional.empty();
        }
        String reason = "no report for over %d s; check the node and its agent pod"
                .formatted(Freshness.timeout(node.spec(), report).toSeconds());
        return of(WritePriority.STALE_MARK, new NodeRequest.ClearReadings(power, NodePowerStatus.State.Stale, reason));
    }

    private static Optional<NodeUpdate> specAndLabel(
            NodeState node, NodePowerSpec wanted, boolean isPriorityReporter, CopiedLabels labels) {
        NodePower power = node.nodePower();
        PowerMonitor monitor = node.agentsMonitor();
        boolean specIsRight = power == null
                ? node.monitor() == null
                : wanted.equals(node.spec()) && power.unreadableSpec().isEmpty() && isOwnedByNode(power, node);
        String label = monitor == null ? null : monitor.getMetadata().getName();

        // The spec goes first, so that the agent finds its settings when the label brings it to the node.
        List<NodeRequest> requests = new ArrayList<>();
        if (!specIsRight) {
            requests.add(new NodeRequest.WriteSpec(wanted, labels));
        }
        if (!Objects.equals(label, node.labels().get(Api.MONITOR_LABEL))) {
            requests.add(new NodeRequest.SetMonitorLabel(label));
        }
        return requests.isEmpty()
                ? Optional.empty()
                : Optional.of(new NodeUpdate(isPriorityReporter ? WritePriority.PROMPT : WritePriority.BULK, requests));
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

    /** Every write of the spec brings them along, so only a node with nothing else to write comes here. */
    private static Optional<NodeUpdate> copiedLabels(NodeState node, CopiedLabels labels) {
        NodePower power = node.nodePower();
        return power == null || labels.areOn(power.getMetadata(), node.labels())
                ? Optional.empty()
                : of(WritePriority.COPIED_LABELS, new NodeRequest.WriteSpec(node.spec(), labels));
    }
}
