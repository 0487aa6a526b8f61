package io.powermon.operator.controller.node;

import io.fabric8.kubernetes.api.model.Node;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.node.model.ApiServerClock;
import io.powermon.operator.controller.node.model.Assignment;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeMeter;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.node.model.SharedHosts;
import io.powermon.operator.kube.ClusterView;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link NodeState} for each node from the cached objects. It builds again only those that changed or expired,
 * so the cost of a pass follows the number of reports and not the size of the fleet.
 */
final class NodeStateCache {
    /** Covers what changes with no event, such as the lapse of an own write that the watch never delivered. */
    private static final long LONGEST_REUSE_NANOS = Duration.ofSeconds(60).toNanos();

    private static final Freshness.Assessment NO_METER =
            new Freshness.Assessment(Freshness.ReportAge.OVERDUE, Long.MAX_VALUE, Duration.ZERO);

    private final ClusterView cache;

    private final Function<String, @Nullable String> writeProblems;
    private final InstantSource clock;
    private final ApiServerClock apiServerClock = new ApiServerClock();
    private final Freshness freshness = new Freshness(apiServerClock);
    private final Freshness meterFreshness = new Freshness(apiServerClock);
    private final SharedHosts sharedHosts = new SharedHosts();
    private final NavigableMap<String, CachedState> entries = new TreeMap<>();
    private final Set<String> outdated = new HashSet<>();
    private List<Object> sharedInputs = List.of();

    private record CachedState(NodeState state, long expiresNanos) {}

    NodeStateCache(ClusterView cache, Function<String, @Nullable String> writeProblems, InstantSource clock) {
        this.clock = clock;
        this.cache = cache;

        this.writeProblems = writeProblems;
    }

    /** For a change that the caches do not show. */
    void touch(String node) {
        outdated.add(node);
    }

    /** As {@link Freshness#extend}. */
    void extendTimeout(String node, long nowNanos) {
        freshness.extend(node, nowNanos);
    }

    /** Returns the names of the nodes that were built again, or are gone. */
    Set<String> update(Assignment assignment, long watchingSinceNanos, long nowNanos) {
        outdated.addAll(cache.takeChangedNodes());
        List<Object> current = List.of(assignment.rules(), watchingSinceNanos, apiServerClock.isKnown());
        boolean all = !current.equals(sharedInputs);
        sharedInputs = current;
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
        changed.forEach(name -> rebuild(name, assignment, watchingSinceNanos, nowNanos));
        outdated.clear();
        return changed;
    }

    private void rebuild(String name, Assignment assignment, long watchingSinceNanos, long nowNanos) {
        Node node = cache.node(name);
        if (node == null) {
            entries.remove(name);
            freshness.forget(name);
            meterFreshness.forget(name);
            return;
        }
        PowerMonitor monitor = assignment.monitorOf(node.getMetadata().getLabels());
        NodePower power = cache.nodePower(name);
        Freshness.Assessment assessment = freshness.assess(
                name,
                NodeState.specOf(power),
                power == null ? null : power.getStatus(),
                cache.writeTimes(name).agent(),
                watchingSinceNanos,
                nowNanos);
        Freshness.Assessment ofMeter = assessMeter(name, power, watchingSinceNanos, nowNanos);
        String hostCountedAt = sharedHosts.countedAt(name);
        var state = new NodeState(
                node,
                monitor,
                power,
                monitor == null ? null : AgentDaemonSet.podOf(monitor, cache.agentPodsOn(name)),
                hostCountedAt == null ? ReadingState.of(power, assessment.age()) : ReadingState.UNMEASURED,
                ofMeter.age(),
                writeProblems.apply(name),
                hostCountedAt,
                clock.instant(),
                assessment.sinceArrival());
        long validNanos = Math.min(assessment.validNanos(), ofMeter.validNanos());
        entries.put(name, new CachedState(state, nowNanos + Math.min(LONGEST_REUSE_NANOS, validNanos)));
    }

    private Freshness.Assessment assessMeter(
            String name, @Nullable NodePower power, long watchingSinceNanos, long nowNanos) {
        MeterReading meter = NodeMeter.readingOf(power);
        if (meter == null) {
            meterFreshness.forget(name);
            return NO_METER;
        }
        if (entries.containsKey(name)) {
            meterFreshness.expectFirst(name);
        }
        return meterFreshness.assess(
                name, meter.sequence(), meter.lifetime(), cache.writeTimes(name).meter(), watchingSinceNanos, nowNanos);
    }

    @Nullable
    NodeState get(String name) {
        CachedState entry = entries.get(name);
        return entry == null ? null : entry.state;
    }

    List<NodeState> all() {
        List<NodeState> states = new ArrayList<>(entries.size());
        entries.forEach((name, entry) -> states.add(entry.state));
        return states;
    }
}
