package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerBudgetStatus.UnlistedGroup;
import io.powermon.operator.controller.node.model.NodeSelection;
import io.powermon.operator.kube.model.Conditions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds a PowerBudget's status from its {@link BudgetEvaluation}. */
public final class BudgetStatusBuilder {
    static final String OVERRIDES_MATCH = "OverridesMatch";

    private static final String READY = "Ready";
    private static final String WITHIN_BUDGET = "WithinBudget";

    private BudgetStatusBuilder() {}

    public static PowerBudgetStatus status(PowerBudget budget, BudgetEvaluation evaluation, Instant now) {
        PowerBudgetSpec spec = budget.getSpec();
        if (spec == null) {
            return withoutReadings(
                            budget,
                            budget.getMetadata().getGeneration(),
                            "UnreadableSpec",
                            budget.unreadableSpec().orElse("it has no spec"),
                            now)
                    .withUpdateTime(Api.timestamp(now));
        }
        Conditions conditions = conditionsOf(budget, now);
        Optional<String> unmatched = BudgetMessages.unmatchedOverrides(evaluation);
        List<Group> groups = evaluation.groups();
        if (groups.isEmpty()) {
            String message = evaluation.unlabelledNodes() > 0
                    ? "no selected node has the label " + spec.perLabel()
                    : NodeSelection.fieldsOf(spec.nodeSelector(), spec.selector()) + " matches no node";
            conditions.set(READY, false, "NoNodes", message);
            conditions.setUnknown(WITHIN_BUDGET, "NoNodes", message);
        } else {
            addReady(conditions, evaluation);
            addWithinBudget(
                    conditions,
                    evaluation,
                    BudgetMessages.summary(evaluation)
                            + unmatched.map(problem -> "; " + problem).orElse(""));
        }
        if (!spec.overrides().isEmpty()) {
            conditions.set(
                    OVERRIDES_MATCH,
                    unmatched.isEmpty(),
                    unmatched.isEmpty() ? "AllMatch" : "UnmatchedOverride",
                    unmatched.orElse("every override names a group"));
        }
        Optional<Group> worst = groups.stream().findFirst();
        return new PowerBudgetStatus(
                budget.getMetadata().getGeneration(),
                worst.map(Group::state).orElse(State.Unknown),
                worst.map(Group::watts).orElse(null),
                worst.map(Group::limitWatts).orElse(spec.limitWatts()),
                worst.map(Group::headroomWatts).orElse(null),
                worst.filter(group -> spec.perLabel() != null).map(Group::name).orElse(null),
                groups.stream().limit(PowerBudgetStatus.LISTED_GROUPS).toList(),
                groups.size(),
                evaluation.unlabelledNodes(),
                conditions.build(),
                Api.timestamp(evaluation.confirmed()),
                groups.stream()
                        .skip(PowerBudgetStatus.LISTED_GROUPS)
                        .limit(PowerBudgetStatus.MAX_UNLISTED_GROUPS)
                        .map(UnlistedGroup::of)
                        .toList(),
                BudgetEvaluation.selectionOf(spec));
    }

    /** Its limits and states are those of the last spec that was evaluated, so it keeps that generation. */
    public static PowerBudgetStatus unconfirmed(PowerBudget budget, String cause, Instant now) {
        return withoutReadings(
                budget,
                budget.getStatus() == null ? 0 : budget.getStatus().observedGeneration(),
                "Unconfirmed",
                cause,
                now);
    }

    /** The budget's last status with its readings taken out. Alerts and peaks stay, and nothing is Within. */
    private static PowerBudgetStatus withoutReadings(
            PowerBudget budget, long generation, String reason, String message, Instant now) {
        PowerBudgetStatus last = requireNonNullElse(
                budget.getStatus(), new PowerBudgetStatus(0, null, null, null, null, null, List.of(), 0, 0, List.of()));
        State state = alertOrUnknown(last.state());
        Conditions conditions = conditionsOf(budget, now);
        conditions.set(READY, false, reason, message);
        if (state.isAlert()) {
            conditions.set(WITHIN_BUDGET, false, state.name(), message);
        } else {
            conditions.setUnknown(WITHIN_BUDGET, reason, message);
        }
        conditions.keep(OVERRIDES_MATCH);
        return new PowerBudgetStatus(
                generation,
                state,
                null,
                last.limitWatts(),
                null,
                last.worstGroup(),
                last.groups().stream().map(BudgetStatusBuilder::withoutReadings).toList(),
                last.groupCount(),
                last.unlabelledNodes(),
                conditions.build(),
                last.updateTime(),
                last.unlistedGroups().stream()
                        .map(group -> new UnlistedGroup(
                                group.name(),
                                alertOrUnknown(group.state()),
                                group.peakWatts(),
                                group.peakTime(),
                                group.alertWatts()))
                        .toList(),
                last.selection());
    }

    private static Group withoutReadings(Group group) {
        return new Group(
                group.name(),
                alertOrUnknown(group.state()),
                null,
                group.limitWatts(),
                null,
                group.peakWatts(),
                group.peakTime(),
                group.nodes(),
                group.nodes(),
                null,
                group.alertWatts(),
                null,
                null);
    }

    private static State alertOrUnknown(@Nullable State last) {
        return last != null && last.isAlert() ? last : State.Unknown;
    }

    private static Conditions conditionsOf(PowerBudget budget, Instant now) {
        return new Conditions(
                budget.getStatus() == null ? List.of() : budget.getStatus().conditions(),
                budget.getMetadata().getGeneration(),
                now);
    }

    private static void addReady(Conditions conditions, BudgetEvaluation evaluation) {
        Optional<Group> uncertain = evaluation.groups().stream()
                .filter(group -> group.uncertainNodes() > 0)
                .findFirst();
        if (!evaluation.groups().stream().allMatch(evaluation::isConfirmed)) {
            conditions.setUnknown(
                    READY,
                    "Confirming",
                    "the operator has just started or reconnected, and has yet to hear from every node");
        } else if (uncertain.isPresent()) {
            conditions.set(READY, false, "MissingReadings", BudgetMessages.describe(uncertain.get(), evaluation));
        } else {
            conditions.set(READY, true, "AllMeasured", "every node has a fresh whole-node reading");
        }
    }

    private static void addWithinBudget(Conditions conditions, BudgetEvaluation evaluation, String message) {
        Group worst = evaluation.groups().get(0);
        if (worst.state() == State.Unknown) {
            conditions.setUnknown(
                    WITHIN_BUDGET, worst.uncertainNodes() > 0 ? "MissingReadings" : "AlertPending", message);
        } else {
            conditions.set(
                    WITHIN_BUDGET, worst.state() == State.Within, worst.state().name(), message);
        }
    }
}
