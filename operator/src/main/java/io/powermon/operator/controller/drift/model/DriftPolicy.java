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

/**
 * Decides which faulty agents to restart now. It keeps no state: its limits rest on the restarts recorded in the
 * NodePowers, so they hold across a restart of the operator.
 */
public final class DriftPolicy {
    static final Duration HOLD = Duration.ofSeconds(10);
    static final Duration CAP_WINDOW = Duration.ofMinutes(1);
    static final int FUTILE_RESTARTS = 3;

    /** A restart was futile if a fault comes back within this time. */
    static final Duration STREAK_WINDOW = Duration.ofHours(6);

    private DriftPolicy() {}

    /** How many nodes may have their agent restarted in one window: a tenth of the fleet, from 1 to 10. */
    static int cap(int fleetSize) {
        return Math.max(1, Math.min(10, fleetSize / 10));
    }

    /** {@code lastRestarts} has the time of each node's latest restart. */
    public static List<RestartDecision> decide(
            List<FaultyAgent> faulty, List<Instant> lastRestarts, int fleetSize, Instant now) {
        long room = cap(fleetSize)
                - lastRestarts.stream()
                        .filter(time -> isWithin(time, CAP_WINDOW, now))
                        .count();
        List<RestartDecision> decisions = new ArrayList<>();
        // Nodes that have waited longest go first, so that a few nodes that fail often cannot take every turn.
        for (FaultyAgent agent : faulty.stream()
                .sorted(comparing(FaultyAgent::seenFor).reversed().thenComparing(FaultyAgent::node))
                .toList()) {
            RestartDecision decision = decide(agent, room > 0, now);
            if (decision.action() == RestartAction.Restarting && decision.toRecord() != null) {
                room--;
            }
            decisions.add(decision);
        }
        return decisions;
    }

    private static RestartDecision decide(FaultyAgent agent, boolean fleetHasRoom, Instant now) {
        Restarts history = requireNonNullElse(agent.history(), new Restarts(0, 0, null, null, null));
        Optional<Instant> last = Api.instant(history.lastTime());
        if (agent.podUid().equals(history.abandonedPodUid())) {
            return new RestartDecision(agent, RestartAction.GaveUp, null);
        }
        if (agent.seenFor().compareTo(HOLD) < 0) {
            return new RestartDecision(agent, RestartAction.Confirming, null);
        }
        if (agent.limits().action() == Drift.Action.Warn) {
            return new RestartDecision(agent, RestartAction.WarnOnly, null);
        }
        boolean coolingDown = last.filter(
                        time -> isWithin(time, Duration.ofSeconds(agent.limits().coolDownSeconds()), now))
                .isPresent();
        boolean recorded = agent.podUid().equals(history.lastPodUid());
        if (recorded && last.filter(time -> isWithin(time, CAP_WINDOW, now)).isPresent()) {
            return new RestartDecision(agent, RestartAction.Restarting, null); // its eviction has yet to succeed
        }
        // Replacing an abandoned pod is how an admin asks for another round.
        boolean inStreak = history.abandonedPodUid() == null
                && last.filter(time -> isWithin(time, STREAK_WINDOW, now)).isPresent();
        int streak = inStreak ? history.streak() : 0;
        if (!recorded && streak >= FUTILE_RESTARTS) {
            return new RestartDecision(
                    agent,
                    RestartAction.GaveUp,
                    new Restarts(history.count(), streak, history.lastTime(), history.lastPodUid(), agent.podUid()));
        }
        if (coolingDown) {
            return new RestartDecision(agent, RestartAction.CoolingDown, null);
        }
        if (!fleetHasRoom) {
            return new RestartDecision(agent, RestartAction.FleetCapReached, null);
        }
        // An eviction that was refused for a whole window takes a new turn, but is still the same restart.
        int more = recorded ? 0 : 1;
        return new RestartDecision(
                agent,
                RestartAction.Restarting,
                new Restarts(history.count() + more, streak + more, Api.timestamp(now), agent.podUid(), null));
    }

    /** Timestamps are cut to whole seconds, so one more is allowed for. One far ahead is from a wrong clock. */
    private static boolean isWithin(Instant time, Duration window, Instant now) {
        return Duration.between(time, now).abs().compareTo(window.plusSeconds(1)) < 0;
    }
}
