package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeConditionBuilder;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.NodeSystemInfo;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.powermon.api.Api;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reduces a Node or a pod to the fields that the operator reads. */
public final class Trimming {
    private static final Pattern GPU = Pattern.compile("gpu|^nvidia\\.com/mig-");

    private static final int LONGEST_ANNOTATION = 32;

    private Trimming() {}

    public static Node node(Node whole) {
        Node node = new Node();
        node.setMetadata(metadata(whole.getMetadata()));
        // Most labels are the same on every node, so one copy of each will do.
        node.getMetadata()
                .setLabels(whole.getMetadata().getLabels().entrySet().stream()
                        .collect(Collectors.toUnmodifiableMap(
                                label -> label.getKey().intern(),
                                label -> label.getValue().intern())));
        String assumed = whole.getMetadata().getAnnotations().get(Api.ASSUMED_WATTS_ANNOTATION);
        if (assumed != null) {
            node.getMetadata().setAnnotations(Map.of(Api.ASSUMED_WATTS_ANNOTATION, shortened(assumed.strip())));
        }
        if (whole.getSpec() != null && !whole.getSpec().getTaints().isEmpty()) {
            node.setSpec(new NodeSpec());
            node.getSpec().setTaints(whole.getSpec().getTaints());
        }
        var status = new NodeStatus();
        status.setCapacity(Map.of());
        if (whole.getStatus() != null) {
            whole.getStatus().getCapacity().entrySet().stream()
                    .filter(resource -> GPU.matcher(resource.getKey()).find()
                            && !"0".equals(resource.getValue().getAmount()))
                    .findFirst()
                    .ifPresent(gpus -> status.setCapacity(Map.of(gpus.getKey(), gpus.getValue())));
            status.setConditions(whole.getStatus().getConditions().stream()
                    .filter(condition -> "Ready".equals(condition.getType()))
                    .map(ready -> new NodeConditionBuilder()
                            .withType("Ready")
                            .withStatus(ready.getStatus())
                            .build())
                    .toList());
            if (whole.getStatus().getNodeInfo() != null) {
                status.setNodeInfo(new NodeSystemInfo());
                status.getNodeInfo().setBootID(whole.getStatus().getNodeInfo().getBootID());
            }
        }
        node.setStatus(status);
        return node;
    }

    /** The dots keep what is left from passing for a number. */
    private static String shortened(String value) {
        return value.codePointCount(0, value.length()) <= LONGEST_ANNOTATION
                ? value
                : value.substring(0, value.offsetByCodePoints(0, LONGEST_ANNOTATION)) + "...";
    }

    /** Of a trimmed Node, whose capacity is kept only for this. */
    static boolean hasGpus(Node node) {
        return !node.getStatus().getCapacity().isEmpty();
    }

    public static Pod pod(Pod whole) {
        Pod pod = new Pod();
        pod.setMetadata(metadata(whole.getMetadata()));
        pod.getMetadata()
                .setLabels(Map.of(
                        Api.MONITOR_LABEL, whole.getMetadata().getLabels().getOrDefault(Api.MONITOR_LABEL, "")));
        pod.setSpec(new PodSpecBuilder().withNodeName(targetNode(whole)).build());
        var status = new PodStatusBuilder();
        if (whole.getStatus() != null) {
            status.withPhase(whole.getStatus().getPhase())
                    .withReason(whole.getStatus().getReason())
                    .withMessage(whole.getStatus().getMessage());
            whole.getStatus().getConditions().stream()
                    .filter(condition -> "Unschedulable".equals(condition.getReason()))
                    .forEach(status::addToConditions);
            whole.getStatus()
                    .getContainerStatuses()
                    .forEach(container -> status.addToContainerStatuses(new ContainerStatusBuilder()
                            .withName(container.getName())
                            .withReady(container.getReady())
                            .withRestartCount(container.getRestartCount())
                            .withState(container.getState())
                            .withLastState(container.getLastState())
                            .build()));
        }
        pod.setStatus(status.build());
        return pod;
    }

    /** Until it is scheduled, a DaemonSet's pod names its node only in its affinity. */
    private static String targetNode(Pod pod) {
        return Optional.ofNullable(pod.getSpec().getNodeName())
                .or(() -> Optional.ofNullable(pod.getSpec().getAffinity())
                        .map(affinity -> affinity.getNodeAffinity())
                        .map(affinity -> affinity.getRequiredDuringSchedulingIgnoredDuringExecution())
                        .flatMap(selector -> selector.getNodeSelectorTerms().stream()
                                .flatMap(term -> term.getMatchFields().stream())
                                .flatMap(field -> field.getValues().stream())
                                .findFirst()))
                .orElse("");
    }

    private static ObjectMeta metadata(ObjectMeta whole) {
        var metadata = new ObjectMeta();
        metadata.setName(whole.getName());
        metadata.setNamespace(whole.getNamespace());
        metadata.setUid(whole.getUid());
        metadata.setResourceVersion(whole.getResourceVersion());
        metadata.setCreationTimestamp(whole.getCreationTimestamp());
        metadata.setDeletionTimestamp(whole.getDeletionTimestamp());

        return metadata;
    }
}
