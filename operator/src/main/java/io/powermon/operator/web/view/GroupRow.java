package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus.Group;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One group of a budget, in a list.
 *
 * @param label such as {@code rack=a}. Empty if the budget has only one group
 * @param pending empty unless a hold is running
 * @param uncertainNode the first node that keeps the group from being known, or empty. {@code cause} says what it lacks
 */
public record GroupRow(
        String budget,
        String label,
        String href,
        String state,
        String reading,
        int percent,
        String headroom,
        String pending,
        String uncertainNode,
        String cause) {
    static GroupRow of(BudgetGroup group) {
        Group status = group.status();
        boolean confirmed = group.evaluation().isConfirmed(status);
        String perLabel = group.evaluation().budget().getSpec().perLabel();
        Long watts = confirmed ? status.watts() : null;
        return new GroupRow(
                group.budget(),
                perLabel == null ? "" : perLabel + "=" + status.name(),
                new Query(Map.of("budget", group.budget(), "name", status.name())).href("group"),
                status.state().name(),
                watts == null
                        ? (confirmed ? "no reading" : "confirming") + "; the limit is "
                                + Units.power(status.limitWatts())
                        : reading(status, watts),
                watts == null ? 0 : (int) Math.min(100, 100 * watts / status.limitWatts()),
                headroom(confirmed ? status.headroomWatts() : null),
                status.pendingState() == null ? "" : status.pendingState() + " pending",
                requireNonNullElse(status.firstUncertainNode(), ""),
                cause(status));
    }

    private static String reading(Group status, long watts) {
        return (status.hasOnlyLowerBound() ? "at least " : "") + Units.power((double) watts) + " of "
                + Units.power(status.limitWatts())
                + (status.state().isAlert() && status.meanWatts() != null && status.meanWatts() > watts
                        ? ", with a mean of " + Units.power((double) status.meanWatts())
                        : "")
                + (status.assumedWatts() == null
                        ? ""
                        : ", " + Units.power((double) status.assumedWatts()) + " assumed");
    }

    private static String headroom(@Nullable Long watts) {
        return watts == null ? "" : Units.power((double) Math.abs(watts)) + (watts < 0 ? " over" : " left");
    }

    private static String cause(Group status) {
        if (status.uncertainNodes() == 0) {
            return status.hasOnlyLowerBound() ? "a PDU is silent, or reads less than its nodes" : "";
        }
        return (status.uncertainNodes() == 1
                        ? "has"
                        : "and " + Units.count(status.uncertainNodes() - 1L) + " more have")
                + " no reliable whole-node reading";
    }
}
