package io.powermon.operator.web.view;

import static java.util.stream.Collectors.joining;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.Scope;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The live part of the page, made from the latest pass over the nodes: power, budgets, findings and the heat map. */
public record LiveView(List<Card> cards, BudgetList budgets, FindingList findings, HeatMap heatMap) {
    private static final int LISTED = 6;

    public static LiveView of(LiveData data) {
        List<NodeState> nodes =
                data.nodes().stream().filter(node -> node.monitor() != null).toList();
        FindingList findings = FindingList.first(LISTED, data);
        PowerTotals totals = PowerTotals.of(nodes);
        return new LiveView(
                List.of(
                        power(totals),
                        nodes(totals),
                        worstOf(data),
                        new Card(
                                "Findings",
                                Units.count(findings.total()),
                                findings.total() == 0 ? "none known" : "each cause is below",
                                findings.total() == 0 ? "" : "Warning")),
                BudgetList.of(data, Query.EMPTY),
                findings,
                HeatMap.of(nodes, data));
    }

    public List<GroupRow> worstGroups() {
        return budgets.rows().stream().limit(LISTED).toList();
    }

    private static Card power(PowerTotals totals) {
        Long watts = totals.watts();
        if (!totals.isConfirmed()) {
            return new Card(
                    "Power now",
                    "Confirming",
                    "yet to hear from " + Units.count(totals.count(ReadingState.UNCONFIRMED), "node"),
                    "Unknown");
        }
        if (watts == null) {
            return new Card(
                    "Power now",
                    "Unknown",
                    totals.total() == 0 ? "no PowerMonitor selects a node" : "no node has a reading",
                    "Unknown");
        }
        String note = totals.scope() == Scope.Mixed
                ? Units.power((double) totals.wattsByScope().getOrDefault(Scope.Node, 0L)) + " whole nodes, "
                        + Units.power((double) totals.wattsByScope().getOrDefault(Scope.CpuAndMemory, 0L))
                        + " CPU and memory only"
                : Units.scope(totals.scope());
        Long gpuWatts = totals.gpuWatts();
        String ofGpus = gpuWatts == null
                ? ""
                : "; GPUs draw " + (totals.gpusMeasured() < totals.gpusExpected() ? "at least " : "")
                        + Units.power((double) gpuWatts);
        return new Card("Power now", Units.power((double) watts), note + ofGpus, "");
    }

    private static Card nodes(PowerTotals totals) {
        String missing = Stream.of(
                        ReadingState.OFF,
                        ReadingState.UNMEASURED,
                        ReadingState.STALE,
                        ReadingState.PENDING,
                        ReadingState.UNCONFIRMED)
                .filter(state -> totals.count(state) > 0)
                .map(state ->
                        Units.count(totals.count(state)) + " " + state.name().toLowerCase(Locale.ROOT))
                .collect(joining(", "));
        return new Card(
                "Nodes measured",
                Units.count(totals.measured()) + " of " + Units.count(totals.total()),
                missing.isEmpty() ? "none is missing" : missing,
                "");
    }

    private static Card worstOf(LiveData data) {
        Collection<BudgetEvaluation> budgets = data.sync().budgets().values();
        if (budgets.isEmpty()) {
            return new Card("Budgets", "None", "there is no PowerBudget", "Unknown");
        }
        List<PowerBudgetStatus.State> states = budgets.stream()
                .flatMap(evaluation -> evaluation.groups().stream())
                .map(PowerBudgetStatus.Group::state)
                .toList();
        if (budgets.stream().anyMatch(evaluation -> evaluation.groups().isEmpty())
                && states.stream().allMatch(state -> state == PowerBudgetStatus.State.Within)) {
            return new Card("Budgets", "Unknown", "a budget has no group", "Unknown");
        }
        List<PowerBudgetStatus.State> coming =
                BudgetGroup.all(data).map(BudgetGroup::worseOfStateAndPending).toList();
        PowerBudgetStatus.State worst = Collections.min(coming);
        boolean isPending = !states.contains(worst);
        return new Card(
                "Budgets",
                worst + (isPending ? " pending" : ""),
                Collections.frequency(isPending ? coming : states, worst) + " of "
                        + Units.count(states.size(), "group"),
                worst.name());
    }
}
