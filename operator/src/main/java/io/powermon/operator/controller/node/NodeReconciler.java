package io.powermon.operator.controller.node;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.node.model.Assignment;
import io.powermon.operator.controller.node.model.BudgetedNodes;
import io.powermon.operator.controller.node.model.CopiedLabels;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.FleetInterval;
import io.powermon.operator.controller.node.model.GpuSettings;
import io.powermon.operator.controller.node.model.NodeRequest;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.NodeUpdate;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.ClusterView;
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Returns the current state of all nodes, and queues the {@link NodeUpdate} that each changed node needs. Only the node
 * pass's thread may call it.
 */
public final class NodeReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(NodeReconciler.class);

    /** A node whose writes are refused must not use up the others' budget. */
    private static final long REFUSAL_PAUSE_NANOS = Duration.ofSeconds(20).toNanos();

    private final ClusterView cache;
    private final RequestSender sender;
    private final WriteSubmitter queue;
    private final Receipts receipts;
    private final int writesPerSecond;

    private final Map<String, RefusedWrite> refusals = new HashMap<>();
    private final NodeStateCache states;
    private final OperatorClock clock;

    /** The nodes whose objects may need a write. */
    private final Set<String> unchecked = new TreeSet<>();

    /** What the queue's threads learned, to be applied on the pass's thread. */
    private final Queue<Runnable> results = new ConcurrentLinkedQueue<>();

    private Map<String, WritePriority> priorityReporters = Map.of();
    private CopiedLabels copiedLabels = new CopiedLabels(Set.of(), false);
    private BudgetedNodes budgeted = BudgetedNodes.of(List.of(), false);
    private int intervalSeconds;

    /** As {@link NodeWriter#send}. */
    public interface RequestSender {
        Optional<NodePower> send(NodeState node, NodeRequest request);
    }

    private record RefusedWrite(String message, long atNanos) {}

    public NodeReconciler(
            ClusterView cache,
            RequestSender sender,
            WriteSubmitter queue,
            Receipts receipts,
            int writesPerSecond,
            OperatorClock clock) {
        this.clock = clock;
        this.cache = cache;
        this.sender = sender;
        this.queue = queue;
        this.receipts = receipts;
        this.writesPerSecond = writesPerSecond;
        states = new NodeStateCache(
                cache,
                node -> Optional.ofNullable(refusals.get(node))
                        .map(RefusedWrite::message)
                        .orElse(null),
                clock);
    }

    /** Only reads, so a standby does it too. */
    public Fleet observe(long watchingSinceNanos, long nowNanos) {
        Stream.generate(results::poll).takeWhile(Objects::nonNull).forEach(Runnable::run);
        List<PowerMonitor> monitors = cache.monitors();
        Set<String> deployed = monitors.stream()
                .map(AgentDaemonSet::nameOf)
                .filter(name -> cache.daemonSet(name) != null)
                .collect(toSet());
        var assignment = new Assignment(monitors, monitor -> deployed.contains(AgentDaemonSet.nameOf(monitor)));
        for (String name : states.update(assignment, watchingSinceNanos, nowNanos)) {
            if (states.get(name) == null) {
                refusals.remove(name);
                receipts.forget(name);
                unchecked.remove(name);
                queue.withdraw(key(name));
            } else {
                unchecked.add(name);
            }
        }
        List<NodeState> nodes = states.all();
        updateInterval(nodes);
        updateSelections(monitors, nodes);
        return new Fleet(nodes, monitors, intervalSeconds);
    }

    private void updateInterval(List<NodeState> nodes) {
        if (intervalSeconds == 0) {
            // Going on from what the last leader chose keeps the hysteresis across a restart.
            intervalSeconds = nodes.stream()
                    .mapToInt(node -> requireNonNullElse(node.spec().fleetIntervalSeconds(), 1))
                    .max()
                    .orElse(1);
        }
        int writers = nodes.stream()
                .filter(node -> node.monitor() != null)
                .mapToInt(node -> node.meter().isPolling() ? 2 : 1)
                .sum();
        int needed = FleetInterval.seconds(writers, writesPerSecond, intervalSeconds);
        if (needed != intervalSeconds) {
            intervalSeconds = needed;
            nodes.forEach(node -> unchecked.add(node.name()));
        }
    }

    private void updateSelections(List<PowerMonitor> monitors, List<NodeState> nodes) {
        boolean listed = cache.hasListedBudgets(); // asked first, because the list may arrive in between
        List<PowerBudget> budgets = cache.budgets();
        CopiedLabels used = CopiedLabels.usedBy(monitors, budgets, listed);
        BudgetedNodes selected = BudgetedNodes.of(budgets, listed && cache.hasCurrentCrds());
        if (!used.equals(copiedLabels) || !selected.equals(budgeted)) {
            budgeted = selected;
            copiedLabels = used;
            nodes.forEach(node -> unchecked.add(node.name()));
        }
    }

    /** The nodes in {@code chosen} are the priority reporters, and get their writes first, in that order. */
    public void reconcile(Map<String, WritePriority> chosen, Instant now, long nowNanos) {
        priorityReporters.keySet().stream()
                .filter(name -> !chosen.containsKey(name))
                .forEach(unchecked::add);
        chosen.keySet().stream()
                .filter(name -> !priorityReporters.containsKey(name))
                .forEach(unchecked::add);
        priorityReporters = chosen;
        Stream.concat(
                        chosen.keySet().stream().filter(unchecked::contains),
                        unchecked.stream().filter(name -> !chosen.containsKey(name)))
                .toList()
                .forEach(name -> {
                    NodeState node = states.get(name);
                    if (node == null || reconcileNode(node, now, nowNanos)) {
                        unchecked.remove(name);
                    }
                });
    }

    /** Returns true if there was nothing to do. */
    private boolean reconcileNode(NodeState node, Instant now, long nowNanos) {
        boolean isPriorityReporter = priorityReporters.containsKey(node.name());
        NodePowerSpec wanted = receipts.addTo(
                GpuSettings.pausedIfUpgrading(
                        Assignment.specFor(node.agentsMonitor(), node.spec(), intervalSeconds, isPriorityReporter, now),
                        node.labels()),
                node);
        Optional<NodeUpdate> update = NodeUpdate.needed(
                node,
                budgeted.addTo(wanted, node),
                priorityReporters.getOrDefault(node.name(), WritePriority.BULK),
                copiedLabels,
                cache.isMeterInstalled());
        RefusedWrite last = refusals.get(node.name());
        if (update.isPresent() && (last == null || nowNanos - last.atNanos >= REFUSAL_PAUSE_NANOS)) {
            queue.submit(write(node, update.get()));
        } else {
            queue.withdraw(key(node.name()));
        }
        if (update.isEmpty()) {
            clearRefusal(node.name());
        }
        return update.isEmpty();
    }

    private static String key(String node) {
        return "the objects of node " + node;
    }

    private Write write(NodeState node, NodeUpdate update) {
        return new Write(key(node.name()), update.priority(), update.requests().size(), () -> {
            try {
                update.requests().forEach(request -> sender.send(node, request).ifPresent(cache::wrote));
                results.add(() -> clearRefusal(node.name()));
            } catch (KubernetesClientException e) {
                results.add(() -> failed(node.name(), update.priority(), e));
            }
        });
    }

    private void failed(String node, WritePriority priority, KubernetesClientException e) {
        states.touch(node);
        if (!ApiErrors.isRace(e)) {
            if (refusals.put(node, new RefusedWrite(ApiErrors.message(e), clock.nanoTime())) == null) {
                LOG.warn("cannot write for node {}: {}", node, ApiErrors.message(e));
            }
        } else if (priority == WritePriority.STALE_MARK) {
            states.extendTimeout(node, clock.nanoTime());
        }
    }

    private void clearRefusal(String node) {
        if (refusals.remove(node) != null) {
            states.touch(node);
        }
    }
}
