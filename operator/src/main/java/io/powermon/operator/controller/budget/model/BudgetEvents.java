package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Condition;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the changes in one budget that need an Event. It remembers what it has returned, so that each is announced
 * once, and starts from the budget's status.
 */
public final class BudgetEvents {
    private final Map<String, State> announced = new HashMap<>();

    /** An older operator's status leaves out the groups beyond its list. */
    private boolean incomplete;

    private Optional<String> unmatched = Optional.empty();

    /** Null until the first pass, if the last operator held some. */
    private @Nullable Set<String> held = Set.of();

    private boolean dryRun;

    /** The reason and the message of an Event. */
    public record TaintChange(String reason, String message) {}

    public BudgetEvents(@Nullable PowerBudgetStatus status) {
        if (status != null) {
            announced.putAll(BudgetStatusDiff.statesOf(status));
            incomplete = status.groupCount() > announced.size();
            unmatched = status.conditions().stream()
                    .filter(condition -> condition.type().equals(BudgetStatusBuilder.OVERRIDES_MATCH)
                            && condition.status().equals("False"))
                    .map(Condition::message)
                    .findFirst();
            if (status.conditions().stream()
                    .anyMatch(condition -> condition.type().equals(TaintConditions.TAINTED)
                            && !condition.reason().equals(TaintConditions.NOTHING_HELD))) {
                held = null;
            }
        }
    }

    /** The groups whose state has changed, worst first. A new group that is Within is left out, as is one not yet heard from. */
    public List<Group> changedGroups(BudgetEvaluation evaluation) {
        announced.keySet().retainAll(evaluation.nodesByGroup().keySet());
        List<Group> changed = new ArrayList<>();
        for (Group group : evaluation.groups()) {
            if (group.state() == State.Unknown && !evaluation.isConfirmed(group)) {
                continue;
            }
            State before = announced.put(group.name(), group.state());
            if (group.state() != requireNonNullElse(before, incomplete ? group.state() : State.Within)) {
                changed.add(group);
            }
        }
        incomplete &= announced.size() < evaluation.groups().size();
        return changed;
    }

    public Optional<String> newlyUnmatchedOverrides(BudgetEvaluation evaluation) {
        Optional<String> before = unmatched;
        unmatched = BudgetMessages.unmatchedOverrides(evaluation);
        return unmatched.equals(before) ? Optional.empty() : unmatched;
    }

    public List<TaintChange> taintChanges(BudgetEvaluation evaluation) {
        PowerBudgetSpec.Taint taint = evaluation.budget().getSpec().taint();
        Set<String> before = held;
        boolean wasDryRun = dryRun;
        Set<String> now = new TreeSet<>(evaluation.heldGroups().held());
        held = now;
        dryRun = taint != null && taint.dryRun();
        if (before == null) {
            return List.of();
        }
        List<String> released = before.stream()
                .filter(group -> dryRun != wasDryRun || !now.contains(group))
                .toList();
        List<String> added = now.stream()
                .filter(group -> dryRun != wasDryRun || !before.contains(group))
                .toList();
        List<TaintChange> changes = new ArrayList<>();
        if (!released.isEmpty() && !wasDryRun) {
            changes.add(new TaintChange(
                    "GroupReleased", "releasing the nodes of " + TaintConditions.names(evaluation, released)));
        }
        if (!added.isEmpty() && taint != null) {
            changes.add(new TaintChange(
                    dryRun ? "GroupWouldBeHeld" : "GroupHeld",
                    "%s the nodes of %s with %s"
                            .formatted(
                                    dryRun ? "dry run: would taint" : "tainting",
                                    TaintConditions.names(evaluation, added),
                                    TaintConditions.textOf(taint))));
        }
        return changes;
    }
}
