package io.powermon.operator.budgetstatus;

import static java.util.stream.Collectors.toMap;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.budget.BudgetOutcome;
import io.powermon.operator.conditions.Conditions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A budget's outcome as its status. */
final class BudgetFold {
    private static final String READY = "Ready";
    private static final String WITHIN_BUDGET = "WithinBudget";

    private BudgetFold() {}

    static PowerBudgetStatus status(PowerBudget budget, BudgetOutcome outcome, Instant now) {
        long generation = budget.getMetadata().getGeneration();
        var conditions = new Conditions(
                budget.getStatus() == null ? List.of() : budget.getStatus().conditions(), generation, now);
        PowerBudgetSpec spec = budget.getSpec();
        if (outcome.groups().isEmpty()) {
            String reason = spec == null ? "UnreadableSpec" : "NoNodes";
            String message = spec == null
                    ? budget.unreadableSpec().orElse("it has no spec")
                    : outcome.unlabelledNodes() > 0
                            ? "no selected node has the label " + spec.perLabel()
                            : "spec.nodeSelector matches no node";
            conditions.set(READY, false, reason, message);
            conditions.setUnknown(WITHIN_BUDGET, reason, message);
            return new PowerBudgetStatus(
                    generation,
                    State.Unknown,
                    null,
                    spec == null ? null : spec.limitWatts(),
                    null,
                    null,
                    List.of(),
                    0,
                    outcome.unlabelledNodes(),
                    conditions.build());
        }

        Group worst = outcome.groups().get(0);
        addReady(conditions, outcome, spec);
        String message = describe(worst, spec)
                + (outcome.unlabelledNodes() > 0
                        ? "; %d selected nodes lack the label %s".formatted(outcome.unlabelledNodes(), spec.perLabel())
                        : "");
        if (worst.state() == State.Unknown) {
            conditions.setUnknown(WITHIN_BUDGET, "MissingReadings", message);
        } else {
            conditions.set(
                    WITHIN_BUDGET, worst.state() == State.Within, worst.state().name(), message);
        }
        return new PowerBudgetStatus(
                generation,
                worst.state(),
                worst.watts(),
                worst.limitWatts(),
                worst.headroomWatts(),
                spec.perLabel() == null ? null : worst.name(),
                outcome.groups().stream().limit(PowerBudgetStatus.LISTED_GROUPS).toList(),
                outcome.groups().size(),
                outcome.unlabelledNodes(),
                conditions.build());
    }

    static String describe(Group group, PowerBudgetSpec spec) {
        String subject = spec.perLabel() == null ? "" : spec.perLabel() + "=" + group.name() + ": ";
        if (group.uncertainNodes() == 0) {
            return "%s%d W of %d W".formatted(subject, group.watts(), group.limitWatts());
        }
        return "%s%s of %d W; %d of %d nodes lack a sound whole-node reading, first %s"
                .formatted(
                        subject,
                        group.watts() == null ? "an unknown part" : "at least " + group.watts() + " W",
                        group.limitWatts(),
                        group.uncertainNodes(),
                        group.nodes(),
                        group.firstUncertainNode());
    }

    private static void addReady(Conditions conditions, BudgetOutcome outcome, PowerBudgetSpec spec) {
        Optional<Group> uncertain = outcome.groups().stream()
                .filter(group -> group.uncertainNodes() > 0)
                .findFirst();
        if (!outcome.groups().stream().allMatch(outcome::isSettled)) {
            conditions.setUnknown(
                    READY,
                    "Confirming",
                    "the operator has just started or reconnected; a group stays as it was until every member has reported");
        } else if (uncertain.isPresent()) {
            conditions.set(READY, false, "MissingReadings", describe(uncertain.get(), spec));
        } else {
            conditions.set(READY, true, "AllMeasured", "every member has a fresh whole-node reading");
        }
    }

    static Map<String, State> statesOf(List<Group> groups) {
        return groups.stream().collect(toMap(Group::name, Group::state, (first, repeat) -> first));
    }

    /**
     * The groups whose state is news, listed or not. One that begins as Within is not.
     *
     * @param known the states last written, or null if only the status tells, which may list just some
     */
    static List<Group> changed(
            @Nullable Map<String, State> known, @Nullable PowerBudgetStatus status, List<Group> groups) {
        Map<String, State> before = known != null ? known : statesOf(status == null ? List.of() : status.groups());
        boolean partial = known == null
                && status != null
                && status.groupCount() > status.groups().size();
        return groups.stream()
                .filter(group ->
                        group.state() != before.getOrDefault(group.name(), partial ? group.state() : State.Within))
                .toList();
    }
}
