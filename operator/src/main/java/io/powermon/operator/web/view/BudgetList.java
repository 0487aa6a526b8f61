package io.powermon.operator.web.view;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One page of all budgets' groups, worst first.
 *
 * @param notes a sentence for each budget that has no group or leaves nodes out, and for each of its conditions that the rows do not show
 */
public record BudgetList(List<GroupRow> rows, Pager pager, List<String> notes) {
    public static BudgetList of(LiveData data, Query query) {
        List<BudgetGroup> groups =
                BudgetGroup.all(data).sorted(BudgetGroup.WORST_FIRST).toList();
        Pager pager = Pager.of(groups.size(), query, "budgets");
        return new BudgetList(
                pager.cut(groups).map(GroupRow::of).toList(),
                pager,
                data.sync().budgets().values().stream()
                        .flatMap(evaluation -> notesOn(evaluation))
                        .sorted()
                        .toList());
    }

    static Stream<String> notesOn(BudgetEvaluation evaluation) {
        Optional<String> note = evaluation.budget().getSpec() == null
                ? Optional.of("the operator cannot read its spec")
                : unlabelledNodes(evaluation)
                        .or(() -> Optional.of("it selects no node")
                                .filter(any -> evaluation.groups().isEmpty()));
        PowerBudgetStatus status = evaluation.budget().getStatus();
        return Stream.concat(
                        note.stream(), status == null ? Stream.empty() : BudgetStatusBuilder.notesIn(status).stream())
                .map(text -> "Budget %s: %s.".formatted(evaluation.name(), text));
    }

    private static Optional<String> unlabelledNodes(BudgetEvaluation evaluation) {
        return Optional.of(evaluation.unlabelledNodes())
                .filter(nodes -> nodes > 0)
                .map(nodes -> "no group counts %s without the label %s"
                        .formatted(
                                Units.count(nodes, "node"),
                                evaluation.budget().getSpec().perLabel()));
    }
}
