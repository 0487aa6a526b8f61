package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.controller.node.model.NodeSelection;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The power and state of each group of one budget, at one moment.
 *
 * @param groups all of them, worst first
 * @param nodesByGroup by group
 * @param pdusByGroup those that count in each group, and those that name a group which does not exist
 * @param unconfirmedGroups see {@link #isConfirmed}
 * @param incidents those that go on, and then the last that ended
 * @param confirmed when the oldest of the groups' figures were worked out
 */
public record BudgetEvaluation(
        PowerBudget budget,
        List<PowerBudgetStatus.Group> groups,
        Map<String, List<NodeState>> nodesByGroup,
        Map<String, List<Pdu>> pdusByGroup,
        Set<String> unconfirmedGroups,
        List<PowerBudgetStatus.PduDoubt> pduDoubts,
        int unlabelledNodes,
        List<PowerBudgetStatus.Incident> incidents,
        HeldGroups heldGroups,
        Instant confirmed) {

    /** Of a budget whose spec cannot be read. */
    static BudgetEvaluation withoutGroups(PowerBudget budget, Instant now) {
        return new BudgetEvaluation(
                budget, List.of(), Map.of(), Map.of(), Set.of(), List.of(), 0, List.of(), HeldGroups.NONE, now);
    }

    public String name() {
        return budget.getMetadata().getName();
    }

    public List<NodeState> nodesOf(PowerBudgetStatus.Group group) {
        return nodesByGroup.getOrDefault(group.name(), List.of());
    }
    /** False until the operator has heard from every node or PDU that the group's figures rest on. */
    public boolean isConfirmed(PowerBudgetStatus.Group group) {
        return !unconfirmedGroups.contains(group.name());
    }

    /** Those of all groups, in no order. */
    Stream<NodeState> nodes() {
        return nodesByGroup.values().stream().flatMap(List::stream);
    }

    Stream<Pdu> pdus() {
        return pdusByGroup.values().stream().flatMap(List::stream);
    }

    /** Equal for two specs that make the same groups of the same nodes. */
    public static String selectionOf(PowerBudgetSpec spec) {
        return "perLabel=" + requireNonNullElse(spec.perLabel(), "") + " nodeSelector={"
                + NodeSelection.of(spec).text() + "}";
    }
}
