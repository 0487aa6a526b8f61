package io.powermon.operator.budget;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import java.util.List;

/**
 * A budget at one moment.
 *
 * @param groups all of them, worst first
 */
public record BudgetOutcome(PowerBudget budget, List<PowerBudgetStatus.Group> groups, int unlabelledNodes) {}
