package io.powermon.operator.sweep;

import io.powermon.operator.budget.BudgetOutcome;
import io.powermon.operator.drift.Verdict;
import io.powermon.operator.fleet.Fleet;
import java.time.Duration;
import java.util.Map;

/**
 * The result of one pass.
 *
 * @param verdicts by node, for those whose handles drift
 * @param budgets by name
 */
public record Sweep(Fleet fleet, Map<String, Verdict> verdicts, Map<String, BudgetOutcome> budgets) {
    /** The time between routine writes of one status, so that all of them together make two a second at most. */
    public Duration statusPeriod() {
        return Duration.ofMillis(Math.max(2000, 500L * (fleet.monitorCount() + budgets.size())));
    }
}
