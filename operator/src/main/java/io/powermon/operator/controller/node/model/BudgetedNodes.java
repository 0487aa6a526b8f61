package io.powermon.operator.controller.node.model;

import static java.util.stream.Collectors.toSet;

import io.powermon.api.NodePowerSpec;
import io.powermon.api.PowerBudget;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells which nodes are in a budget, and so get {@code spec.inBudget}.
 *
 * @param known false until the budgets are listed, and while an outdated CRD would drop that field. Each spec then stays as it is
 */
public record BudgetedNodes(Set<Selection> selections, boolean known) {

    record Selection(NodeSelection nodes, @Nullable String perLabel) {
        boolean matches(Map<String, String> labels) {
            return nodes.matches(labels) && (perLabel == null || labels.containsKey(perLabel));
        }
    }

    public static BudgetedNodes of(List<PowerBudget> budgets, boolean known) {
        return new BudgetedNodes(
                budgets.stream()
                        .map(budget -> budget.getSpec())
                        .filter(Objects::nonNull)
                        .map(spec -> new Selection(NodeSelection.of(spec), spec.perLabel()))
                        .collect(toSet()),
                known);
    }

    public NodePowerSpec addTo(NodePowerSpec wanted, NodeState node) {
        if (!known) {
            return wanted.withInBudget(node.spec().inBudget());
        }
        // With accounting the agent reports its pods anyway, which spares a write for each node.
        return wanted.withInBudget(wanted.monitor() != null
                && wanted.accounting() == null
                && selections.stream().anyMatch(selection -> selection.matches(node.labels())));
    }
}
