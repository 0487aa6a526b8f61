package io.powermon.operator.controller.sync;

import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.model.Fleet;
import java.time.Instant;
import java.util.Map;

/**
 * What one node pass found. The reconcilers, the metrics and the page all read it.
 *
 * @param restartDecisions by node, for the agents that leak handles or hang
 * @param budgets by name
 * @param evaluatedAllBudgets false while budgets cannot be watched, or their PDUs listed. There are none in {@code budgets} then
 * @param time when the pass began
 */
public record SyncResult(
        Fleet fleet,
        Map<String, RestartDecision> restartDecisions,
        Map<String, BudgetEvaluation> budgets,
        boolean evaluatedAllBudgets,
        Instant time) {}
