package io.powermon.operator.controller.sync;

import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import java.util.Collection;

/** Is given the budgets after each node pass, on that pass's thread. It must not wait. */
public interface BudgetRecorder {

    void record(Collection<BudgetEvaluation> budgets, long nowNanos);
}
