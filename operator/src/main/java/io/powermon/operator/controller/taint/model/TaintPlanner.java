package io.powermon.operator.controller.taint.model;

import static java.util.Comparator.comparing;

import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetSpec.Effect;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.node.model.BudgetTaint;
import io.powermon.operator.controller.node.model.NodeState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares each node's taint with what the budgets ask for. It remembers only the pace of releases, so a taint that no
 * budget holds is found whatever happened while no operator ran.
 */
public final class TaintPlanner {

    /** Pods start faster than power rises, so a group is released in tenths, with time for each to show. */
    private static final int RELEASE_STEPS = 10;

    private static final long RELEASE_PAUSE_NANOS = Duration.ofSeconds(15).toNanos();

    /** By the taint's value, which stands for one group. */
    private final Map<String, Release> releases = new HashMap<>();

    /** {@code taint} is null to remove it. */
    public record Change(NodeState node, @Nullable BudgetTaint taint) {}

    private static final class Release {
        private final Set<String> released = new HashSet<>();
        private int nodesPerStep;
        private long nextStepNanos;

        Release(long nowNanos) {
            nextStepNanos = nowNanos;
        }

        /** Those that may go by now. */
        Stream<Change> allowed(List<Change> waiting, long nowNanos) {
            nodesPerStep = Math.max(nodesPerStep, (waiting.size() + RELEASE_STEPS - 1) / RELEASE_STEPS);
            if (nowNanos - nextStepNanos >= 0) {
                nextStepNanos = nowNanos + RELEASE_PAUSE_NANOS;
                released.addAll(waiting.stream()
                        .map(change -> change.node.name())
                        .filter(name -> !released.contains(name))
                        .limit(nodesPerStep)
                        .toList());
            }
            return waiting.stream().filter(change -> released.contains(change.node.name()));
        }
    }

    /** {@code budgets} must be all that exist. Returns the changes that may be made now. */
    public List<Change> plan(List<NodeState> nodes, Collection<BudgetEvaluation> budgets, long nowNanos) {
        Map<String, BudgetTaint> wanted = new HashMap<>();
        budgets.stream().sorted(comparing(BudgetEvaluation::name)).forEach(budget -> addWanted(wanted, budget, nodes));
        List<Change> changes = new ArrayList<>();
        Map<String, List<Change>> waitingByValue = new HashMap<>();
        for (NodeState node : nodes) {
            BudgetTaint present = node.taint();
            BudgetTaint next = wanted.get(node.name());
            if (present != null && present.isStrongerThan(next)) {
                waitingByValue
                        .computeIfAbsent(present.value(), value -> new ArrayList<>())
                        .add(new Change(node, next));
            } else if (!Objects.equals(present, next)) {
                changes.add(new Change(node, next));
            }
        }
        releases.keySet().retainAll(waitingByValue.keySet());
        waitingByValue.forEach((value, waiting) -> releases.computeIfAbsent(value, any -> new Release(nowNanos))
                .allowed(waiting, nowNanos)
                .forEach(changes::add));
        return changes;
    }

    private static void addWanted(Map<String, BudgetTaint> wanted, BudgetEvaluation budget, List<NodeState> all) {
        PowerBudgetSpec spec = budget.budget().getSpec();
        if (spec == null) {
            keep(wanted, all, taint -> taint.isOf(budget.name()), Effect.NoSchedule);
            return;
        }
        PowerBudgetSpec.Taint settings = spec.taint();
        if (settings == null || settings.dryRun()) {
            return;
        }
        Set<String> held = Set.copyOf(budget.heldGroups().held());
        for (Group group : budget.groups()) {
            String value = BudgetTaint.valueOf(budget.name(), group.name());
            if (held.contains(group.name())) {
                budget.nodesOf(group).forEach(node -> want(wanted, node, new BudgetTaint(value, settings.effect())));
            } else if (!settings.appliesTo(group.state())
                    && (group.state() == State.Unknown
                            || !budget.isConfirmed(group)
                            || settings.appliesTo(group.pendingState()))) {
                keep(wanted, budget.nodesOf(group), taint -> taint.value().equals(value), settings.effect());
            }
        }
    }

    /** An edit can still weaken the effect, to {@code strongest}. */
    private static void keep(
            Map<String, BudgetTaint> wanted, List<NodeState> nodes, Predicate<BudgetTaint> isOwn, Effect strongest) {
        for (NodeState node : nodes) {
            BudgetTaint present = node.taint();
            if (present != null && isOwn.test(present)) {
                want(
                        wanted,
                        node,
                        new BudgetTaint(present.value(), Collections.min(List.of(present.effect(), strongest))));
            }
        }
    }

    /** Of several budgets, the stronger effect wins, and then the taint that is there. */
    private static void want(Map<String, BudgetTaint> wanted, NodeState node, BudgetTaint taint) {
        wanted.merge(
                node.name(),
                taint,
                (first, second) ->
                        second.isStrongerThan(first) || (!first.isStrongerThan(second) && second.equals(node.taint()))
                                ? second
                                : first);
    }
}
