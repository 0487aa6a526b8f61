package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.GroupBuilder;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerBudgetStatus.UnlistedGroup;
import io.powermon.api.UnlistedGroupBuilder;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.kube.model.Confirmation;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out one group's next state from its last state and its present power. Each threshold has its own {@link
 * DebouncedAlert}, so passing the first does not delay the second. A mean that is past a threshold has lasted already.
 *
 * @param confirmed when the group's figures were worked out. Null if they are not to be used again
 */
record GroupEvaluation(
        Group group,
        DebouncedAlert warning,
        DebouncedAlert over,
        PeakHistory peaks,
        @Nullable Instant confirmed) {
    private static final Duration KEPT_WHILE_EMPTY = Duration.ofHours(1);

    /** Goes on from a status, after a restart or a failover. */
    static GroupEvaluation resumed(Group group, @Nullable Instant confirmed) {
        return resumed(
                group,
                group.recentPeaks() == null ? List.of() : PeakHistory.retainedIn(group.recentPeaks()),
                confirmed);
    }

    private static GroupEvaluation resumed(
            Group group, List<PowerBudgetStatus.Peak> retained, @Nullable Instant confirmed) {
        return new GroupEvaluation(
                group,
                DebouncedAlert.of(group.state().isAlert()),
                DebouncedAlert.of(group.state() == State.Over),
                PeakHistory.resumed(retained, group.peakWatts(), group.peakTime()),
                confirmed);
    }

    static GroupEvaluation resumed(UnlistedGroup kept) {
        return resumed(
                GroupBuilder.builder()
                        .name(kept.name())
                        .state(kept.state())
                        .peakWatts(kept.peakWatts())
                        .peakTime(kept.peakTime())
                        .alertWatts(kept.alertWatts())
                        .build(),
                PeakHistory.retainedIn(kept),
                null);
    }

    GroupEvaluation withoutPeak() {
        return resumed(UnlistedGroupBuilder.builder()
                .name(group.name())
                .state(group.state())
                .alertWatts(alertWatts())
                .build());
    }

    /** What is kept of a group that has no nodes, since its label may come back. A running hold starts again then. */
    Optional<GroupEvaluation> whileEmpty(Instant now) {
        return Optional.ofNullable(confirmed)
                .filter(last -> last.plus(KEPT_WHILE_EMPTY).isAfter(now))
                .map(last -> resumed(group, last));
    }

    /** A group with no past takes its first state without a hold. */
    static GroupEvaluation first(String name, GroupPower power, PowerBudgetSpec spec, Moment now) {
        return resumed(UnlistedGroupBuilder.builder()
                        .name(name)
                        .state(State.Unknown)
                        .build())
                .next(power, Thresholds.of(spec, name), Duration.ZERO, now);
    }

    GroupEvaluation next(GroupPower power, PowerBudgetSpec spec, Moment now) {
        return next(power, Thresholds.of(spec, group.name()), Duration.ofSeconds(spec.holdSeconds()), now);
    }

    private GroupEvaluation next(GroupPower power, Thresholds levels, Duration hold, Moment now) {
        long watts = power.atLeast();
        long mean = power.meanAtLeast();
        long highest = Math.max(watts, mean);
        // An alert ends at once if an edit has put its threshold above the power that it rests on. Nothing else can.
        long alertBasis = Math.max(highest, alertWatts() + overheadChange(power));
        // A partial sum or mean can prove that a group is past a threshold, but never that it is below one.
        BiFunction<DebouncedAlert, State, DebouncedAlert> step =
                (current, alert) -> current.onlyIf(levels.reaches(alert, alertBasis))
                        .raisedIf(levels.reaches(alert, mean))
                        .next(
                                levels.reaches(alert, watts),
                                power.isWhole() && levels.clears(alert, watts),
                                power.hasWholeMean() && levels.clears(alert, mean),
                                hold,
                                now);
        DebouncedAlert nextWarning = step.apply(warning, State.Warning);
        DebouncedAlert nextOver = step.apply(over, State.Over);

        // A hold keeps a group Within through a spike, but never makes it so.
        boolean staysWithin = group.state() == State.Within && Confirmation.holds(confirmed, now.time());
        State withoutAlert = power.isWhole() && (staysWithin || !levels.reaches(State.Warning, watts))
                ? State.Within
                : State.Unknown;
        State state = stateOf(nextOver.raised(), nextWarning.raised(), withoutAlert);
        if (mayKeepLastFigures(power, levels, state, now.time())) {
            return new GroupEvaluation(group, nextWarning, nextOver, peaks, confirmed);
        }

        State pending = stateOf(nextOver.willBeRaised(), nextWarning.willBeRaised(), withoutAlert);
        // Otherwise nobody can tell when the alert ends. A mean that is not yet whole will be so after a long hold.
        boolean meanAllowsEnd = levels.clears(state, mean) && (power.hasWholeMean() || Thresholds.isMeanWindow(hold));
        Optional<Instant> due = Stream.of(nextWarning.pending(), nextOver.pending())
                .filter(since -> since != null && pending != state)
                .map(since -> since.time().plus(hold))
                .max(Comparator.naturalOrder())
                .filter(time -> pending.compareTo(state) < 0 || (time.isAfter(now.time()) && meanAllowsEnd));
        // Reports can all fall between the pulses, and the peak is at least the mean.
        long peakWatts = Math.max(highest, requireNonNullElse(group.peakWatts(), 0L));
        long alertWatts = power.isWhole() && levels.reaches(state, highest) ? highest : alertBasis;
        PeakHistory nextPeaks = peaks.with(highest == 0 && !power.isWhole() ? null : highest, now);
        boolean meanCounts = mean > watts && levels.reaches(State.Warning, mean);
        long headroom = levels.limit() - (meanCounts ? mean : watts);
        PowerSum sum = power.sum();
        var next = GroupBuilder.builder()
                .name(group.name())
                .state(state)
                .watts(power.watts())
                .limitWatts(levels.limit())
                .headroomWatts(power.isWhole() || headroom < 0 ? headroom : null)
                .peakWatts(peakWatts == 0 ? null : peakWatts)
                .peakTime(peakWatts == 0 ? null : nextPeaks.timeOf(peakWatts).orElse(group.peakTime()))
                .nodes(power.nodes())
                .uncertainNodes(sum.uncertain().size())
                .firstUncertainNode(sum.uncertain().stream()
                        .map(NodeState::name)
                        .min(Comparator.naturalOrder())
                        .orElse(null))
                .alertWatts(state.isAlert() ? alertWatts : null)
                .pendingState(due.isPresent() ? pending : null)
                .pendingTime(due.map(Api::timestamp).orElse(null))
                .overheadWatts(power.overheadWatts())
                .assumedWatts(sum.assumedNodes() == 0 ? null : sum.assumedWatts())
                .assumedNodes(sum.assumedNodes())
                .recentPeaks(nextPeaks.status())
                .pdus(power.pdus())
                .meanWatts(power.hasWholeMean() || meanCounts ? mean : null)
                .build();
        return new GroupEvaluation(next, nextWarning, nextOver, nextPeaks, now.time());
    }

    /** PDUs measure their group's overhead, and a group that was not listed has no limit or overhead to compare with. */
    private long overheadChange(GroupPower power) {
        return power.isOneFeed() || group.limitWatts() == 0 || !group.state().isAlert()
                ? 0
                : (long) power.overheadWatts() - group.overheadWatts();
    }

    private static State stateOf(boolean over, boolean warning, State withoutAlert) {
        return over ? State.Over : warning ? State.Warning : withoutAlert;
    }

    /** An older operator's status does not say, and its peak is the most that the alert can rest on. */
    private long alertWatts() {
        return group.state().isAlert()
                ? requireNonNullElse(group.alertWatts(), requireNonNullElse(group.peakWatts(), 0L))
                : 0;
    }

    /** Whether the last figures may stay until every node is heard from: they are recent, and no reading contradicts them. */
    private boolean mayKeepLastFigures(GroupPower power, Thresholds levels, State state, Instant now) {
        long shown = requireNonNullElse(group.watts(), 0L);
        return power.sum().unconfirmed() > 0
                && Confirmation.holds(confirmed, now)
                && group.watts() != null
                && group.pendingState() == null
                && group.limitWatts() == levels.limit()
                && group.overheadWatts() == power.overheadWatts()
                && group.nodes() == power.nodes()
                && group.uncertainNodes()
                        >= power.sum().uncertain().size() - power.sum().unconfirmed()
                && shown >= power.atLeast()
                && (group.state().isAlert()
                        ? state == group.state()
                        : !levels.reaches(State.Warning, Math.max(shown, power.lastReported())));
    }
}
