package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.Conditions;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.kube.model.StatusChange;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells how a budget's new status differs from its last, which decides how soon it is written. */
public final class BudgetStatusDiff {
    private BudgetStatusDiff() {}

    public static StatusChange between(@Nullable PowerBudgetStatus before, PowerBudgetStatus after) {
        if (before == null || before.state() == null) {
            return StatusChange.STATE;
        }
        if (requireNonNull(after.state()).compareTo(before.state()) < 0) {
            return StatusChange.WORSE;
        }
        if (before.observedGeneration() != after.observedGeneration()
                || !Conditions.agree(before.conditions(), after.conditions())
                || !statesOf(before).equals(statesOf(after))
                || !pendingIn(before).equals(pendingIn(after))) {
            return StatusChange.STATE;
        }
        return before.equals(after.withUpdateTime(before.updateTime())) ? StatusChange.NONE : StatusChange.FIGURES;
    }

    static Map<String, State> statesOf(PowerBudgetStatus status) {
        Map<String, State> states = new HashMap<>();
        status.groups().forEach(group -> states.put(group.name(), group.state()));
        status.unlistedGroups().forEach(group -> states.put(group.name(), group.state()));
        return states;
    }

    private static Set<String> pendingIn(PowerBudgetStatus status) {
        return status.groups().stream()
                .filter(group -> group.pendingState() != null)
                .map(group -> group.name() + " " + group.pendingState())
                .collect(toSet());
    }
}
