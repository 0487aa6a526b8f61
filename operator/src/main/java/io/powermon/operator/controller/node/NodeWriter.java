package io.powermon.operator.controller.node;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.operator.controller.node.model.BudgetTaint;
import io.powermon.operator.controller.node.model.NodeMeter;
import io.powermon.operator.controller.node.model.NodeRequest;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends the operator's writes to a Node and its NodePower. A write to a NodePower fails if that changed after it was
 * cached.
 */
public final class NodeWriter {
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);
    private static final List<String> LIVE_FIELDS = List.of(
            "watts",
            "rawWatts",
            "averageWatts",
            "source",
            "scope",
            "sources",
            "handles",
            "gpuWatts",
            "gpusMeasured",
            "gpus",
            "topPods",
            "topPodsProblem");

    private final KubernetesClient client;

    public NodeWriter(KubernetesClient client) {
        this.client = client;
    }

    static List<OwnerReference> ownedBy(Node node) {
        return List.of(new OwnerReferenceBuilder()
                .withApiVersion("v1")
                .withKind("Node")
                .withName(node.getMetadata().getName())
                .withUid(node.getMetadata().getUid())
                .build());
    }

    public NodePower writeSpec(NodeState node, NodePowerSpec spec) {
        return write(node, metadataOf(node), spec);
    }

    /** Returns the NodePower as the API server now has it, if the request wrote its spec. */
    public Optional<NodePower> send(NodeState node, NodeRequest request) {
        if (request instanceof NodeRequest.WriteSpec update) {
            return Optional.of(write(node, update.labels().putOn(metadataOf(node), node.labels()), update.spec()));
        } else if (request instanceof NodeRequest.SetMonitorLabel label) {
            label(node.resource(), label.monitor());
        } else if (request instanceof NodeRequest.ClearReadings clear) {
            clearReadings(clear.nodePower(), clear.state(), clear.reason());
        } else if (request instanceof NodeRequest.ClearMeterReading clear) {
            clearMeterReading(clear.nodePower());
        } else if (request instanceof NodeRequest.RemoveMeterReading remove) {
            patchStatus(
                    remove.nodePower(), JsonNodeFactory.instance.objectNode().putNull("meter"));
        }
        return Optional.empty();
    }

    private static ObjectMeta metadataOf(NodeState node) {
        NodePower current = node.nodePower();
        return current == null ? new ObjectMeta() : current.getMetadata();
    }

    private NodePower write(NodeState node, ObjectMeta metadata, NodePowerSpec spec) {
        var next = new NodePower();
        next.setMetadata(new ObjectMetaBuilder(metadata)
                .withName(node.name())
                .withOwnerReferences(ownedBy(node.resource()))
                .build());
        next.setSpec(spec);
        return node.nodePower() == null
                ? client.resource(next).create()
                : client.resource(next).update();
    }

    /** Removes the readings, which are no longer true, and keeps the totals, which are. */
    public void clearReadings(NodePower current, NodePowerStatus.State state, String reason) {
        ObjectNode status =
                JsonNodeFactory.instance.objectNode().put("state", state.name()).put("reason", reason);
        LIVE_FIELDS.forEach(status::putNull);
        if (state == NodePowerStatus.State.Unmonitored) {
            status.putNull("meter");
        }
        patchStatus(current, status);
    }

    /** Keeps the meter's counter, and what it needs to spare the BMC. */
    private void clearMeterReading(NodePower current) {
        ObjectNode status = JsonNodeFactory.instance.objectNode();
        status.putObject("meter")
                .put("state", MeterReading.State.Stale.name())
                .put("reason", NodeMeter.STOPPED_REASON)
                .putNull("cause")
                .putNull("watts");
        patchStatus(current, status);
    }

    private void patchStatus(NodePower current, ObjectNode status) {
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        patch.putObject("metadata").put("resourceVersion", current.getMetadata().getResourceVersion());
        patch.set("status", status);
        client.resource(current).subresource("status").patch(MERGE, patch.toString());
    }

    /** With no monitor, removes the label. */
    public void label(Node node, @Nullable String monitor) {
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        patch.putObject("metadata").putObject("labels").put(Api.MONITOR_LABEL, monitor);
        client.resource(node).patch(MERGE, patch.toString());
    }

    /** With no taint, removes ours. The list of taints can only be written whole, so this fails if the Node has changed since it was read. */
    public void taint(Node node, @Nullable BudgetTaint taint) {
        var patch = Map.of(
                "metadata", Map.of("resourceVersion", node.getMetadata().getResourceVersion()),
                "spec", Map.of("taints", BudgetTaint.replacedOn(node, taint)));
        client.resource(node).patch(MERGE, client.getKubernetesSerialization().asJson(patch));
    }
}
