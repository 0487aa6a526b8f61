package io.powermon.operator.budget;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.operator.fleet.Member;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Judges every budget on each sweep, and remembers what hold times and peaks need. */
public final class BudgetJudge {

    private static final Comparator<Group> WORST_FIRST = comparing(Group::state)
            .thenComparingDouble(group -> -requireNonNullElse(group.watts(), 0L) / (double) group.limitWatts())
            .thenComparing(Group::name);

    private Map<String, History> byBudgetUid = Map.of();

    private record History(Grouping grouping, Map<String, GroupJudgement> groups) {}

    /** Returns the outcomes by the budget's name. */
    public Map<String, BudgetOutcome> judge(List<PowerBudget> budgets, List<Member> nodes, Instant now, long nowNanos) {
        Map<String, History> remembered = new HashMap<>();
        Map<String, BudgetOutcome> outcomes = new HashMap<>();
        for (PowerBudget budget : budgets) {
            PowerBudgetSpec spec = budget.getSpec();
            if (spec == null) {
                outcomes.put(budget.getMetadata().getName(), new BudgetOutcome(budget, List.of(), Map.of(), 0));
                continue;
            }
            History known = byBudgetUid.get(budget.getMetadata().getUid());
            Grouping grouping = Grouping.of(spec, nodes, known == null ? null : known.grouping);
            Map<String, List<Member>> groups = grouping.groups();
            Map<String, GroupJudgement> before = history(budget, known);
            Map<String, GroupJudgement> after = new HashMap<>();
            groups.forEach((name, members) ->
                    after.put(name, GroupJudgement.of(name, members, spec, before.get(name), now, nowNanos)));
            remembered.put(budget.getMetadata().getUid(), new History(grouping, after));

            outcomes.put(
                    budget.getMetadata().getName(),
                    new BudgetOutcome(
                            budget,
                            after.values().stream()
                                    .map(GroupJudgement::group)
                                    .sorted(WORST_FIRST)
                                    .toList(),
                            groups,
                            grouping.unlabelled()));
        }
        byBudgetUid = remembered;
        return outcomes;
    }

    private static Map<String, GroupJudgement> history(PowerBudget budget, @Nullable History known) {
        PowerBudgetSpec spec = budget.getSpec();
        if (known == null) {
            PowerBudgetStatus status = budget.getStatus();
            return status == null
                            || status.observedGeneration()
                                    != budget.getMetadata().getGeneration()
                    ? Map.of()
                    : status.groups().stream()
                            .collect(toMap(Group::name, GroupJudgement::resumed, (first, repeat) -> first));
        }
        if (!known.grouping.selectsLike(spec)) {
            return Map.of();
        }
        PowerBudgetSpec earlier = known.grouping.spec();
        Map<String, GroupJudgement> groups = new HashMap<>(known.groups);
        groups.replaceAll((name, judged) ->
                spec.limitWattsOf(name) > earlier.limitWattsOf(name) || spec.warningPercent() > earlier.warningPercent()
                        ? judged.withoutAlerts()
                        : judged);
        return groups;
    }

    /** Another replica is judging, so its statuses are the history to go on from. */
    public void forget() {
        byBudgetUid = Map.of();
    }
}
