package io.powermon.operator.controller.node.model;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.PowerMonitor;
import io.powermon.api.TolerantReading;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** API objects from a line of YAML. */
public final class Fixtures {
    public static final Instant NOW = Instant.parse("2026-01-01T12:00:00Z");

    private static final KubernetesSerialization YAML = TolerantReading.serialization();

    private Fixtures() {}

    public static <T> T parse(String yaml, Class<T> type) {
        return YAML.unmarshal("---\n" + yaml, type);
    }

    public static PowerMonitor monitor(String name, int day, String spec) {
        return parse(
                "{metadata: {name: %s, uid: %s, generation: 1, creationTimestamp: '2025-01-%02dT00:00:00Z'}, spec: %s}"
                        .formatted(name, name, day, spec),
                PowerMonitor.class);
    }

    public static Pod pod(String status) {
        return parse("{apiVersion: v1, kind: Pod, metadata: {name: p, uid: pod-1}, status: " + status + "}", Pod.class);
    }

    public static NodeState nodeState(
            String name, ReadingState readingState, String status, Map<String, String> labels) {
        return new NodeState(
                new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .withLabels(labels)
                        .endMetadata()
                        .build(),
                monitor("all", 1, "{}"),
                parse("{spec: {monitor: all, joinTime: today, settings: {}}, status: " + status + "}", NodePower.class),
                pod("{containerStatuses: [{name: agent, ready: true, state: {running: {startedAt: '" + NOW + "'}}}]}"),
                readingState,
                Freshness.ReportAge.FRESH,
                null,
                null,
                NOW,
                Duration.ZERO);
    }

    public static NodeState nodeState(String name, ReadingState readingState, String status) {
        return nodeState(name, readingState, status, Map.of());
    }

    public static NodeState withAssumedWatts(NodeState state, String annotation) {
        Node node = new NodeBuilder(state.resource())
                .editMetadata()
                .addToAnnotations(Api.ASSUMED_WATTS_ANNOTATION, annotation)
                .endMetadata()
                .build();
        return with(state, node, state.pod());
    }

    public static NodeState withAccounting(NodeState state) {
        state.nodePower()
                .setSpec(parse("{monitor: all, joinTime: today, settings: {}, accounting: {}}", NodePowerSpec.class));
        return with(state, state.resource(), state.pod());
    }

    public static NodeState with(NodeState state, Node node, Pod pod) {
        return new NodeState(
                node,
                state.monitor(),
                state.nodePower(),
                pod,
                state.readingState(),
                Freshness.ReportAge.FRESH,
                null,
                null,
                NOW,
                Duration.ZERO);
    }
}
