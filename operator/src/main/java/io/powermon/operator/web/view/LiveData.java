package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.Workloads;
import io.powermon.operator.controller.findings.model.FleetFindings;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.sync.SyncResult;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What every live view is made from.
 *
 * @param problems the worst of each node that has one
 * @param rackLabel empty if the nodes have none
 */
public record LiveData(
        SyncResult sync,
        FleetFindings findings,
        Map<String, NodeProblem> problems,
        String rackLabel,
        ZoneId zone,
        Workloads workloads) {
    private static final List<String> USUAL_RACK_LABELS =
            List.of("rack", "topology.kubernetes.io/rack", "topology.kubernetes.io/zone");

    public static LiveData of(
            SyncResult sync,
            FleetFindings findings,
            Optional<String> configuredRackLabel,
            ZoneId zone,
            Workloads workloads) {
        return new LiveData(
                sync,
                findings,
                findings.worstByNode(),
                configuredRackLabel.orElseGet(() -> guessRackLabel(sync)),
                zone,
                workloads);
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

    long secondsSinceReportOf(NodeState node) {
        return Math.max(0, Duration.between(node.reportTime(), sync.time()).toSeconds());
    }

    String rackOf(NodeState node) {
        String rack = node.labels().getOrDefault(rackLabel, rackLabel.isEmpty() ? "all nodes" : "no label");
        return rack.isEmpty() ? "empty label" : rack;
    }
}
