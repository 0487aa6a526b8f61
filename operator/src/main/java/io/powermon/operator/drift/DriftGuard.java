package io.powermon.operator.drift;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.cluster.ApiErrors;
import io.powermon.operator.cluster.ClusterCache;
import io.powermon.operator.cluster.Events;
import io.powermon.operator.fleet.Fleet;
import io.powermon.operator.fleet.Member;
import io.powermon.operator.fleet.NodeWriter;
import io.powermon.operator.fleet.WritePace;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out {@link DriftPolicy}'s verdicts: first the record, then the Event, then the eviction. */
public final class DriftGuard {
    private static final Logger LOG = LoggerFactory.getLogger(DriftGuard.class);
    private static final long EVICTION_RETRY_NANOS = Duration.ofSeconds(10).toNanos();

    private final KubernetesClient client;
    private final ClusterCache cache;
    private final NodeWriter writer;
    private final Events events;
    private final WritePace pace;
    private final Suspicion suspicion = new Suspicion();
    private final Set<String> warnedPods = new HashSet<>();
    private final Map<String, Long> evictionAttempts = new HashMap<>();

    public DriftGuard(KubernetesClient client, ClusterCache cache, NodeWriter writer, Events events, WritePace pace) {
        this.client = client;
        this.cache = cache;
        this.writer = writer;
        this.events = events;
        this.pace = pace;
    }

    /** Returns the verdicts by node. */
    public Map<String, Verdict> review(Fleet fleet, Instant now, long nowNanos) {
        List<Suspect> suspects = suspicion.update(fleet.nodes(), nowNanos);
        Set<String> pods = suspects.stream().map(Suspect::podUid).collect(toSet());
        warnedPods.retainAll(pods);
        evictionAttempts.keySet().retainAll(pods);
        if (suspects.isEmpty()) {
            return Map.of();
        }
        List<Instant> lastRestarts = fleet.nodes().stream()
                .map(member -> member.spec().restarts())
                .filter(Objects::nonNull)
                .flatMap(restarts -> Api.instant(restarts.lastTime()).stream())
                .toList();
        Map<String, Verdict> verdicts = DriftPolicy.decide(suspects, lastRestarts, fleet.monitoredCount(), now).stream()
                .collect(toMap(verdict -> verdict.suspect().node(), verdict -> verdict));
        for (Member member : fleet.nodes()) {
            Verdict verdict = verdicts.get(member.name());
            try {
                if (verdict != null) {
                    carryOut(verdict, member, nowNanos);
                }
            } catch (KubernetesClientException e) {
                if (!ApiErrors.isRace(e)) {
                    LOG.warn("cannot act on the drift of node {}: {}", member.name(), ApiErrors.message(e));
                }
            }
        }
        return verdicts;
    }

    private void carryOut(Verdict verdict, Member member, long nowNanos) {
        PowerMonitor monitor = requireNonNull(member.monitor());
        Pod pod = requireNonNull(member.pod());
        String message =
                "node %s, pod %s: %s".formatted(member.name(), pod.getMetadata().getName(), verdict.message());
        boolean restarting = verdict.action() == Verdict.Action.Restarting;
        if (verdict.toRecord() != null) {
            if (!pace.tryTake(2)) {
                return;
            }
            cache.wrote(writer.writeSpec(member, member.spec().withRestarts(verdict.toRecord())));
            events.warning(monitor, restarting ? "AgentRestarted" : "RestartsFutile", message);
        }
        String podUid = verdict.suspect().podUid();
        if (verdict.action() == Verdict.Action.WarnOnly && !warnedPods.contains(podUid) && pace.tryTake(1)) {
            warnedPods.add(podUid);
            events.warning(monitor, "HandleDrift", message);
        }
        Long lastAttempt = evictionAttempts.get(podUid);
        if (restarting && (lastAttempt == null || nowNanos - lastAttempt > EVICTION_RETRY_NANOS) && pace.tryTake(1)) {
            evictionAttempts.put(podUid, nowNanos);
            if (!evict(pod) && lastAttempt == null) {
                events.warning(
                        monitor,
                        "EvictionRefused",
                        "pod " + pod.getMetadata().getName() + " cannot be evicted; check PodDisruptionBudgets");
            }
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
