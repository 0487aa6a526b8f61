package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparingInt;

import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.api.TopPodBuilder;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The largest of the pods that some nodes report.
 *
 * @param problem why a larger pod may be missing
 */
public record LargestPods(List<TopPod> pods, @Nullable String problem) {

    private static final Comparator<TopPod> LARGEST_FIRST = comparingInt(TopPod::watts)
            .reversed()
            .thenComparing(TopPod::namespace)
            .thenComparing(TopPod::name);

    public static LargestPods of(List<NodeState> nodes, int most, Workloads workloads) {
        return new LargestPods(workloads.addTo(among(nodes, pod -> true, most)), problemOf(nodes));
    }

    /** Without their workloads. */
    public static List<TopPod> among(List<NodeState> nodes, Predicate<NodePowerStatus.Pod> wanted, int most) {
        var smallestFirst = new PriorityQueue<>(LARGEST_FIRST.reversed());
        for (NodeState node : nodes) {
            for (NodePowerStatus.Pod pod : node.pods().largestFirst()) {
                if (smallestFirst.size() == most
                        && pod.watts() <= smallestFirst.element().watts()) {
                    break;
                } else if (wanted.test(pod)) {
                    smallestFirst.add(TopPodBuilder.builder()
                            .namespace(pod.namespace())
                            .name(pod.name())
                            .watts(pod.watts())
                            .lowerBound(node.pods().problem() != null)
                            .node(node.name())
                            .build());
                    if (smallestFirst.size() > most) {
                        smallestFirst.remove();
                    }
                }
            }
        }
        return smallestFirst.stream().sorted(LARGEST_FIRST).toList();
    }

    public static @Nullable String problemOf(List<NodeState> nodes) {
        List<NodeState> lacking =
                nodes.stream().filter(node -> node.pods().problem() != null).toList();
        return lacking.isEmpty()
                ? null
                : "on %d of %d nodes, not all of the pods' power is known; first %s: %s"
                        .formatted(
                                lacking.size(),
                                nodes.size(),
                                lacking.get(0).name(),
                                lacking.get(0).pods().problem());
    }
}
