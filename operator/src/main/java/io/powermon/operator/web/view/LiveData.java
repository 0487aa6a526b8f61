package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.sync.SyncResult;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What every live view is made from.
 *
 * @param problems the worst of each node that has one, in the order of names
 * @param rackLabel empty if the nodes have none
 */
public record LiveData(SyncResult sync, Map<String, NodeProblem> problems, String rackLabel, ZoneId zone) {
    private static final List<String> USUAL_RACK_LABELS =
            List.of("rack", "topology.kubernetes.io/rack", "topology.kubernetes.io/zone");

    public static LiveData of(
            SyncResult sync, List<NodeProblem> problems, Optional<String> configuredRackLabel, ZoneId zone) {
        Map<String, NodeProblem> byNode = new TreeMap<>();
        problems.forEach(problem -> byNode.put(problem.node(), problem));
        return new LiveData(sync, byNode, configuredRackLabel.orElseGet(() -> guessRackLabel(sync)), zone);
    }

    /** The oldest budget comes first, so that a new one does not regroup the nodes. */
    private static String guessRackLabel(SyncResult sync) {
        Stream<String> ofBudgets = sync.budgets().values().stream()
                .map(BudgetEvaluation::budget)
                .sorted(comparing((PowerBudget budget) -> budget.getMetadata().getCreationTimestamp())
                        .thenComparing(budget -> budget.getMetadata().getName()))
                .map(budget -> budget.getSpec())
                .filter(Objects::nonNull)
                .map(PowerBudgetSpec::perLabel)
                .filter(Objects::nonNull);
        return Stream.concat(ofBudgets, USUAL_RACK_LABELS.stream())
                .filter(label -> sync.fleet().nodes().stream()
                        .anyMatch(node -> node.labels().containsKey(label)))
                .findFirst()
                .orElse("");
    }

    public String time() {
        return TimeFormats.second(sync.time(), zone);
    }

    List<NodeState> nodes() {
        return sync.fleet().nodes();
    }

    String rackOf(NodeState node) {
        String rack = node.labels().getOrDefault(rackLabel, rackLabel.isEmpty() ? "all nodes" : "no label");
        return rack.isEmpty() ? "empty label" : rack;
    }
}
