package io.powermon.operator.web;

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

/** The live part of the page. */
public record Overview(
        List<Card> cards, List<Budget> budgets, List<NodeProblem> problems, int problemCount, HeatMap heatMap) {
    private static final int LISTED_PROBLEMS = 6;
    private static final int LISTED_GROUPS = 6;

    /** {@code tone} is a CSS class. */
    public record Card(String title, String value, String note, String tone) {}

    public record Budget(String name, List<Gauge> groups, int moreGroups) {}

    public record Gauge(String name, String state, String reading, int percent) {}

    static Overview of(SyncResult sweep, List<NodeProblem> problems, Optional<String> rackLabel) {
        List<NodeState> members = sweep.fleet().nodes().stream()
                .filter(member -> member.monitor() != null)
                .toList();
        List<BudgetEvaluation> budgets = List.copyOf(new TreeMap<>(sweep.budgets()).values());
        PowerTotals tally = PowerTotals.of(members);
        return new Overview(
                List.of(
                        power(tally),
                        nodes(tally),
                        worstOf(budgets),
                        new Card(
                                "Nodes with problems",
                                Units.count(problems.size()),
                                problems.isEmpty() ? "none known" : "the reasons are below",
                                problems.isEmpty() ? "" : "Warning")),
                budgets.stream().map(Overview::budget).toList(),
                problems.subList(0, Math.min(problems.size(), LISTED_PROBLEMS)),
                problems.size(),
                HeatMap.of(
                        members,
                        rackLabel.or(() -> budgets.stream()
                                .map(outcome -> outcome.budget().getSpec())
                                .filter(Objects::nonNull)
                                .map(PowerBudgetSpec::perLabel)
                                .filter(Objects::nonNull)
                                .findFirst())));
    }

    private static Card power(PowerTotals tally) {
        Long watts = tally.watts();
        if (!tally.isSettled()) {
            return new Card(
                    "Power now",
                    "Confirming",
                    "yet to hear from " + Units.count(tally.count(ReadingState.UNCONFIRMED)) + " nodes",
                    "Unknown");
        }
        if (watts == null) {
            return new Card(
                    "Power now",
                    "Unknown",
                    tally.total() == 0 ? "no PowerMonitor selects a node" : "no node has a reading",
                    "Unknown");
        }
        String note = tally.scope() == Scope.Mixed
                ? Units.power((double) tally.wholeNodeWatts()) + " whole nodes, "
                        + Units.power((double) tally.cpuAndMemoryWatts()) + " CPU and memory only"
                : Units.scope(tally.scope());
        return new Card("Power now", Units.power((double) watts), note, "");
    }

    private static Card nodes(PowerTotals tally) {
        String missing = Stream.of(
                        ReadingState.UNMEASURED, ReadingState.STALE, ReadingState.PENDING, ReadingState.UNCONFIRMED)
                .filter(standing -> tally.count(standing) > 0)
                .map(standing -> Units.count(tally.count(standing)) + " "
                        + standing.name().toLowerCase(Locale.ROOT))
                .collect(joining(", "));
        return new Card(
                "Nodes measured",
                Units.count(tally.measured()) + " of " + Units.count(tally.total()),
                missing.isEmpty() ? "none is missing" : missing,
                "");
    }

    private static Card worstOf(List<BudgetEvaluation> budgets) {
        if (budgets.isEmpty()) {
            return new Card("Budgets", "None", "there is no PowerBudget", "Unknown");
        }
        List<PowerBudgetStatus.State> states = budgets.stream()
                .flatMap(outcome -> outcome.groups().isEmpty()
                        ? Stream.of(PowerBudgetStatus.State.Unknown)
                        : outcome.groups().stream().map(PowerBudgetStatus.Group::state))
                .toList();
        PowerBudgetStatus.State worst = Collections.min(states);
        return new Card(
                "Budgets",
                worst.name(),
                Collections.frequency(states, worst) + " of " + states.size() + " groups",
                worst.name());
    }

    private static Budget budget(BudgetEvaluation outcome) {
        return new Budget(
                outcome.budget().getMetadata().getName(),
                outcome.groups().stream()
                        .limit(LISTED_GROUPS)
                        .map(group -> gauge(group, outcome))
                        .toList(),
                Math.max(0, outcome.groups().size() - LISTED_GROUPS));
    }

    private static Gauge gauge(PowerBudgetStatus.Group group, BudgetEvaluation outcome) {
        boolean settled = outcome.isSettled(group);
        String label = outcome.budget().getSpec().perLabel();
        Long watts = settled ? group.watts() : null;
        String reading = watts == null
                ? (settled ? "unknown" : "confirming")
                : (group.uncertainNodes() > 0 ? "at least " : "") + Units.power((double) watts);
        return new Gauge(
                label == null ? "" : label + "=" + group.name(),
                group.state().name(),
                reading + " of " + Units.power(group.limitWatts())
                        + (group.pendingState() == null ? "" : ", " + group.pendingState() + " pending"),
                watts == null ? 0 : (int) Math.min(100, 100 * watts / group.limitWatts()));
    }
}
