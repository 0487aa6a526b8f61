package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.powermon.api.Api;
import io.powermon.api.Condition;
import io.powermon.api.Conditions;
import io.powermon.api.GroupBuilder;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerBudgetStatus.UnlistedGroup;
import io.powermon.api.PowerBudgetStatusBuilder;
import io.powermon.operator.controller.node.model.NodeSelection;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a PowerBudget's status from its {@link BudgetEvaluation}. */
public final class BudgetStatusBuilder {
    public static final String MISSING_READINGS = "MissingReadings";

    static final String OVERRIDES_MATCH = "OverridesMatch";

    private static final String PDUS_REPORTING = "PdusReporting";
    private static final String READY = "Ready";
    private static final String WITHIN_BUDGET = "WithinBudget";

    private static final String ASSUMED_WATTS_VALID = "AssumedWattsValid";

    // The unlisted groups' peaks get the room that their other fields leave, so that the status stays within etcd's
    // limit.
    private static final int UNLISTED_BYTES = 1_100_000;
    private static final int BYTES_OF_GROUP = 100;
    private static final int BYTES_OF_ALERT = 60;
    private static final int BYTES_OF_PEAK = 48;
    private static final int MOST_UNLISTED_PEAKS = 10_500;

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
        Optional<String> badAssumption = BudgetMessages.badAssumptions(evaluation);
        Optional<String> unmatchedPdu = BudgetMessages.unmatchedPdus(evaluation);
        List<Group> groups = evaluation.groups();
        if (groups.isEmpty()) {
            String message = evaluation.unlabelledNodes() > 0
                    ? "no selected node has the label " + spec.perLabel() + "; label them, or correct spec.perLabel"
                    : NodeSelection.fieldsOf(spec.nodeSelector(), spec.selector()) + " matches no node; correct it";
            conditions.set(READY, false, "NoNodes", message);
            conditions.setUnknown(WITHIN_BUDGET, "NoNodes", message);
        } else {
            addReady(conditions, evaluation);
            addWithinBudget(
                    conditions,
                    evaluation,
                    Stream.of(Optional.of(BudgetMessages.summary(evaluation)), unmatched, badAssumption, unmatchedPdu)
                            .flatMap(Optional::stream)
                            .collect(joining("; ")));
        }
        if (!spec.overrides().isEmpty()) {
            conditions.set(
                    OVERRIDES_MATCH,
                    unmatched.isEmpty(),
                    unmatched.isEmpty() ? "AllMatch" : "UnmatchedOverride",
                    unmatched.orElse("every override names a group"));
        }
        if (evaluation.nodes().anyMatch(node -> node.assumedWatts().isPresent())) {
            conditions.set(
                    ASSUMED_WATTS_VALID,
                    badAssumption.isEmpty(),
                    badAssumption.isEmpty() ? "AllValid" : "InvalidAssumedWatts",
                    badAssumption.orElse("every " + Api.ASSUMED_WATTS_ANNOTATION + " annotation is a number of watts"));
        }
        if (!evaluation.pdusByGroup().isEmpty()) {
            addPdusReporting(conditions, evaluation, unmatchedPdu);
        }
        TaintConditions.add(conditions, evaluation);
        Optional<Group> worst = groups.stream().findFirst();
        return PowerBudgetStatusBuilder.builder()
                .observedGeneration(budget.getMetadata().getGeneration())
                .state(worst.map(Group::state).orElse(State.Unknown))
                .watts(worst.map(Group::watts).orElse(null))
                .limitWatts(worst.map(Group::limitWatts).orElse(spec.limitWatts()))
                .headroomWatts(worst.map(Group::headroomWatts).orElse(null))
                .worstGroup(worst.filter(group -> spec.perLabel() != null)
                        .map(Group::name)
                        .orElse(null))
                .groups(groups.stream().limit(PowerBudgetStatus.LISTED_GROUPS).toList())
                .groupCount(groups.size())
                .unlabelledNodes(evaluation.unlabelledNodes())
                .conditions(conditions.build())
                .updateTime(Api.timestamp(evaluation.confirmed()))
                .unlistedGroups(unlisted(groups))
                .selection(BudgetEvaluation.selectionOf(spec))
                .assumedWatts(worst.map(Group::assumedWatts).orElse(null))
                .pduDoubts(evaluation.pduDoubts().stream()
                        .limit(PowerBudgetStatus.MAX_PDU_DOUBTS)
                        .toList())
                .incidents(Incidents.forStatus(evaluation.incidents()))
                .build();
    }

    private static List<UnlistedGroup> unlisted(List<Group> all) {
        List<Group> groups = all.stream()
                .skip(PowerBudgetStatus.LISTED_GROUPS)
                .limit(PowerBudgetStatus.MAX_UNLISTED_GROUPS)
                .toList();
        int room = UNLISTED_BYTES
                - groups.stream()
                        .mapToInt(group -> BYTES_OF_GROUP
                                + group.name().length()
                                + (group.state().isAlert() ? BYTES_OF_ALERT : 0))
                        .sum();
        int peaksOfEach = Math.min(MOST_UNLISTED_PEAKS, Math.max(0, room) / BYTES_OF_PEAK) / Math.max(1, groups.size());
        return groups.stream()
                .map(group -> UnlistedGroup.of(
                        group,
                        group.recentPeaks() == null ? List.of() : PeakHistory.atMost(peaksOfEach, group.recentPeaks())))
                .toList();
    }

    /** The conditions that say why the budget is not judged as its spec asks. A group over its limit is no fault. */
    public static List<Condition> faultsIn(PowerBudgetStatus status) {
        return status.conditions().stream()
                .filter(condition ->
                        condition.type().equals(READY) ? !condition.status().equals("True") : isBadInput(condition))
                .toList();
    }

    private static boolean isBadInput(Condition condition) {
        return Set.of(OVERRIDES_MATCH, ASSUMED_WATTS_VALID, PDUS_REPORTING).contains(condition.type())
                && condition.status().equals("False");
    }

    /** The messages of the conditions that say more than the groups' rows do. */
    public static List<String> notesIn(PowerBudgetStatus status) {
        return status.conditions().stream()
                .filter(condition -> switch (condition.type()) {
                    case TaintConditions.TAINT_LIMITED -> condition.status().equals("True");
                    case TaintConditions.TAINTED -> !condition.reason().equals(TaintConditions.NOTHING_HELD);
                    default -> isBadInput(condition);
                })
                .map(Condition::message)
                .toList();
    }

    /** Its limits and states are those of the last spec that was evaluated, so it keeps that generation. */
    public static PowerBudgetStatus unconfirmed(PowerBudget budget, String reason, String cause, Instant now) {
        return withoutReadings(
                budget, budget.getStatus() == null ? 0 : budget.getStatus().observedGeneration(), reason, cause, now);
    }

    /** Whether a PDU counted in it when its status was written. */
    public static boolean hasHadPdus(PowerBudget budget) {
        return budget.getStatus() != null
                && budget.getStatus().conditions().stream()
                        .anyMatch(condition -> condition.type().equals(PDUS_REPORTING));
    }

    /** The budget's last status with its readings taken out. Alerts and peaks stay, and nothing is Within. */
    private static PowerBudgetStatus withoutReadings(
            PowerBudget budget, long generation, String reason, String message, Instant now) {
        PowerBudgetStatus last = requireNonNullElse(
                budget.getStatus(), PowerBudgetStatusBuilder.builder().build());
        State state = alertOrUnknown(last.state());
        Conditions conditions = conditionsOf(budget, now);
        conditions.set(READY, false, reason, message);
        if (state.isAlert()) {
            conditions.set(WITHIN_BUDGET, false, state.name(), message);
        } else {
            conditions.setUnknown(WITHIN_BUDGET, reason, message);
        }
        conditions.keep(OVERRIDES_MATCH);
        if (hasHadPdus(budget)) {
            conditions.setUnknown(PDUS_REPORTING, reason, message);
        }
        return PowerBudgetStatusBuilder.builder()
                .observedGeneration(generation)
                .state(state)
                .limitWatts(last.limitWatts())
                .worstGroup(last.worstGroup())
                .groups(last.groups().stream()
                        .map(BudgetStatusBuilder::withoutReadings)
                        .toList())
                .groupCount(last.groupCount())
                .unlabelledNodes(last.unlabelledNodes())
                .conditions(conditions.build())
                .updateTime(last.updateTime())
                .unlistedGroups(last.unlistedGroups().stream()
                        .map(group -> group.withState(alertOrUnknown(group.state())))
                        .toList())
                .selection(last.selection())
                .pduDoubts(last.pduDoubts())
                .incidents(last.incidents())
                .build();
    }

    private static Group withoutReadings(Group group) {
        return GroupBuilder.builder()
                .name(group.name())
                .state(alertOrUnknown(group.state()))
                .limitWatts(group.limitWatts())
                .peakWatts(group.peakWatts())
                .peakTime(group.peakTime())
                .nodes(group.nodes())
                .uncertainNodes(group.nodes())
                .alertWatts(group.alertWatts())
                .alertTime(group.alertTime())
                .overheadWatts(group.overheadWatts())
                .recentPeaks(group.recentPeaks())
                .build();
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
        Optional<Group> uncertain =
                evaluation.groups().stream().filter(Group::hasOnlyLowerBound).findFirst();
        if (!evaluation.groups().stream().allMatch(evaluation::isConfirmed)) {
            conditions.setUnknown(
                    READY,
                    "Confirming",
                    "the operator has just started or reconnected, and has yet to hear from every node");
        } else if (uncertain.isPresent()) {
            conditions.set(READY, false, MISSING_READINGS, BudgetMessages.describe(uncertain.get(), evaluation));
        } else if (evaluation.groups().stream().anyMatch(group -> group.assumedNodes() > 0)) {
            conditions.set(READY, true, "SomeAssumed", "every node has a fresh whole-node reading, or assumed watts");
        } else if (!evaluation.pdusByGroup().isEmpty()) {
            conditions.set(READY, true, "AllMeasured", "every group has fresh readings from its PDUs or its nodes");
        } else {
            conditions.set(READY, true, "AllMeasured", "every node has a fresh whole-node reading");
        }
    }

    private static void addPdusReporting(
            Conditions conditions, BudgetEvaluation evaluation, Optional<String> unmatched) {
        Optional<String> problem = BudgetMessages.pduProblem(evaluation.pdus().toList());
        if (unmatched.isPresent()) {
            conditions.set(PDUS_REPORTING, false, "UnmatchedPdu", unmatched.get());
        } else if (problem.isPresent()) {
            boolean silent = evaluation.pdus().anyMatch(pdu -> pdu.lastWatts() == null);
            String reason =
                    evaluation.pdus().anyMatch(Pdu::leftOut) ? "UnmatchedPdu" : silent ? "SilentPdu" : "PduBelowNodes";
            conditions.set(PDUS_REPORTING, false, reason, problem.get());
        } else if (evaluation.pdus().allMatch(Pdu::confirmed)) {
            conditions.set(PDUS_REPORTING, true, "AllReporting", "every PDU has a fresh reading");
        } else {
            conditions.setUnknown(PDUS_REPORTING, "Confirming", "the operator has yet to hear from the meter");
        }
    }

    private static void addWithinBudget(Conditions conditions, BudgetEvaluation evaluation, String message) {
        Group worst = evaluation.groups().get(0);
        if (worst.state() == State.Unknown) {
            conditions.setUnknown(
                    WITHIN_BUDGET, worst.hasOnlyLowerBound() ? MISSING_READINGS : "AlertPending", message);
        } else {
            conditions.set(
                    WITHIN_BUDGET, worst.state() == State.Within, worst.state().name(), message);
        }
    }
}
