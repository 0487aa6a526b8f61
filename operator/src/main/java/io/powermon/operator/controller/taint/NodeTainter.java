package io.powermon.operator.controller.taint;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.node.NodeWriter;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.taint.model.TaintPlanner;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Queues the writes that the {@link TaintPlanner} asks for. Only the node pass's thread may call it. */
public final class NodeTainter {

    /** A node whose writes are refused must not use up the others' budget. */
    private static final Duration REFUSAL_PAUSE = Duration.ofSeconds(20);

    private final TaintPlanner planner = new TaintPlanner();
    private final NodeWriter writer;
    private final WriteSubmitter queue;
    private final Events events;
    private final OperatorClock clock;
    private final Map<String, Long> refusedNanos = new ConcurrentHashMap<>();
    private Set<String> queued = Set.of();

    public NodeTainter(NodeWriter writer, WriteSubmitter queue, Events events, OperatorClock clock) {
        this.writer = writer;
        this.queue = queue;
        this.events = events;
        this.clock = clock;
    }

    /** {@code budgets} must be all that exist. */
    public void reconcile(Fleet fleet, Collection<BudgetEvaluation> budgets, long nowNanos) {
        Set<String> needed = new HashSet<>();
        for (TaintPlanner.Change change : planner.plan(fleet.nodes(), budgets, nowNanos)) {
            String node = change.node().name();
            needed.add(node);
            Long refused = refusedNanos.get(node);
            if (refused == null || clock.since(refused).compareTo(REFUSAL_PAUSE) >= 0) {
                queue.submit(new Write(key(node), WritePriority.TAINT, () -> write(change)));
            }
        }
        queued.stream().filter(node -> !needed.contains(node)).forEach(node -> queue.withdraw(key(node)));
        refusedNanos.keySet().retainAll(needed);
        queued = needed;
    }

    private static String key(String node) {
        return "the taint of node " + node;
    }

    /** After a race, the next pass tries again with the Node as it then is. */
    private void write(TaintPlanner.Change change) {
        NodeState node = change.node();
        try {
            writer.taint(node.resource(), change.taint());
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRace(e) && refusedNanos.put(node.name(), clock.nanoTime()) == null) {
                events.warning(
                        node.resource(),
                        "TaintRefused",
                        "cannot %s the taint %s, and will try again: %s"
                                .formatted(
                                        change.taint() == null ? "remove" : "add",
                                        Api.BUDGET_TAINT,
                                        ApiErrors.message(e)));
            }
        }
    }
}
