package io.powermon.operator.budgetstatus;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.budget.BudgetOutcome;
import io.powermon.operator.conditions.Conditions;
import java.time.Instant;
import java.util.List;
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
        outcome.groups().stream()
                .filter(group -> group.uncertainNodes() > 0)
                .findFirst()
                .ifPresentOrElse(
                        group -> conditions.set(READY, false, "MissingReadings", describe(group, spec)),
                        () -> conditions.set(
                                READY, true, "AllMeasured", "every member has a fresh whole-node reading"));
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

    /** The listed groups whose state is news. A group that begins as Within is not. */
    static List<Group> changed(@Nullable PowerBudgetStatus before, PowerBudgetStatus after) {
        List<Group> known = before == null ? List.of() : before.groups();
        return after.groups().stream()
                .filter(group -> group.state()
                        != known.stream()
                                .filter(old -> group.name().equals(old.name()))
                                .findFirst()
                                .map(Group::state)
                                .orElse(State.Within))
                .toList();
    }
}
