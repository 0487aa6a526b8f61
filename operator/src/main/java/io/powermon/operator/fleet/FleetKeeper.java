package io.powermon.operator.fleet;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.cluster.ApiErrors;
import io.powermon.operator.cluster.ClusterCache;
import io.powermon.operator.rollout.AgentDaemonSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Surveys the nodes, and brings their labels and NodePowers into line as fast as the write budget allows. */
public final class FleetKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(FleetKeeper.class);

    /** A node whose writes are refused must not use up the others' budget. */
    private static final long REFUSAL_PAUSE_NANOS = Duration.ofSeconds(20).toNanos();

    private final ClusterCache cache;
    private final NodeWriter writer;
    private final WritePace pace;
    private final int writesPerSecond;
    private final Freshness freshness = new Freshness();
    private final Map<String, Refusal> refusals = new HashMap<>();
    private int intervalSeconds;

    private record Refusal(String message, long atNanos) {}

    public FleetKeeper(ClusterCache cache, NodeWriter writer, WritePace pace, int writesPerSecond) {
        this.cache = cache;
        this.writer = writer;
        this.pace = pace;
        this.writesPerSecond = writesPerSecond;
    }

    /** Only reads, so a standby does it too. */
    public Fleet survey(long sightNanos, long nowNanos) {
        List<PowerMonitor> monitors = cache.monitors();
        Set<String> deployed = monitors.stream()
                .map(AgentDaemonSet::nameOf)
                .filter(name -> cache.daemonSet(name) != null)
                .collect(toSet());
        var assignment = new Assignment(monitors, monitor -> deployed.contains(AgentDaemonSet.nameOf(monitor)));
        Map<String, List<Pod>> podsByNode = cache.agentPods().stream()
                .collect(groupingBy(pod -> pod.getSpec().getNodeName()));
        List<Member> members = new ArrayList<>();
        for (Node node : cache.nodes()) {
            String name = node.getMetadata().getName();
            PowerMonitor monitor = assignment.monitorOf(node.getMetadata().getLabels());
            Refusal refusal = refusals.get(name);
            var member = new Member(
                    node,
                    monitor,
                    cache.nodePower(name),
                    agentPod(podsByNode.getOrDefault(name, List.of()), monitor),
                    Standing.PENDING,
                    refusal == null ? null : refusal.message);
            members.add(member.withStanding(Standing.of(
                    member.power(), freshness.judge(name, member.spec(), member.report(), sightNanos, nowNanos))));
        }
        members.sort(comparing(Member::name));
        Set<String> names = members.stream().map(Member::name).collect(toSet());
        freshness.retain(names);
        refusals.keySet().retainAll(names);
        updateInterval(members);
        return new Fleet(members, monitors, intervalSeconds);
    }

    private static @Nullable Pod agentPod(List<Pod> onNode, @Nullable PowerMonitor monitor) {
        return monitor == null
                ? null
                : onNode.stream()
                        .filter(pod -> monitor.getMetadata()
                                .getName()
                                .equals(pod.getMetadata().getLabels().get(Api.MONITOR_LABEL)))
                        .min(comparing(Pod::isMarkedForDeletion))
                        .orElse(null);
    }

    private void updateInterval(List<Member> members) {
        if (intervalSeconds == 0) {
            // Going on from what the last leader chose keeps the hysteresis across a restart.
            intervalSeconds = members.stream()
                    .mapToInt(member -> requireNonNullElse(member.spec().fleetIntervalSeconds(), 1))
                    .max()
                    .orElse(1);
        }
        int monitored = (int)
                members.stream().filter(member -> member.monitor() != null).count();
        intervalSeconds = FleetInterval.seconds(monitored, writesPerSecond, intervalSeconds);
    }

    /** Returns false if the survey turned out to be wrong about some node's silence. */
    public boolean markSilentNodes(Fleet fleet, long nowNanos) {
        boolean confirmed = true;
        for (Member member : fleet.nodes()) {
            NodePower power = member.power();
            NodePowerStatus report = member.report();
            if (power == null
                    || report == null
                    || member.monitor() == null
                    || member.standing() != Standing.STALE
                    || report.state() == NodePowerStatus.State.Stale) {
                continue;
            }
            String reason = "no report for over %d s; check the node and its agent pod"
                    .formatted(Freshness.patience(member.spec(), report).toSeconds());
            if (attempt(member, nowNanos, () -> writer.retire(power, NodePowerStatus.State.Stale, reason))
                    == Outcome.RACED) {
                freshness.extend(member.name(), nowNanos);
                confirmed = false;
            }
        }
        return confirmed;
    }

    /** The nodes in {@code express} get their writes first, in that order. */
    public void assign(Fleet fleet, Set<String> express, Instant now, long nowNanos) {
        Map<String, Member> first = fleet.nodes().stream()
                .filter(member -> express.contains(member.name()))
                .collect(toMap(Member::name, member -> member));
        express.forEach(name -> assign(requireNonNull(first.get(name)), true, now, nowNanos));
        fleet.nodes().stream()
                .filter(member -> !express.contains(member.name()))
                .forEach(member -> assign(member, false, now, nowNanos));
    }

    private void assign(Member member, boolean express, Instant now, long nowNanos) {
        NodePower power = member.power();
        NodePowerSpec wanted = Assignment.specFor(member.monitor(), member.spec(), intervalSeconds, express, now);
        boolean specIsRight = power == null
                ? member.monitor() == null
                : wanted.equals(member.spec()) && power.unreadableSpec().isEmpty() && isOwnedByNode(power, member);
        // The spec goes first, so that the agent finds its settings when the label brings it to the node.
        if (!specIsRight
                && attempt(member, nowNanos, () -> cache.wrote(writer.writeSpec(member, wanted))) != Outcome.WRITTEN) {
            return;
        }
        String monitor =
                member.monitor() == null ? null : member.monitor().getMetadata().getName();
        NodePowerStatus report = member.report();
        if (!Objects.equals(monitor, member.labels().get(Api.MONITOR_LABEL))) {
            attempt(member, nowNanos, () -> writer.label(member.node(), monitor));
        } else if (specIsRight
                && monitor == null
                && power != null
                && report != null
                && report.state() != NodePowerStatus.State.Unmonitored) {
            attempt(
                    member,
                    nowNanos,
                    () -> writer.retire(power, NodePowerStatus.State.Unmonitored, "no monitor selects this node"));
        } else if (member.standing() != Standing.STALE) {
            refusals.remove(member.name());
        }
    }

    private static boolean isOwnedByNode(NodePower power, Member member) {
        List<OwnerReference> owners = power.getMetadata().getOwnerReferences();
        return owners.size() == 1
                && owners.get(0).getUid().equals(member.node().getMetadata().getUid());
    }

    private enum Outcome {
        WRITTEN,
        POSTPONED,
        RACED
    }

    private Outcome attempt(Member member, long nowNanos, Runnable write) {
        Refusal last = refusals.get(member.name());
        if ((last != null && nowNanos - last.atNanos < REFUSAL_PAUSE_NANOS) || !pace.tryTake(1)) {
            return Outcome.POSTPONED;
        }
        try {
            write.run();
            refusals.remove(member.name());
            return Outcome.WRITTEN;
        } catch (KubernetesClientException e) {
            if (ApiErrors.isRace(e)) {
                return Outcome.RACED;
            }
            if (e.getCode() <= 0) {
                pace.drain(); // no answer at all, so the rest of this pass would only wait too
            }
            if (refusals.put(member.name(), new Refusal(ApiErrors.message(e), nowNanos)) == null) {
                LOG.warn("cannot write for node {}: {}", member.name(), ApiErrors.message(e));
            }
            return Outcome.POSTPONED;
        }
    }
}
