package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.operator.controller.node.model.BudgetTaint;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses the groups that a budget taints, or would in a dry run.
 *
 * @param held in the order in which they were chosen
 * @param limited those that {@code maxNodesPercent} keeps from being held
 * @param mostNodes what that allows
 */
public record HeldGroups(List<String> held, List<String> limited, int mostNodes) {

    public static final HeldGroups NONE = new HeldGroups(List.of(), List.of(), 0);

    /** A group that is held stays so before any other, so that taints do not move with the watts. Then the worst come first. */
    HeldGroups next(PowerBudget budget, List<Group> worstFirst, Map<String, List<NodeState>> nodesByGroup) {
        PowerBudgetSpec.Taint taint = budget.getSpec().taint();
        if (taint == null) {
            return NONE;
        }
        Set<String> before = Set.copyOf(held);
        Map<String, Integer> tainted = new HashMap<>();
        nodesByGroup.forEach((group, nodes) -> tainted.put(group, countTainted(budget, group, nodes)));
        List<Group> candidates = worstFirst.stream()
                .filter(group -> taint.appliesTo(group.state()))
                .sorted(comparing((Group group) -> !before.contains(group.name()))
                        .thenComparingDouble(group -> -group.taintedNodes() / (double) group.nodes()))
                .toList();
        int most = worstFirst.stream().mapToInt(Group::nodes).sum() * taint.maxNodesPercent() / 100;
        // Nodes that are Unknown, or wait for their release, leave less room for a further group.
        int taintedElsewhere =
                tainted.values().stream().mapToInt(Integer::intValue).sum();
        int heldNodes = 0;
        List<String> chosen = new ArrayList<>();
        List<String> refused = new ArrayList<>();
        for (Group group : candidates) {
            int own = requireNonNull(tainted.get(group.name()));
            boolean isNew = !before.contains(group.name()) && own < group.nodes();
            int others = heldNodes + (isNew ? taintedElsewhere - own : 0);
            if (others == 0 || others + group.nodes() <= most) {
                chosen.add(group.name());
                heldNodes += group.nodes();
                taintedElsewhere -= own;
            } else {
                refused.add(group.name());
            }
        }
        return new HeldGroups(chosen, refused, most);
    }

    /** Those that have this very group's taint. */
    static int countTainted(PowerBudget budget, String group, List<NodeState> nodes) {
        String value = BudgetTaint.valueOf(budget.getMetadata().getName(), group);
        return (int) nodes.stream()
                .map(NodeState::taint)
                .filter(taint -> taint != null && taint.value().equals(value))
                .count();
    }
}
