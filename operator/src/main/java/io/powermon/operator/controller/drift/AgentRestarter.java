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
import io.powermon.operator.controller.drift.model.FaultDetector;
import io.powermon.operator.controller.drift.model.FaultyAgent;
import io.powermon.operator.controller.drift.model.RestartAction;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.NodeWriter;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.kube.ClusterView;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.WriteSubmitter;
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

/**
 * Carries out the {@link DriftPolicy}'s decisions. It records a restart in the NodePower, adds an Event, and only then
 * evicts the pod.
 */
public final class AgentRestarter {
    private static final long EVICTION_RETRY_NANOS = Duration.ofSeconds(10).toNanos();

    private final KubernetesClient client;
    private final ClusterView cache;
    private final NodeWriter writer;
    private final Events events;
    private final WriteSubmitter queue;
    private final FaultDetector detector = new FaultDetector();
    private final Set<String> warnedPods = new HashSet<>();
    private final Map<String, Long> evictionAttempts = new ConcurrentHashMap<>();
    private Set<String> faultyNodes = Set.of();

    public AgentRestarter(
            KubernetesClient client, ClusterView cache, NodeWriter writer, Events events, WriteSubmitter queue) {
        this.client = client;
        this.cache = cache;
        this.writer = writer;
        this.events = events;
        this.queue = queue;
    }

    /** Returns the decisions by node. */
    public Map<String, RestartDecision> reconcile(Fleet fleet, Instant now, long nowNanos) {
        List<FaultyAgent> faulty = detector.update(fleet.nodes(), nowNanos);
        Set<String> pods = faulty.stream().map(FaultyAgent::podUid).collect(toSet());
        warnedPods.retainAll(pods);
        evictionAttempts.keySet().retainAll(pods);
        Set<String> nodes = faulty.stream().map(FaultyAgent::node).collect(toSet());
        faultyNodes.stream().filter(node -> !nodes.contains(node)).forEach(node -> queue.withdraw(key(node)));
        faultyNodes = nodes;
        if (faulty.isEmpty()) {
            return Map.of();
        }
        List<Instant> lastRestarts = fleet.nodes().stream()
                .map(node -> node.spec().restarts())
                .filter(Objects::nonNull)
                .flatMap(restarts -> Api.instant(restarts.lastTime()).stream())
                .toList();
        Map<String, RestartDecision> decisions =
                DriftPolicy.decide(faulty, lastRestarts, fleet.monitoredCount(), now).stream()
                        .collect(toMap(decision -> decision.agent().node(), decision -> decision));
        for (NodeState node : fleet.nodes()) {
            RestartDecision decision = decisions.get(node.name());
            if (decision != null) {
                carryOut(decision, node, nowNanos);
            }
        }
        return decisions;
    }

    private static String key(String name) {
        return "the drift restart of node " + name;
    }

    /** A restart takes two passes: its eviction follows once the decision shows that it is on record. */
    private void carryOut(RestartDecision decision, NodeState node, long nowNanos) {
        Long lastEviction = evictionAttempts.get(decision.agent().podUid());
        if (decision.toRecord() != null) {
            queue.submit(new Write(key(node.name()), WritePriority.PROMPT, () -> record(decision, node)));
        } else if (decision.action() == RestartAction.Restarting
                && (lastEviction == null || nowNanos - lastEviction > EVICTION_RETRY_NANOS)) {
            queue.submit(new Write(key(node.name()), WritePriority.PROMPT, () -> restart(node, nowNanos)));
        } else {
            queue.withdraw(key(node.name()));
        }
        if (decision.action() == RestartAction.WarnOnly
                && warnedPods.add(decision.agent().podUid())) {
            events.warning(requireNonNull(node.monitor()), "HandleDrift", message(decision, node));
        }
    }

    private static String message(RestartDecision decision, NodeState node) {
        return "node %s, pod %s: %s"
                .formatted(node.name(), requireNonNull(node.pod()).getMetadata().getName(), decision.message());
    }

    private void record(RestartDecision decision, NodeState node) {
        cache.wrote(writer.writeSpec(node, node.spec().withRestarts(requireNonNull(decision.toRecord()))));
        boolean restarting = decision.action() == RestartAction.Restarting;
        events.warning(
                requireNonNull(node.monitor()),
                restarting ? "AgentRestarted" : "RestartsFutile",
                message(decision, node));
        if (restarting) {
            // A Node has Events about other agents too, so this reason names the product.
            events.warning(node.resource(), "PowermonAgentRestarted", message(decision, node));
        }
    }

    private void restart(NodeState node, long nowNanos) {
        Pod pod = requireNonNull(node.pod());
        boolean first = evictionAttempts.put(pod.getMetadata().getUid(), nowNanos) == null;
        if (!evict(pod) && first) {
            events.warning(
                    requireNonNull(node.monitor()),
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
