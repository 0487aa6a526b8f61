package io.powermon.operator.controller.drift;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.Api;
import io.powermon.operator.controller.drift.model.DriftPolicy;
import io.powermon.operator.controller.drift.model.LeakDetector;
import io.powermon.operator.controller.drift.model.LeakingAgent;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.NodeWriter;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.WriteQueue;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Carries out {@link DriftPolicy}'s verdicts: first the record, then the Event, then the eviction. */
public final class AgentRestarter {
    private static final long EVICTION_RETRY_NANOS = Duration.ofSeconds(10).toNanos();

    private final KubernetesClient client;
    private final ClusterCache cache;
    private final NodeWriter writer;
    private final Events events;
    private final WriteQueue queue;
    private final LeakDetector suspicion = new LeakDetector();
    private final Set<String> warnedPods = new HashSet<>();
    private final Map<String, Long> evictionAttempts = new ConcurrentHashMap<>();
    private Set<String> suspectNodes = Set.of();

    public AgentRestarter(
            KubernetesClient client, ClusterCache cache, NodeWriter writer, Events events, WriteQueue queue) {
        this.client = client;
        this.cache = cache;
        this.writer = writer;
        this.events = events;
        this.queue = queue;
    }

    /** Returns the verdicts by node. */
    public Map<String, RestartDecision> review(Fleet fleet, Instant now, long nowNanos) {
        List<LeakingAgent> suspects = suspicion.update(fleet.nodes(), nowNanos);
        Set<String> pods = suspects.stream().map(LeakingAgent::podUid).collect(toSet());
        warnedPods.retainAll(pods);
        evictionAttempts.keySet().retainAll(pods);
        Set<String> nodes = suspects.stream().map(LeakingAgent::node).collect(toSet());
        suspectNodes.stream().filter(node -> !nodes.contains(node)).forEach(node -> queue.withdraw(key(node)));
        suspectNodes = nodes;
        if (suspects.isEmpty()) {
            return Map.of();
        }
        List<Instant> lastRestarts = fleet.nodes().stream()
                .map(member -> member.spec().restarts())
                .filter(Objects::nonNull)
                .flatMap(restarts -> Api.instant(restarts.lastTime()).stream())
                .toList();
        Map<String, RestartDecision> verdicts =
                DriftPolicy.decide(suspects, lastRestarts, fleet.monitoredCount(), now).stream()
                        .collect(toMap(verdict -> verdict.suspect().node(), verdict -> verdict));
        for (NodeState member : fleet.nodes()) {
            RestartDecision verdict = verdicts.get(member.name());
            if (verdict != null) {
                carryOut(verdict, member, nowNanos);
            }
        }
        return verdicts;
    }

    private static String key(String node) {
        return "the drift restart of node " + node;
    }

    /** A restart takes two passes: its eviction follows once the verdict shows that it is on record. */
    private void carryOut(RestartDecision verdict, NodeState member, long nowNanos) {
        Long lastEviction = evictionAttempts.get(verdict.suspect().podUid());
        if (verdict.toRecord() != null) {
            queue.submit(new Write(key(member.name()), WritePriority.PROMPT, () -> record(verdict, member)));
        } else if (verdict.action() == RestartDecision.Action.Restarting
                && (lastEviction == null || nowNanos - lastEviction > EVICTION_RETRY_NANOS)) {
            queue.submit(new Write(key(member.name()), WritePriority.PROMPT, () -> restart(member, nowNanos)));
        } else {
            queue.withdraw(key(member.name()));
        }
        if (verdict.action() == RestartDecision.Action.WarnOnly
                && warnedPods.add(verdict.suspect().podUid())) {
            events.warning(requireNonNull(member.monitor()), "HandleDrift", message(verdict, member));
        }
    }

    private static String message(RestartDecision verdict, NodeState member) {
        return "node %s, pod %s: %s"
                .formatted(
                        member.name(),
                        requireNonNull(member.pod()).getMetadata().getName(),
                        verdict.message());
    }

    private void record(RestartDecision verdict, NodeState member) {
        cache.wrote(writer.writeSpec(member, member.spec().withRestarts(requireNonNull(verdict.toRecord()))));
        boolean restarting = verdict.action() == RestartDecision.Action.Restarting;
        events.warning(
                requireNonNull(member.monitor()),
                restarting ? "AgentRestarted" : "RestartsFutile",
                message(verdict, member));
        if (restarting) {
            // A Node has Events about other agents too, so this reason names the product.
            events.warning(member.node(), "PowermonAgentRestarted", message(verdict, member));
        }
    }

    private void restart(NodeState member, long nowNanos) {
        Pod pod = requireNonNull(member.pod());
        boolean first = evictionAttempts.put(pod.getMetadata().getUid(), nowNanos) == null;
        if (!evict(pod) && first) {
            events.warning(
                    requireNonNull(member.monitor()),
                    "EvictionRefused",
                    "pod " + pod.getMetadata().getName() + " cannot be evicted; check PodDisruptionBudgets");
        }
    }

    private boolean evict(Pod pod) {
        return client.pods()
                .resource(pod)
                .evict(new EvictionBuilder()
                        .withNewMetadata()
                        .withName(pod.getMetadata().getName())
                        .withNamespace(pod.getMetadata().getNamespace())
                        .endMetadata()
                        .withDeleteOptions(new DeleteOptionsBuilder()
                                .withNewPreconditions()
                                .withUid(pod.getMetadata().getUid())
                                .endPreconditions()
                                .build())
                        .build());
    }
}
