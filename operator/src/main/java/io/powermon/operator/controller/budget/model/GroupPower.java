package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.NodePowerStatus;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The sum of a group's readings, and the nodes that make it uncertain.
 *
 * @param watts a lower bound while any node is uncertain. Null if nothing is known
 * @param uncertain the nodes without a reliable whole-node reading
 * @param unconfirmed how many of those the operator has yet to hear from
 * @param lastReported the sum with their last reports, whose age is not known
 */
record GroupPower(@Nullable Long watts, int nodes, List<NodeState> uncertain, int unconfirmed, long lastReported) {
    static GroupPower of(List<NodeState> nodes) {
        long watts = 0;
        int unconfirmed = 0;
        long unconfirmedWatts = 0;
        List<NodeState> uncertain = new ArrayList<>();
        for (NodeState node : nodes) {
            watts += node.leastWatts();
            if (node.readingState() == ReadingState.UNCONFIRMED) {
                unconfirmed++;
                unconfirmedWatts += Optional.ofNullable(node.report())
                        .map(NodePowerStatus::watts)
                        .orElse(0);
            }
            if (!node.hasReliableWholeNodeReading() && !isCountedAmong(nodes, node)) {
                uncertain.add(node);
            }
        }
        return new GroupPower(
                watts == 0 ? null : watts, nodes.size(), uncertain, unconfirmed, watts + unconfirmedWatts);
    }

    private static boolean isCountedAmong(List<NodeState> nodes, NodeState node) {
        String host = node.hostCountedAt();
        return host != null && nodes.stream().anyMatch(other -> other.name().equals(host));
    }

    long atLeast() {
        return requireNonNullElse(watts, 0L);
    }

    boolean isWhole() {
        return uncertain.isEmpty();
    }
}
