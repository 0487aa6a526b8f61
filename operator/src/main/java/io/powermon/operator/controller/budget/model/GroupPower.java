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
 * What a group's members are known to draw.
 *
 * @param watts a lower bound while any member is uncertain. Null if nothing is known
 * @param uncertain the members without a sound whole-node reading
 * @param unconfirmed how many of those the operator has yet to hear from
 * @param lastReported the sum with their last reports, whose age is not known
 */
record GroupPower(@Nullable Long watts, int nodes, List<NodeState> uncertain, int unconfirmed, long lastReported) {
    static GroupPower of(List<NodeState> members) {
        long watts = 0;
        int unconfirmed = 0;
        long unconfirmedWatts = 0;
        List<NodeState> uncertain = new ArrayList<>();
        for (NodeState member : members) {
            watts += member.leastWatts();
            if (member.standing() == ReadingState.UNCONFIRMED) {
                unconfirmed++;
                unconfirmedWatts += Optional.ofNullable(member.report())
                        .map(NodePowerStatus::watts)
                        .orElse(0);
            }
            if (!member.hasSoundWholeNodeReading() && !isCountedAmong(members, member)) {
                uncertain.add(member);
            }
        }
        return new GroupPower(
                watts == 0 ? null : watts, members.size(), uncertain, unconfirmed, watts + unconfirmedWatts);
    }

    private static boolean isCountedAmong(List<NodeState> members, NodeState member) {
        String host = member.hostCountedAt();
        return host != null && members.stream().anyMatch(other -> other.name().equals(host));
    }

    long atLeast() {
        return requireNonNullElse(watts, 0L);
    }

    boolean isWhole() {
        return uncertain.isEmpty();
    }
}
