package io.powermon.e2e.rig;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Plays agents and their kubelets, for tests of what the operator makes of them. */
public final class FakeAgents implements AutoCloseable {
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager("powermon-agent")
            .withForce(true)
            .build();

    private final Kube kube;
    private final Map<String, String> reports = new ConcurrentHashMap<>();
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();

    public FakeAgents(Kube kube) {
        this(kube, 1);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public FakeAgents(Kube kube, int reportIntervalSeconds) {
        this.kube = kube;
        ticker.scheduleWithFixedDelay(this::reportAll, 0, reportIntervalSeconds, TimeUnit.SECONDS);
    }

    public static String measuring(int watts, Scope scope) {
        return "state: Measuring, reason: fine, watts: %d, scope: %s".formatted(watts, scope);
    }

    /** Takes the fields of a status, in YAML. */
    public void report(String node, String fields) {
        reports.put(node, fields);
    }

    public synchronized void silence(String node) {
        reports.remove(node);
    }

    public synchronized void silenceAll() {
        reports.clear();
    }

    public static Pod pod(String name, String node, String monitor) {
        return new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace(Project.NAMESPACE)
                .addToLabels(Api.MONITOR_LABEL, monitor)
                .endMetadata()
                .withNewSpec()
                .withNodeName(node)
                .withServiceAccountName("powermon-agent")
                .addNewContainer()
                .withName("agent")
                .withImage("agent")
                .endContainer()
                .endSpec()
                .build();
    }

    /** Creates a running agent pod, and returns the status field by which a report says that it comes from there. */
    public String startPod(String name, String node, String monitor) {
        String now = Api.timestamp(Instant.now());
        Pod pod = kube.client.resource(pod(name, node, monitor)).create();
        kube.client
                .resource(pod)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        kube.json(
                                "{status: {phase: Running, containerStatuses: [{name: agent, ready: true, state: {running: {startedAt: '%s'}}}]}}"
                                        .formatted(now)));
        return "agent: {podUid: '%s', startTime: '%s'}"
                .formatted(pod.getMetadata().getUid(), now);
    }

    /** With no kubelet, an evicted pod stays, marked for deletion. */
    public List<String> evictedPods(String monitor) {
        return kube
                .client
                .pods()
                .inNamespace(Project.NAMESPACE)
                .withLabel(Api.MONITOR_LABEL, monitor)
                .list()
                .getItems()
                .stream()
                .filter(Pod::isMarkedForDeletion)
                .map(pod -> pod.getMetadata().getName())
                .toList();
    }

    /** The time, since the API server refuses a lower sequence than an earlier writer's. */
    static long nextSequence() {
        return System.currentTimeMillis();
    }

    private synchronized void reportAll() {
        reports.forEach((node, fields) -> {
            String object =
                    "{apiVersion: powermon.io/v1alpha1, kind: NodePower, metadata: {name: %s}, status: {sequence: %d, %s}}"
                            .formatted(node, nextSequence(), fields);
            try {
                kube.client
                        .resources(NodePower.class)
                        .withName(node)
                        .subresource("status")
                        .patch(APPLY, kube.json(object));
            } catch (KubernetesClientException e) {
                if (e.getCode() == 422 || e.getCode() == 500) {
                    System.err.println("a fake report was refused: " + e.getMessage());
                }
            }
        });
    }

    @Override
    public void close() {
        ticker.shutdownNow();
    }
}
