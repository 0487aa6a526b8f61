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
 * Chooses the nodes that may report a large change at once. Their NodePowers get {@code spec.express}.
 *
 * <p>If all could, a job that starts on a whole fleet would flood the API server, so there is a limited number of
 * slots. Each group of a budget gets one, for a sample node, and the groups nearest their limits get one for every
 * node. A rise at a sample node is taken as a rise of its whole group, which then moves to the front.
 */
public final class PriorityReporters {
    /** Samples are 5 s apart by default, so this many nodes add at most one budget's worth of writes, briefly. */
    private static final int SLOTS_PER_WRITE_A_SECOND = 5;

    /** Up to this fleet interval, every node reports a change as quickly as a priority reporter. */
    private static final int QUICK_FLEET_SECONDS = 5;

    private static final double NEAR_SHARE = 0.7;

    /** Moving slots costs a write for each node, so another group must be clearly nearer its limit to take them. */
    private static final double HEAD_START_SHARE = 0.05;

    private static final double RISE = 1.1;
    private static final long RISE_NANOS = Duration.ofSeconds(30).toNanos();

    private final int slots;
    private Map<String, SampledPower> samples = Map.of();

    private record SampledPower(int watts, int riseWatts, long roseNanos) {}

    private record RankedGroup(List<NodeState> nodes, NodeState sampleNode, double share) {}

    public PriorityReporters(int writesPerSecond) {
        slots = writesPerSecond * SLOTS_PER_WRITE_A_SECOND;
    }

    /** The names of the nodes, most pressing first. */
    public Set<String> choose(Collection<BudgetEvaluation> budgets, int fleetIntervalSeconds, long nowNanos) {
        if (fleetIntervalSeconds <= QUICK_FLEET_SECONDS) {
            return Set.of();
        }
        List<RankedGroup> ranked = rank(budgets, nowNanos);
        List<String> sampleNames = ranked.stream()
                .map(group -> group.sampleNode.name())
                .distinct()
                .sorted()
                .limit(slots * 3L / 5)
                .toList();
        Set<String> chosen = new LinkedHashSet<>();
        for (RankedGroup group : ranked) {
            if (group.share >= NEAR_SHARE && chosen.size() + group.nodes.size() + sampleNames.size() <= slots) {
                group.nodes.forEach(node -> chosen.add(node.name()));
            }
        }
        chosen.addAll(sampleNames);
        return chosen;
    }

    private List<RankedGroup> rank(Collection<BudgetEvaluation> budgets, long nowNanos) {
        Map<String, SampledPower> seen = new HashMap<>();
        List<RankedGroup> ranked = new ArrayList<>();
        for (BudgetEvaluation budget : budgets) {
            for (PowerBudgetStatus.Group group : budget.groups()) {
                List<NodeState> nodes = requireNonNull(budget.nodesByGroup().get(group.name()));
                NodeState sampleNode = nodes.stream()
                        .filter(node ->
                                node.readingState().hasReading() || node.readingState() == ReadingState.UNCONFIRMED)
                        .findFirst()
                        .orElse(null);
                if (sampleNode == null) {
                    continue;
                }
                int rise = seen.computeIfAbsent(sampleNode.name(), name -> observe(sampleNode, nowNanos)).riseWatts;
                double projected = requireNonNullElse(group.watts(), 0L) + (double) rise * (nodes.size() - 1);
                boolean hasSlots = nodes.stream().allMatch(node -> node.spec().express() || node.monitor() == null);
                // A group that is already Over has nothing more to announce.
                double share = group.state() == PowerBudgetStatus.State.Over
                        ? 0
                        : projected / group.limitWatts() + (hasSlots ? HEAD_START_SHARE : 0);
                ranked.add(new RankedGroup(nodes, sampleNode, share));
            }
        }
        samples = seen;
        ranked.sort(comparingDouble(RankedGroup::share).reversed().thenComparing(group -> group.sampleNode.name()));
        return ranked;
    }

    private SampledPower observe(NodeState sampleNode, long nowNanos) {
        SampledPower last = samples.get(sampleNode.name());
        int watts = sampleNode.watts();
        if (last == null) {
            return new SampledPower(watts, 0, nowNanos);
        }
        if (last.watts > 0 && watts >= last.watts * RISE) {
            return new SampledPower(watts, watts - last.watts, nowNanos);
        }
        return new SampledPower(watts, nowNanos - last.roseNanos < RISE_NANOS ? last.riseWatts : 0, last.roseNanos);
    }
}
