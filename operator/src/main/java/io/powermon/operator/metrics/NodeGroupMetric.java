package io.powermon.operator.metrics;

import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.util.List;

/** Maps each node to its groups. It is made anew for each scrape, since a registered gauge for each of 5,000 nodes would stay in memory. */
final class NodeGroupMetric extends Collector {

    private final NodeSyncLoop syncLoop;

    NodeGroupMetric(NodeSyncLoop syncLoop) {
        this.syncLoop = syncLoop;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        var family = new GaugeMetricFamily(
                "powermon_budget_node_info", "1 for each group that a node is in.", List.of("budget", "group", "node"));
        syncLoop.latest()
                .ifPresent(pass -> pass.budgets()
                        .forEach((budget, evaluation) -> evaluation
                                .nodesByGroup()
                                .forEach((group, nodes) -> nodes.forEach(
                                        node -> family.addMetric(List.of(budget, group, node.name()), 1)))));
        return family.samples.isEmpty() ? List.of() : List.of(family);
    }
}
