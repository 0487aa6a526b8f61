package io.powermon.operator.hooks;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.findings.model.FleetFindings;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.node.model.Assignment;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.Freshness.ReportAge;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.node.model.SharedHosts;
import io.powermon.operator.kube.Trimming;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives the fleet's findings from one list of each kind. What only the operator knows, such as its decisions on drift,
 * comes in through the monitors' conditions.
 */
final class ListedFleet {
    private final List<PowerMonitor> monitors;
    private final List<PowerBudget> budgets;
    private final List<Node> nodes;
    private final Map<String, List<Pod>> podsByNode;
    private final Map<String, NodePower> powers = new HashMap<>();
    private final Assignment assignment;
    private final SharedHosts sharedHosts = new SharedHosts();
    private final Instant now = Instant.now();

    ListedFleet(KubernetesClient client, String namespace) {
        monitors = Lists.paged(client.resources(PowerMonitor.class)).toList();
        budgets = budgetsIn(client);
        nodes = Lists.paged(client.nodes())
                .map(Trimming::node)
                .sorted(comparing(node -> node.getMetadata().getName()))
                .toList();
        podsByNode = Lists.paged(client.pods().inNamespace(namespace).withLabel(Api.MONITOR_LABEL))
                .map(Trimming::pod)
                .collect(groupingBy(pod -> pod.getSpec().getNodeName()));
        Lists.paged(client.resources(NodePower.class)).forEach(power -> {
            power.getMetadata().setManagedFields(null);
            powers.put(power.getMetadata().getName(), power);
        });
        assignment = new Assignment(monitors, any -> true);
        nodes.stream()
                .filter(node -> monitorOf(node) != null)
                .forEach(node -> sharedHosts.update(node.getMetadata().getName(), node));
    }

    /** Monitoring can do without their CRD, and the monitors say that it is missing. */
    private static List<PowerBudget> budgetsIn(KubernetesClient client) {
        try {
            return Lists.paged(client.resources(PowerBudget.class)).toList();
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
            return List.of();
        }
    }

    FleetFindings findings() {
        var fleet = new Fleet(nodes.stream().map(this::stateOf).toList(), monitors, 0);
        return new FleetFindings(
                fleet.nodes(),
                monitors,
                budgets,
                monitor -> NodeFindings.of(fleet.nodesOf(monitor).orElseThrow(), Map.of(), Map.of(), Optional.empty()),
                now);
    }

    private @Nullable PowerMonitor monitorOf(Node node) {
        return assignment.monitorOf(node.getMetadata().getLabels());
    }

    /** A report counts as fresh, since the operator marks those that are not. */
    private NodeState stateOf(Node node) {
        String name = node.getMetadata().getName();
        PowerMonitor monitor = monitorOf(node);
        NodePower power = powers.get(name);
        String hostCountedAt = sharedHosts.countedAt(name);
        return new NodeState(
                node,
                monitor,
                power,
                monitor == null ? null : AgentDaemonSet.podOf(monitor, podsByNode.getOrDefault(name, List.of())),
                hostCountedAt == null ? ReadingState.of(power, ReportAge.FRESH) : ReadingState.UNMEASURED,
                ReportAge.FRESH,
                null,
                hostCountedAt,
                now,
                Duration.ZERO);
    }
}
