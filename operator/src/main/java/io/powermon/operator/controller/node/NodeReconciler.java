package io.powermon.operator.controller.node;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.node.model.Assignment;
import io.powermon.operator.controller.node.model.CopiedLabels;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.FleetInterval;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.write.WriteQueue;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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

/** Surveys the nodes, and queues the writes that bring their labels and NodePowers into line. */
public final class NodeReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(NodeReconciler.class);

    /** A node whose writes are refused must not use up the others' budget. */
    private static final long REFUSAL_PAUSE_NANOS = Duration.ofSeconds(20).toNanos();

    private final ClusterCache cache;
    private final NodeWriter writer;
    private final WriteQueue queue;
    private final Receipts receipts;
    private final int writesPerSecond;
    private final Freshness freshness = new Freshness();
    private final Map<String, Refusal> refusals = new HashMap<>();
    private final NodeStateCache states;

    /** The nodes whose objects may need a write. */
    private final Set<String> unchecked = new TreeSet<>();

    /** What the queue's threads learned, to be applied on the sweep's own. */
    private final Queue<Runnable> results = new ConcurrentLinkedQueue<>();

    private Set<String> express = Set.of();
    private CopiedLabels copiedLabels = new CopiedLabels(Set.of(), false);
    private int intervalSeconds;

    private record Refusal(String message, long atNanos) {}

    public NodeReconciler(
            ClusterCache cache, NodeWriter writer, WriteQueue queue, Receipts receipts, int writesPerSecond) {
        this.cache = cache;
        this.writer = writer;
        this.queue = queue;
        this.receipts = receipts;
        this.writesPerSecond = writesPerSecond;
        states = new NodeStateCache(
                cache,
                freshness,
                node -> Optional.ofNullable(refusals.get(node))
                        .map(Refusal::message)
                        .orElse(null));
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
        updateCopiedLabels(monitors, nodes);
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
        int monitored =
                (int) nodes.stream().filter(node -> node.monitor() != null).count();
        int needed = FleetInterval.seconds(monitored, writesPerSecond, intervalSeconds);
        if (needed != intervalSeconds) {
            intervalSeconds = needed;
            nodes.forEach(node -> unchecked.add(node.name()));
        }
    }

    private void updateCopiedLabels(List<PowerMonitor> monitors, List<NodeState> nodes) {
        boolean listed = cache.hasListedBudgets(); // asked first, because the list may arrive in between
        CopiedLabels used = CopiedLabels.usedBy(monitors, cache.budgets(), listed);
        if (!used.equals(copiedLabels)) {
            copiedLabels = used;
            nodes.forEach(node -> unchecked.add(node.name()));
        }
    }

    /** The nodes in {@code chosen} are to be express, and get their writes first, in that order. */
    public void reconcile(Set<String> chosen, Instant now, long nowNanos) {
        express.stream().filter(name -> !chosen.contains(name)).forEach(unchecked::add);
        chosen.stream().filter(name -> !express.contains(name)).forEach(unchecked::add);
        express = chosen;
        Stream.concat(
                        chosen.stream().filter(unchecked::contains),
                        unchecked.stream().filter(name -> !chosen.contains(name)))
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
        Optional<Write> write = staleMark(node)
                .or(() -> specAndLabel(node, now))
                .or(() -> idleStatus(node))
                .or(() -> labelCopies(node));
        Refusal last = refusals.get(node.name());
        if (write.isPresent() && (last == null || nowNanos - last.atNanos >= REFUSAL_PAUSE_NANOS)) {
            queue.submit(write.get());
        } else {
            queue.withdraw(key(node.name()));
        }
        if (write.isEmpty()) {
            clearRefusal(node.name());
        }
        return write.isEmpty();
    }

    private Optional<Write> staleMark(NodeState node) {
        NodePower power = node.nodePower();
        NodePowerStatus report = node.report();
        if (node.standing() != ReadingState.STALE
                || power == null
                || report == null
                || node.monitor() == null
                || report.state() == NodePowerStatus.State.Stale) {
            return Optional.empty();
        }
        String reason = "no report for over %d s; check the node and its agent pod"
                .formatted(Freshness.timeout(node.spec(), report).toSeconds());
        return Optional.of(write(
                node,
                WritePriority.STALE_MARK,
                List.of(() -> writer.clearReadings(power, NodePowerStatus.State.Stale, reason))));
    }

    private Optional<Write> specAndLabel(NodeState node, Instant now) {
        NodePower power = node.nodePower();
        PowerMonitor monitor = node.agentsMonitor();
        boolean isExpress = express.contains(node.name());
        NodePowerSpec wanted =
                receipts.addTo(Assignment.specFor(monitor, node.spec(), intervalSeconds, isExpress, now), node);
        boolean specIsRight = power == null
                ? node.monitor() == null
                : wanted.equals(node.spec()) && power.unreadableSpec().isEmpty() && isOwnedByNode(power, node);
        String label = monitor == null ? null : monitor.getMetadata().getName();
        // The spec goes first, so that the agent finds its settings when the label brings it to the node.
        List<Runnable> requests = new ArrayList<>();
        if (!specIsRight) {
            requests.add(specWrite(node, wanted));
        }
        if (!Objects.equals(label, node.labels().get(Api.MONITOR_LABEL))) {
            requests.add(() -> writer.label(node.resource(), label));
        }
        return requests.isEmpty()
                ? Optional.empty()
                : Optional.of(write(node, isExpress ? WritePriority.PROMPT : WritePriority.BULK, requests));
    }

    /** With no agent to report, the operator says why the node has no reading. */
    private Optional<Write> idleStatus(NodeState node) {
        NodePower power = node.nodePower();
        NodePowerStatus report = node.report();
        if (power == null || report == null) {
            return Optional.empty();
        }
        boolean markedUnmonitored = report.state() == NodePowerStatus.State.Unmonitored;
        boolean monitored = node.agentsMonitor() != null;
        String reason = monitored
                ? NodePowerStatus.PENDING_REASON
                : node.sharedHostReason().orElse("no monitor selects this node");
        if (monitored ? !markedUnmonitored : markedUnmonitored && reason.equals(report.reason())) {
            return Optional.empty();
        }
        var state = monitored ? NodePowerStatus.State.Pending : NodePowerStatus.State.Unmonitored;
        return Optional.of(write(node, WritePriority.BULK, List.of(() -> writer.clearReadings(power, state, reason))));
    }

    /** Every write of the spec brings them along, so only a node with nothing else to write comes here. */
    private Optional<Write> labelCopies(NodeState node) {
        NodePower power = node.nodePower();
        return power == null || copiedLabels.areOn(power.getMetadata(), node.labels())
                ? Optional.empty()
                : Optional.of(write(node, WritePriority.COPIED_LABELS, List.of(specWrite(node, node.spec()))));
    }

    private Runnable specWrite(NodeState node, NodePowerSpec spec) {
        CopiedLabels labels = copiedLabels; // the write runs on another thread
        return () -> cache.wrote(writer.writeSpecAndLabels(node, spec, labels));
    }

    private static boolean isOwnedByNode(NodePower power, NodeState node) {
        List<OwnerReference> owners = power.getMetadata().getOwnerReferences();
        return owners.size() == 1
                && owners.get(0).getUid().equals(node.resource().getMetadata().getUid());
    }

    private static String key(String node) {
        return "the objects of node " + node;
    }

    private Write write(NodeState node, WritePriority priority, List<Runnable> requests) {
        String name = node.name();
        return new Write(key(name), priority, requests.size(), () -> {
            try {
                requests.forEach(Runnable::run);
                results.add(() -> clearRefusal(name));
            } catch (KubernetesClientException e) {
                results.add(() -> failed(name, priority, e));
            }
        });
    }

    private void failed(String node, WritePriority priority, KubernetesClientException e) {
        states.touch(node);
        if (!ApiErrors.isRace(e)) {
            if (refusals.put(node, new Refusal(ApiErrors.message(e), System.nanoTime())) == null) {
                LOG.warn("cannot write for node {}: {}", node, ApiErrors.message(e));
            }
        } else if (priority == WritePriority.STALE_MARK) {
            freshness.extend(node, System.nanoTime());
        }
    }

    private void clearRefusal(String node) {
        if (refusals.remove(node) != null) {
            states.touch(node);
        }
    }
}
