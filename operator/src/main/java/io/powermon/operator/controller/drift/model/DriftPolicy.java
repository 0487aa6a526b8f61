package io.powermon.operator.controller.drift.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.Drift;
import io.powermon.api.NodePowerSpec.Restarts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The restart decision. It remembers nothing: its limits hold across restarts because they rest on the API's record. */
public final class DriftPolicy {
    static final Duration HOLD = Duration.ofSeconds(10);
    static final Duration CAP_WINDOW = Duration.ofMinutes(1);
    static final int FUTILE_RESTARTS = 3;

    /** A restart was futile if the agent leaks again within this time. */
    static final Duration STREAK_WINDOW = Duration.ofHours(6);

    private DriftPolicy() {}

    /** How many nodes may have their agent restarted in one window: a tenth of the fleet, from 1 to 10. */
    static int cap(int fleetSize) {
        return Math.max(1, Math.min(10, fleetSize / 10));
    }

    /** {@code lastRestarts} has the time of each node's latest restart. */
    public static List<RestartDecision> decide(
            List<LeakingAgent> suspects, List<Instant> lastRestarts, int fleetSize, Instant now) {
        long room = cap(fleetSize)
                - lastRestarts.stream()
                        .filter(time -> isWithin(time, CAP_WINDOW, now))
                        .count();
        List<RestartDecision> verdicts = new ArrayList<>();
        // Nodes that have waited longest go first, so that a few repeat offenders cannot take every turn.
        for (LeakingAgent suspect : suspects.stream()
                .sorted(comparing(LeakingAgent::seenFor).reversed().thenComparing(LeakingAgent::node))
                .toList()) {
            RestartDecision verdict = decide(suspect, room > 0, now);
            if (verdict.action() == RestartDecision.Action.Restarting && verdict.toRecord() != null) {
                room--;
            }
            verdicts.add(verdict);
        }
        return verdicts;
    }

    private static RestartDecision decide(LeakingAgent suspect, boolean fleetHasRoom, Instant now) {
        Restarts history = requireNonNullElse(suspect.history(), new Restarts(0, 0, null, null, null));
        Optional<Instant> last = Api.instant(history.lastTime());
        if (suspect.podUid().equals(history.abandonedPodUid())) {
            return new RestartDecision(suspect, RestartDecision.Action.GaveUp, null);
        }
        if (suspect.seenFor().compareTo(HOLD) < 0) {
            return new RestartDecision(suspect, RestartDecision.Action.Confirming, null);
        }
        if (suspect.limits().action() == Drift.Action.Warn) {
            return new RestartDecision(suspect, RestartDecision.Action.WarnOnly, null);
        }
        boolean coolingDown = last.filter(time ->
                        isWithin(time, Duration.ofSeconds(suspect.limits().coolDownSeconds()), now))
                .isPresent();
        boolean recorded = suspect.podUid().equals(history.lastPodUid());
        if (recorded && last.filter(time -> isWithin(time, CAP_WINDOW, now)).isPresent()) {
            return new RestartDecision(suspect, RestartDecision.Action.Restarting, null); // its eviction is still owed
        }
        // Replacing an abandoned pod is how an admin asks for another round.
        boolean inStreak = history.abandonedPodUid() == null
                && last.filter(time -> isWithin(time, STREAK_WINDOW, now)).isPresent();
        int streak = inStreak ? history.streak() : 0;
        if (!recorded && streak >= FUTILE_RESTARTS) {
            return new RestartDecision(
                    suspect,
                    RestartDecision.Action.GaveUp,
                    new Restarts(history.count(), streak, history.lastTime(), history.lastPodUid(), suspect.podUid()));
        }
        if (coolingDown) {
            return new RestartDecision(suspect, RestartDecision.Action.CoolingDown, null);
        }
        if (!fleetHasRoom) {
            return new RestartDecision(suspect, RestartDecision.Action.FleetCapReached, null);
        }
        // An eviction that was refused for a whole window takes a new turn, but is still the same restart.
        int more = recorded ? 0 : 1;
        return new RestartDecision(
                suspect,
                RestartDecision.Action.Restarting,
                new Restarts(history.count() + more, streak + more, Api.timestamp(now), suspect.podUid(), null));
    }

    /** Timestamps are cut to whole seconds, so one more is allowed for. One far ahead is from a wrong clock. */
    private static boolean isWithin(Instant time, Duration window, Instant now) {
        return Duration.between(time, now).abs().compareTo(window.plusSeconds(1)) < 0;
    }
}
