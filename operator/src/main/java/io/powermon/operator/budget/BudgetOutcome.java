package io.powermon.operator.budget;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.fleet.Member;
import java.util.List;
import java.util.Map;

/**
 * A budget at one moment.
 *
 * @param groups all of them, worst first
 * @param members by group
 */
public record BudgetOutcome(
        PowerBudget budget,
        List<PowerBudgetStatus.Group> groups,
        Map<String, List<Member>> members,
        int unlabelledNodes) {}
