package io.powermon.operator.web.view;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.operator.controller.budget.model.LargestPods;
import io.powermon.operator.controller.budget.model.Workloads;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Who draws a group's power now: its nodes' largest pods, summed by workload. A pod whose workload is not known stands alone.
 *
 * @param problem empty unless a larger pod may be missing
 */
public record GroupWorkloads(List<Row> rows, String problem) {

    private static final int MOST_PODS = 500;
    private static final int MOST_ROWS = 15;

    /** {@code where} names its pod and node, or counts them. */
    public record Row(String namespace, String name, String where, String power) {}

    static GroupWorkloads of(List<NodeState> nodes, Workloads workloads) {
        LargestPods largest = LargestPods.of(nodes, MOST_PODS, workloads);
        boolean hasEveryPod = largest.problem() == null
                && largest.pods().size() < MOST_PODS
                && nodes.stream().allMatch(node -> node.pods().largestFirst().size() < NodePowerStatus.MAX_TOP_PODS);
        return new GroupWorkloads(
                largest.pods().stream()
                        .collect(groupingBy(
                                pod -> List.of(pod.namespace(), nameOf(pod)), LinkedHashMap::new, Collectors.toList()))
                        .values()
                        .stream()
                        .sorted(comparingLong(GroupWorkloads::sumOf).reversed())
                        .limit(MOST_ROWS)
                        .map(pods -> rowOf(pods, hasEveryPod))
                        .toList(),
                largest.problem() == null ? "" : Units.sentence(largest.problem()));
    }

    private static Row rowOf(List<TopPod> pods, boolean hasEveryPod) {
        TopPod first = pods.get(0);
        long nodes = pods.stream().map(TopPod::node).distinct().count();
        String which = pods.size() > 1
                ? Units.count(pods.size(), "pod") + " "
                : first.workload() == null ? "" : first.name() + " ";
        return new Row(
                first.namespace(),
                nameOf(first),
                which + "on " + (nodes == 1 ? first.node() : Units.count(nodes, "node")),
                Units.power(sumOf(pods), first.workload() == null ? first.lowerBound() : !hasEveryPod));
    }

    private static String nameOf(TopPod pod) {
        return requireNonNullElse(pod.workload(), "Pod/" + pod.name());
    }

    private static long sumOf(List<TopPod> pods) {
        return pods.stream().mapToLong(TopPod::watts).sum();
    }
}
