package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses the nodes that may report a large change at once.
 *
 * <p>If all could, a job that starts on a whole fleet would flood the API server. So there are only so many permits.
 * Each group of a budget gets one, for a sentinel, and the groups nearest their limits get one for every member. A rise
 * at a sentinel is taken to mean a rise of its whole group, which then moves to the front.
 */
public final class PriorityReporters {
    /** Samples are 5 s apart by default, so this many nodes add at most one budget's worth of writes, briefly. */
    private static final int PERMITS_PER_WRITE_A_SECOND = 5;

    /** Up to this fleet interval, every node's news is as quick as an express one's. */
    private static final int QUICK_FLEET_SECONDS = 5;

    private static final double NEAR_SHARE = 0.7;

    /** Changing a group's permits costs a write for each member, so a rival must be clearly nearer its limit. */
    private static final double INCUMBENT_SHARE = 0.05;

    private static final double RISE = 1.1;
    private static final long RISE_NANOS = Duration.ofSeconds(30).toNanos();

    private final int permits;
    private Map<String, Sentinel> sentinels = Map.of();

    private record Sentinel(int watts, int riseWatts, long roseNanos) {}

    private record Candidate(List<NodeState> members, NodeState sentinel, double share) {}

    public PriorityReporters(int writesPerSecond) {
        permits = writesPerSecond * PERMITS_PER_WRITE_A_SECOND;
    }

    /** The names of the nodes, most pressing first. */
    public Set<String> choose(Collection<BudgetEvaluation> budgets, int fleetIntervalSeconds, long nowNanos) {
        if (fleetIntervalSeconds <= QUICK_FLEET_SECONDS) {
            return Set.of();
        }
        List<Candidate> candidates = candidates(budgets, nowNanos);
        List<String> sentinelNames = candidates.stream()
                .map(candidate -> candidate.sentinel.name())
                .distinct()
                .sorted()
                .limit(permits * 3L / 5)
                .toList();
        Set<String> chosen = new LinkedHashSet<>();
        for (Candidate candidate : candidates) {
            if (candidate.share >= NEAR_SHARE
                    && chosen.size() + candidate.members.size() + sentinelNames.size() <= permits) {
                candidate.members.forEach(member -> chosen.add(member.name()));
            }
        }
        chosen.addAll(sentinelNames);
        return chosen;
    }

    private List<Candidate> candidates(Collection<BudgetEvaluation> budgets, long nowNanos) {
        Map<String, Sentinel> seen = new HashMap<>();
        List<Candidate> candidates = new ArrayList<>();
        for (BudgetEvaluation budget : budgets) {
            for (PowerBudgetStatus.Group group : budget.groups()) {
                List<NodeState> members = requireNonNull(budget.members().get(group.name()));
                NodeState sentinel = members.stream()
                        .filter(member ->
                                member.standing().hasReading() || member.standing() == ReadingState.UNCONFIRMED)
                        .findFirst()
                        .orElse(null);
                if (sentinel == null) {
                    continue;
                }
                int rise = seen.computeIfAbsent(sentinel.name(), name -> observe(sentinel, nowNanos)).riseWatts;
                double projected = requireNonNullElse(group.watts(), 0L) + (double) rise * (members.size() - 1);
                boolean incumbent =
                        members.stream().allMatch(member -> member.spec().express() || member.monitor() == null);
                // A group that is already Over has nothing more to announce.
                double share = group.state() == PowerBudgetStatus.State.Over
                        ? 0
                        : projected / group.limitWatts() + (incumbent ? INCUMBENT_SHARE : 0);
                candidates.add(new Candidate(members, sentinel, share));
            }
        }
        sentinels = seen;
        candidates.sort(
                comparingDouble(Candidate::share).reversed().thenComparing(candidate -> candidate.sentinel.name()));
        return candidates;
    }

    private Sentinel observe(NodeState sentinel, long nowNanos) {
        Sentinel last = sentinels.get(sentinel.name());
        int watts = sentinel.watts();
        if (last == null) {
            return new Sentinel(watts, 0, nowNanos);
        }
        if (last.watts > 0 && watts >= last.watts * RISE) {
            return new Sentinel(watts, watts - last.watts, nowNanos);
        }
        return new Sentinel(watts, nowNanos - last.roseNanos < RISE_NANOS ? last.riseWatts : 0, last.roseNanos);
    }
}
