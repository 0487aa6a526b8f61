package io.powermon.operator.controller.budget.model;

import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.controller.node.model.NodeSelection;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the nodes that a budget selects into its groups. It does not read again the labels of a node that has not
 * changed since the last pass.
 *
 * @param labels of each of {@code nodes}: its group, {@link #UNLABELLED}, or nothing if it is not selected
 */
record NodeGrouping(
        PowerBudgetSpec spec,
        List<NodeState> nodes,
        List<Optional<String>> labels,
        Map<String, List<NodeState>> groups,
        Set<NodeState> unlabelled) {

    /** No label can have this value. */
    private static final String UNLABELLED = "?";

    @SuppressWarnings("ReferenceEquality") // a node is replaced whenever it changes
    static NodeGrouping of(PowerBudgetSpec spec, List<NodeState> nodes, @Nullable NodeGrouping last) {
        NodeGrouping reusable =
                last != null && last.selectsLike(spec) && last.nodes.size() == nodes.size() ? last : null;
        NodeSelection selection = NodeSelection.of(spec);
        List<Optional<String>> labels = new ArrayList<>(nodes.size());
        Map<String, List<NodeState>> groups = new HashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            NodeState node = nodes.get(i);
            Optional<String> label = reusable != null && reusable.nodes.get(i) == node
                    ? reusable.labels.get(i)
                    : labelOf(node, selection, spec.perLabel());
            labels.add(label);
            if (label.isPresent()) {
                groups.computeIfAbsent(label.get(), name -> new ArrayList<>()).add(node);
            }
        }
        List<NodeState> unlabelled = groups.remove(UNLABELLED);
        return new NodeGrouping(spec, nodes, labels, groups, unlabelled == null ? Set.of() : Set.copyOf(unlabelled));
    }

    private static Optional<String> labelOf(NodeState node, NodeSelection selection, @Nullable String perLabel) {
        if (!selection.matches(node.labels())) {
            return Optional.empty();
        }
        return Optional.of(
                perLabel == null ? PowerBudgetStatus.ONLY_GROUP : node.labels().getOrDefault(perLabel, UNLABELLED));
    }

    /** Takes the PDUs by the group that they name. */
    List<Feed> feeds(String budget, Map<String, List<Pdu>> pdus) {
        return pdus.entrySet().stream()
                .flatMap(named -> Stream.ofNullable(groups.get(named.getKey()))
                        .map(fed -> new Feed(Feed.nameOf(budget, named.getKey()), named.getValue(), fed)))
                .toList();
    }

    boolean selectsLike(PowerBudgetSpec other) {
        return BudgetEvaluation.selectionOf(spec).equals(BudgetEvaluation.selectionOf(other));
    }
}
