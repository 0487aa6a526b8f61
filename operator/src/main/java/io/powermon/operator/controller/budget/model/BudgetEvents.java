package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Condition;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Remembers what one budget's Events have told, so that each thing is told once. It starts from the budget's status. */
public final class BudgetEvents {
    private final Map<String, State> told = new HashMap<>();

    /** An older operator's status leaves out the groups beyond its list. */
    private boolean incomplete;

    private Optional<String> unmatched = Optional.empty();

    public BudgetEvents(@Nullable PowerBudgetStatus status) {
        if (status != null) {
            told.putAll(BudgetStatusBuilder.statesOf(status));
            incomplete = status.groupCount() > told.size();
            unmatched = status.conditions().stream()
                    .filter(condition -> condition.type().equals(BudgetStatusBuilder.OVERRIDES_MATCH)
                            && condition.status().equals("False"))
                    .map(Condition::message)
                    .findFirst();
        }
    }

    /** The groups whose state has changed, worst first. To begin as Within is no news, nor is to be unheard from. */
    public List<Group> changedGroups(BudgetEvaluation outcome) {
        told.keySet().retainAll(outcome.members().keySet());
        List<Group> changed = new ArrayList<>();
        for (Group group : outcome.groups()) {
            if (group.state() == State.Unknown && !outcome.isSettled(group)) {
                continue;
            }
            State before = told.put(group.name(), group.state());
            if (group.state() != requireNonNullElse(before, incomplete ? group.state() : State.Within)) {
                changed.add(group);
            }
        }
        incomplete &= told.size() < outcome.groups().size();
        return changed;
    }

    public Optional<String> newlyUnmatchedOverrides(BudgetEvaluation outcome) {
        Optional<String> before = unmatched;
        unmatched = BudgetMessages.unmatchedOverrides(outcome);
        return unmatched.equals(before) ? Optional.empty() : unmatched;
    }
}
