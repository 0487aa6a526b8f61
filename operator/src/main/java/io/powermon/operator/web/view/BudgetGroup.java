package io.powermon.operator.web.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.BudgetEvaluator;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One group of one budget, with its nodes. */
public record BudgetGroup(BudgetEvaluation evaluation, Group status) {
    static final Comparator<BudgetGroup> WORST_FIRST = comparing(BudgetGroup::worseOfStateAndPending)
            .thenComparing(BudgetGroup::status, BudgetEvaluator.WORST_FIRST)
            .thenComparing(BudgetGroup::budget);

    public static Optional<BudgetGroup> find(LiveData data, Query query) {
        return all(data)
                .filter(group -> group.budget().equals(query.get("budget"))
                        && group.status.name().equals(query.get("name")))
                .findFirst();
    }

    /** Of all budgets together. */
    static Stream<BudgetGroup> all(LiveData data) {
        return data.sync().budgets().values().stream()
                .flatMap(evaluation -> evaluation.groups().stream().map(group -> new BudgetGroup(evaluation, group)));
    }

    String budget() {
        return evaluation.name();
    }

    List<NodeState> nodes() {
        return evaluation.nodesOf(status);
    }

    /** During a hold, a group that is over its limit must not look as if all were well. */
    PowerBudgetStatus.State worseOfStateAndPending() {
        return Collections.min(List.of(status.state(), requireNonNullElse(status.pendingState(), status.state())));
    }
}
