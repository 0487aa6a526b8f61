package io.powermon.operator.controller.node;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.node.model.Assignment;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.node.model.SharedHosts;
import io.powermon.operator.kube.ClusterCache;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The members, by name. Only those that changed are built again, so a pass costs little more than its reports. */
final class NodeStateCache {
    /** Covers what changes with no event, such as the lapse of an own write that the watch never delivered. */
    private static final long LONGEST_REUSE_NANOS = Duration.ofSeconds(60).toNanos();

    private final ClusterCache cache;
    private final Freshness freshness;
    private final Function<String, @Nullable String> writeProblems;
    private final SharedHosts sharedHosts = new SharedHosts();
    private final NavigableMap<String, Entry> entries = new TreeMap<>();
    private final Set<String> outdated = new HashSet<>();
    private List<Object> premises = List.of();

    private record Entry(NodeState member, long expiresNanos) {}

    NodeStateCache(ClusterCache cache, Freshness freshness, Function<String, @Nullable String> writeProblems) {
        this.cache = cache;
        this.freshness = freshness;
        this.writeProblems = writeProblems;
    }

    /** For a change that the caches do not show. */
    void touch(String node) {
        outdated.add(node);
    }

    /** Returns the names of the nodes that were built again, or are gone. */
    Set<String> update(Assignment assignment, long sightNanos, long nowNanos) {
        outdated.addAll(cache.takeChangedNodes());
        List<Object> current = List.of(assignment.rules(), sightNanos);
        boolean all = !current.equals(premises);
        premises = current;
        entries.forEach((name, entry) -> {
            if (all || nowNanos - entry.expiresNanos >= 0) {
                outdated.add(name);
            }
        });
        for (String name : List.copyOf(outdated)) {
            Node node = cache.node(name);
            boolean monitored =
                    node != null && assignment.monitorOf(node.getMetadata().getLabels()) != null;
            outdated.addAll(sharedHosts.update(name, monitored ? node : null));
        }
        Set<String> changed = Set.copyOf(outdated);
        changed.forEach(name -> rebuild(name, assignment, sightNanos, nowNanos));
        outdated.clear();
        return changed;
    }

    private void rebuild(String name, Assignment assignment, long sightNanos, long nowNanos) {
        Node node = cache.node(name);
        if (node == null) {
            entries.remove(name);
            freshness.forget(name);
            return;
        }
        PowerMonitor monitor = assignment.monitorOf(node.getMetadata().getLabels());
        NodePower power = cache.nodePower(name);
        Freshness.Judgement judged = freshness.judge(
                name, NodeState.specOf(power), power == null ? null : power.getStatus(), sightNanos, nowNanos);
        String hostCountedAt = sharedHosts.countedAt(name);
        var member = new NodeState(
                node,
                monitor,
                power,
                monitor == null ? null : agentPod(name, monitor),
                hostCountedAt == null ? ReadingState.of(power, judged.verdict()) : ReadingState.UNMEASURED,
                writeProblems.apply(name),
                hostCountedAt,
                Instant.now());
        entries.put(name, new Entry(member, nowNanos + Math.min(LONGEST_REUSE_NANOS, judged.holdsNanos())));
    }

    private @Nullable Pod agentPod(String node, PowerMonitor monitor) {
        return cache.agentPodsOn(node).stream()
                .filter(pod -> monitor.getMetadata()
                        .getName()
                        .equals(pod.getMetadata().getLabels().get(Api.MONITOR_LABEL)))
                .min(comparing(Pod::isMarkedForDeletion))
                .orElse(null);
    }

    @Nullable
    NodeState member(String name) {
        Entry entry = entries.get(name);
        return entry == null ? null : entry.member;
    }

    List<NodeState> members() {
        List<NodeState> members = new ArrayList<>(entries.size());
        entries.forEach((name, entry) -> members.add(entry.member));
        return members;
    }
}
