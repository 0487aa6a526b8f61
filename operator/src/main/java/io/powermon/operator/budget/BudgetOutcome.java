package io.powermon.operator.budget;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.fleet.Member;
import io.powermon.operator.fleet.Tally;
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
        int unlabelledNodes) {
    /** False while a group's figures are left as they were, until the operator has heard from every member. */
    public boolean isSettled(PowerBudgetStatus.Group group) {
        return Tally.of(members.getOrDefault(group.name(), List.of())).isSettled();
    }
}
