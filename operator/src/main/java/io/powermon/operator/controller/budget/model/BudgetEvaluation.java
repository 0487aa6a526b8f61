package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.controller.node.model.NodeSelection;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The power and state of each group of one budget, at one moment.
 *
 * @param groups all of them, worst first
 * @param nodesByGroup by group
 * @param confirmed when the oldest of the groups' figures were worked out
 */
public record BudgetEvaluation(
        PowerBudget budget,
        List<PowerBudgetStatus.Group> groups,
        Map<String, List<NodeState>> nodesByGroup,
        int unlabelledNodes,
        Instant confirmed) {
    /** False until the operator has heard from every node. */
    public boolean isConfirmed(PowerBudgetStatus.Group group) {
        return nodesByGroup.getOrDefault(group.name(), List.of()).stream()
                .noneMatch(node -> node.readingState() == ReadingState.UNCONFIRMED);
    }

    /** Equal for two specs that make the same groups of the same nodes. */
    public static String selectionOf(PowerBudgetSpec spec) {
        return "perLabel=" + requireNonNullElse(spec.perLabel(), "") + " nodeSelector={"
                + NodeSelection.of(spec).text() + "}";
    }
}
