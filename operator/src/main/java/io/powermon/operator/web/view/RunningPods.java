package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.operator.controller.budget.model.LargestPods;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The pods that the nodes report, of one namespace or of all.
 *
 * @param notes what the list leaves out. For a tenant they name no node
 */
public record RunningPods(List<Entry> largestFirst, List<String> notes) {

    private static final int MOST = 10_000;

    /** {@code ageSeconds} is the time since its node's report arrived. */
    public record Entry(TopPod pod, long ageSeconds) {}

    /** {@code namespace} is empty for all. */
    public static RunningPods of(LiveData data, String namespace, boolean seesCluster) {
        List<NodeState> nodes = data.nodes();
        Map<String, NodeState> byName = nodes.stream().collect(toMap(NodeState::name, node -> node));
        List<Entry> pods =
                LargestPods.among(nodes, pod -> namespace.isEmpty() || namespace.equals(pod.namespace()), MOST).stream()
                        .map(pod -> new Entry(pod, data.secondsSinceReportOf(requireNonNull(byName.get(pod.node())))))
                        .toList();
        List<String> notes = new ArrayList<>(List.of(
                "Each node reports its %d largest pods. A pod that is not listed draws less than the last of those, or under 1 W, or has started since that report"
                        .formatted(NodePowerStatus.MAX_TOP_PODS)));
        String problem = LargestPods.problemOf(nodes);
        if (problem != null) {
            notes.add(
                    seesCluster
                            ? Units.sentence(problem)
                            : "Some nodes do not report all of their pods' power, so a larger pod may be missing too");
        }
        if (pods.size() == MOST) {
            notes.add("Only the " + Units.count(MOST) + " largest are listed");
        }
        return new RunningPods(pods, notes);
    }
}
