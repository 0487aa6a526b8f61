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
    private final NodeStateCache roster;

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
        roster = new NodeStateCache(
                cache,
                freshness,
                node -> Optional.ofNullable(refusals.get(node))
                        .map(Refusal::message)
                        .orElse(null));
    }

    /** Only reads, so a standby does it too. */
    public Fleet survey(long sightNanos, long nowNanos) {
        Stream.generate(results::poll).takeWhile(Objects::nonNull).forEach(Runnable::run);
        List<PowerMonitor> monitors = cache.monitors();
        Set<String> deployed = monitors.stream()
                .map(AgentDaemonSet::nameOf)
                .filter(name -> cache.daemonSet(name) != null)
                .collect(toSet());
        var assignment = new Assignment(monitors, monitor -> deployed.contains(AgentDaemonSet.nameOf(monitor)));
        for (String name : roster.update(assignment, sightNanos, nowNanos)) {
            if (roster.member(name) == null) {
                refusals.remove(name);
                receipts.forget(name);
                unchecked.remove(name);
                queue.withdraw(key(name));
            } else {
                unchecked.add(name);
            }
        }
        List<NodeState> members = roster.members();
        updateInterval(members);
        updateCopiedLabels(monitors, members);
        return new Fleet(members, monitors, intervalSeconds);
    }

    private void updateInterval(List<NodeState> members) {
        if (intervalSeconds == 0) {
            // Going on from what the last leader chose keeps the hysteresis across a restart.
            intervalSeconds = members.stream()
                    .mapToInt(member -> requireNonNullElse(member.spec().fleetIntervalSeconds(), 1))
                    .max()
                    .orElse(1);
        }
        int monitored = (int)
                members.stream().filter(member -> member.monitor() != null).count();
        int needed = FleetInterval.seconds(monitored, writesPerSecond, intervalSeconds);
        if (needed != intervalSeconds) {
            intervalSeconds = needed;
            members.forEach(member -> unchecked.add(member.name()));
        }
    }

    private void updateCopiedLabels(List<PowerMonitor> monitors, List<NodeState> members) {
        boolean listed = cache.hasListedBudgets(); // asked first, because the list may arrive in between
        CopiedLabels used = CopiedLabels.usedBy(monitors, cache.budgets(), listed);
        if (!used.equals(copiedLabels)) {
            copiedLabels = used;
            members.forEach(member -> unchecked.add(member.name()));
        }
    }

    /** The nodes in {@code chosen} are to be express, and get their writes first, in that order. */
    public void assign(Set<String> chosen, Instant now, long nowNanos) {
        express.stream().filter(name -> !chosen.contains(name)).forEach(unchecked::add);
        chosen.stream().filter(name -> !express.contains(name)).forEach(unchecked::add);
        express = chosen;
        Stream.concat(
                        chosen.stream().filter(unchecked::contains),
                        unchecked.stream().filter(name -> !chosen.contains(name)))
                .toList()
                .forEach(name -> {
                    NodeState member = roster.member(name);
                    if (member == null || bringIntoLine(member, now, nowNanos)) {
                        unchecked.remove(name);
                    }
                });
    }

    /** Returns true if there was nothing to do. */
    private boolean bringIntoLine(NodeState member, Instant now, long nowNanos) {
        Optional<Write> write = staleMark(member)
                .or(() -> specAndLabel(member, now))
                .or(() -> idleStatus(member))
                .or(() -> labelCopies(member));
        Refusal last = refusals.get(member.name());
        if (write.isPresent() && (last == null || nowNanos - last.atNanos >= REFUSAL_PAUSE_NANOS)) {
            queue.submit(write.get());
        } else {
            queue.withdraw(key(member.name()));
        }
        if (write.isEmpty()) {
            clearRefusal(member.name());
        }
        return write.isEmpty();
    }

    private Optional<Write> staleMark(NodeState member) {
        NodePower power = member.power();
        NodePowerStatus report = member.report();
        if (member.standing() != ReadingState.STALE
                || power == null
                || report == null
                || member.monitor() == null
                || report.state() == NodePowerStatus.State.Stale) {
            return Optional.empty();
        }
        String reason = "no report for over %d s; check the node and its agent pod"
                .formatted(Freshness.patience(member.spec(), report).toSeconds());
        return Optional.of(write(
                member,
                WritePriority.STALE_MARK,
                List.of(() -> writer.retire(power, NodePowerStatus.State.Stale, reason))));
    }

    private Optional<Write> specAndLabel(NodeState member, Instant now) {
        NodePower power = member.power();
        PowerMonitor monitor = member.agentsMonitor();
        boolean isExpress = express.contains(member.name());
        NodePowerSpec wanted =
                receipts.addTo(Assignment.specFor(monitor, member.spec(), intervalSeconds, isExpress, now), member);
        boolean specIsRight = power == null
                ? member.monitor() == null
                : wanted.equals(member.spec()) && power.unreadableSpec().isEmpty() && isOwnedByNode(power, member);
        String label = monitor == null ? null : monitor.getMetadata().getName();
        // The spec goes first, so that the agent finds its settings when the label brings it to the node.
        List<Runnable> requests = new ArrayList<>();
        if (!specIsRight) {
            requests.add(specWrite(member, wanted));
        }
        if (!Objects.equals(label, member.labels().get(Api.MONITOR_LABEL))) {
            requests.add(() -> writer.label(member.node(), label));
        }
        return requests.isEmpty()
                ? Optional.empty()
                : Optional.of(write(member, isExpress ? WritePriority.PROMPT : WritePriority.BULK, requests));
    }

    /** With no agent to report, the operator says why the node has no reading. */
    private Optional<Write> idleStatus(NodeState member) {
        NodePower power = member.power();
        NodePowerStatus report = member.report();
        if (power == null || report == null) {
            return Optional.empty();
        }
        boolean markedUnmonitored = report.state() == NodePowerStatus.State.Unmonitored;
        boolean monitored = member.agentsMonitor() != null;
        String reason = monitored
                ? NodePowerStatus.PENDING_REASON
                : member.sharedHostReason().orElse("no monitor selects this node");
        if (monitored ? !markedUnmonitored : markedUnmonitored && reason.equals(report.reason())) {
            return Optional.empty();
        }
        var state = monitored ? NodePowerStatus.State.Pending : NodePowerStatus.State.Unmonitored;
        return Optional.of(write(member, WritePriority.BULK, List.of(() -> writer.retire(power, state, reason))));
    }

    /** Every write of the spec brings them along, so only a node with nothing else to write comes here. */
    private Optional<Write> labelCopies(NodeState member) {
        NodePower power = member.power();
        return power == null || copiedLabels.areOn(power.getMetadata(), member.labels())
                ? Optional.empty()
                : Optional.of(write(member, WritePriority.COPIED_LABELS, List.of(specWrite(member, member.spec()))));
    }

    private Runnable specWrite(NodeState member, NodePowerSpec spec) {
        CopiedLabels labels = copiedLabels; // the write runs on another thread
        return () -> cache.wrote(writer.writeSpecAndLabels(member, spec, labels));
    }

    private static boolean isOwnedByNode(NodePower power, NodeState member) {
        List<OwnerReference> owners = power.getMetadata().getOwnerReferences();
        return owners.size() == 1
                && owners.get(0).getUid().equals(member.node().getMetadata().getUid());
    }

    private static String key(String node) {
        return "the objects of node " + node;
    }

    private Write write(NodeState member, WritePriority priority, List<Runnable> requests) {
        String node = member.name();
        return new Write(key(node), priority, requests.size(), () -> {
            try {
                requests.forEach(Runnable::run);
                results.add(() -> clearRefusal(node));
            } catch (KubernetesClientException e) {
                results.add(() -> failed(node, priority, e));
            }
        });
    }

    private void failed(String node, WritePriority priority, KubernetesClientException e) {
        roster.touch(node);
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
            roster.touch(node);
        }
    }
}
