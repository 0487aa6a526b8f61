package io.powermon.operator.web.view;

import static java.util.stream.Collectors.joining;

import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.api.Scope;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.sync.SyncResult;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The live part of the page, made from the latest pass over the nodes: power, budgets, problems and the heat map. */
public record LiveView(
        List<Card> cards, List<Budget> budgets, List<NodeProblem> problems, int problemCount, HeatMap heatMap) {
    private static final int LISTED_PROBLEMS = 6;
    private static final int LISTED_GROUPS = 6;

    public record Budget(String name, List<GroupBar> groups, int moreGroups) {}

    public record GroupBar(String name, String state, String reading, int percent) {}

    public static LiveView of(SyncResult sync, List<NodeProblem> problems, Optional<String> rackLabel) {
        List<NodeState> nodes = sync.fleet().nodes().stream()
                .filter(node -> node.monitor() != null)
                .toList();
        List<BudgetEvaluation> budgets = List.copyOf(new TreeMap<>(sync.budgets()).values());
        PowerTotals totals = PowerTotals.of(nodes);
        return new LiveView(
                List.of(
                        power(totals),
                        nodes(totals),
                        worstOf(budgets),
                        new Card(
                                "Nodes with problems",
                                Units.count(problems.size()),
                                problems.isEmpty() ? "none known" : "the reasons are below",
                                problems.isEmpty() ? "" : "Warning")),
                budgets.stream().map(LiveView::budget).toList(),
                problems.subList(0, Math.min(problems.size(), LISTED_PROBLEMS)),
                problems.size(),
                HeatMap.of(
                        nodes,
                        rackLabel.or(() -> budgets.stream()
                                .map(evaluation -> evaluation.budget().getSpec())
                                .filter(Objects::nonNull)
                                .map(PowerBudgetSpec::perLabel)
                                .filter(Objects::nonNull)
                                .findFirst())));
    }

    private static Card power(PowerTotals totals) {
        Long watts = totals.watts();
        if (!totals.isConfirmed()) {
            return new Card(
                    "Power now",
                    "Confirming",
                    "yet to hear from " + Units.count(totals.count(ReadingState.UNCONFIRMED)) + " nodes",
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
        return new Card("Power now", Units.power((double) watts), note, "");
    }

    private static Card nodes(PowerTotals totals) {
        String missing = Stream.of(
                        ReadingState.UNMEASURED, ReadingState.STALE, ReadingState.PENDING, ReadingState.UNCONFIRMED)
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

    private static Card worstOf(List<BudgetEvaluation> budgets) {
        if (budgets.isEmpty()) {
            return new Card("Budgets", "None", "there is no PowerBudget", "Unknown");
        }
        List<PowerBudgetStatus.State> states = budgets.stream()
                .flatMap(evaluation -> evaluation.groups().isEmpty()
                        ? Stream.of(PowerBudgetStatus.State.Unknown)
                        : evaluation.groups().stream().map(PowerBudgetStatus.Group::state))
                .toList();
        PowerBudgetStatus.State worst = Collections.min(states);
        return new Card(
                "Budgets",
                worst.name(),
                Collections.frequency(states, worst) + " of " + states.size() + " groups",
                worst.name());
    }

    private static Budget budget(BudgetEvaluation evaluation) {
        return new Budget(
                evaluation.budget().getMetadata().getName(),
                evaluation.groups().stream()
                        .limit(LISTED_GROUPS)
                        .map(group -> groupBar(group, evaluation))
                        .toList(),
                Math.max(0, evaluation.groups().size() - LISTED_GROUPS));
    }

    private static GroupBar groupBar(PowerBudgetStatus.Group group, BudgetEvaluation evaluation) {
        boolean settled = evaluation.isConfirmed(group);
        String label = evaluation.budget().getSpec().perLabel();
        Long watts = settled ? group.watts() : null;
        String reading = watts == null
                ? (settled ? "unknown" : "confirming")
                : (group.uncertainNodes() > 0 ? "at least " : "") + Units.power((double) watts);
        return new GroupBar(
                label == null ? "" : label + "=" + group.name(),
                group.state().name(),
                reading + " of " + Units.power(group.limitWatts())
                        + (group.pendingState() == null ? "" : ", " + group.pendingState() + " pending"),
                watts == null ? 0 : (int) Math.min(100, 100 * watts / group.limitWatts()));
    }
}
