package io.powermon.operator.kube;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.kube.model.WriteTimes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Caches that a test fills. */
public final class FakeCluster implements ClusterView {
    public boolean meterInstalled = true;
    public boolean currentCrds = true;
    public final List<PowerMonitor> monitors = new ArrayList<>();
    public final List<PowerBudget> budgets = new ArrayList<>();
    public final Map<String, WriteTimes> writeTimes = new HashMap<>();
    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<String, NodePower> nodePowers = new HashMap<>();
    private final Map<String, List<Pod>> pods = new HashMap<>();
    private final Set<String> changed = new HashSet<>();
    private long sequence;

    public Node putNode(String name, String labels) {
        Node node = Fixtures.parse(
                "{apiVersion: v1, kind: Node, metadata: {name: %s, uid: %s, labels: %s}}".formatted(name, name, labels),
                Node.class);
        nodes.put(name, node);
        touch(name);
        return node;
    }

    public void deleteNode(String name) {
        nodes.remove(name);
        nodePowers.remove(name);
        touch(name);
    }

    public void putPods(String node, Pod... agents) {
        pods.put(node, List.of(agents));
        touch(node);
    }

    /** Gives the node a NodePower that it owns, and keeps the status. */
    public NodePower putSpec(String node, NodePowerSpec spec) {
        return put(
                node, spec, nodePowers.containsKey(node) ? nodePowers.get(node).getStatus() : null);
    }

    public void putStatus(String node, String status) {
        put(node, NodeState.specOf(nodePowers.get(node)), Fixtures.parse(status, NodePowerStatus.class));
    }

    /** Replaces the top-level fields that are given. */
    public void mergeStatus(String node, String fields) {
        ObjectNode status = new ObjectMapper().valueToTree(nodePowers.get(node).getStatus());
        putStatus(node, status.setAll(Fixtures.parse(fields, ObjectNode.class)).toString());
    }

    public void report(String node, int watts) {
        putStatus(node, "{sequence: %d, state: Measuring, scope: Node, watts: %d}".formatted(++sequence, watts));
    }

    private NodePower put(String node, NodePowerSpec spec, NodePowerStatus status) {
        NodePower power = Fixtures.parse(
                "{metadata: {name: %1$s, ownerReferences: [{uid: %1$s}]}}".formatted(node), NodePower.class);
        power.setSpec(spec);
        power.setStatus(status);
        wrote(power);
        return power;
    }

    @Override
    public List<PowerMonitor> monitors() {
        return List.copyOf(monitors);
    }

    @Override
    public List<PowerBudget> budgets() {
        return budgets;
    }

    @Override
    public boolean hasListedMeters() {
        return true;
    }

    @Override
    public boolean hasListedBudgets() {
        return true;
    }

    @Override
    public boolean hasCurrentCrds() {
        return currentCrds;
    }

    @Override
    public Node node(String name) {
        return nodes.get(name);
    }

    @Override
    public NodePower nodePower(String node) {
        return nodePowers.get(node);
    }

    @Override
    public WriteTimes writeTimes(String node) {
        return writeTimes.getOrDefault(node, WriteTimes.UNKNOWN);
    }

    @Override
    public List<Pod> agentPodsOn(String node) {
        return pods.getOrDefault(node, List.of());
    }

    @Override
    public DaemonSet daemonSet(String name) {
        return new DaemonSet();
    }

    @Override
    public List<String> takeChangedNodes() {
        List<String> taken = List.copyOf(changed);
        changed.clear();
        return taken;
    }

    @Override
    public void touch(String node) {
        changed.add(node);
    }

    @Override
    public void wrote(NodePower object) {
        nodePowers.put(object.getMetadata().getName(), object);
        touch(object.getMetadata().getName());
    }

    @Override
    public boolean isMeterInstalled() {
        return meterInstalled;
    }

    @Override
    public List<PowerMeter> meters() {
        return List.of();
    }
}
