package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.operator.controller.budget.model.BudgetMessages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One group of a budget, in a list.
 *
 * @param label such as {@code rack=a}. Empty if the budget has only one group
 * @param tone the CSS class of its bar
 * @param pending empty unless a hold is running
 * @param uncertainNode the first node that keeps the group from being known, or empty. {@code cause} says what it lacks
 * @param notes why its alert stays, how its watts differ from its nodes', and its taints
 */
public record GroupRow(
        String budget,
        String label,
        String href,
        String state,
        String tone,
        String reading,
        int percent,
        String headroom,
        String pending,
        String uncertainNode,
        String cause,
        List<String> notes) {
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
                group.worseOfStateAndPending().name(),
                watts == null
                        ? (confirmed ? "no reading" : "confirming") + "; the limit is "
                                + Units.power(status.limitWatts())
                        : reading(status, watts),
                watts == null ? 0 : (int) Math.min(100, 100 * watts / status.limitWatts()),
                headroom(confirmed ? status.headroomWatts() : null),
                status.pendingState() == null ? "" : status.pendingState() + " pending",
                requireNonNullElse(status.firstUncertainNode(), ""),
                cause(status),
                confirmed ? notes(group) : List.of());
    }

    private static List<String> notes(BudgetGroup group) {
        Group status = group.status();
        List<String> notes = new ArrayList<>();
        BudgetMessages.causeOfAlert(status, group.evaluation()).ifPresent(notes::add);
        PowerBudgetStatus.Pdus pdus = status.pdus();
        if (pdus != null && pdus.watts() != null && pdus.basis() != PowerBudgetStatus.Basis.Nodes) {
            notes.add("measured with PDUs, which see more than its nodes, such as switches");
        } else if (status.overheadWatts() > 0) {
            notes.add("its nodes, and " + Units.power(status.overheadWatts()) + " of overhead");
        }
        if (status.taintedNodes() > 0) {
            notes.add(
                    status.taintedNodes() + " of " + Units.count(status.nodes(), "node") + " tainted against new work");
        }
        return notes;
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
