package io.powermon.operator.controller.monitor.model;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.List;

/** Decides how many of a monitor's agents may be unavailable while they are replaced. */
public final class Rollout {
    private static final int PERCENT = 10;

    private Rollout() {}

    /**
     * A tenth, rounded up, and one more for each dead node. The DaemonSet controller counts those as unavailable too, so
     * they would use up the tenth.
     */
    public static IntOrString maxUnavailable(List<NodeState> nodes) {
        long dead = nodes.stream().filter(Rollout::waitsForDeadKubelet).count();
        long agents =
                nodes.stream().filter(node -> node.agentsMonitor() != null).count();
        return dead == 0
                ? new IntOrString(PERCENT + "%")
                : new IntOrString((int) (Math.ceil(agents * PERCENT / 100.0) + dead));
    }

    /**
     * The controller deletes a dead node's old pod at once, and no kubelet ends that or starts a new one. A node that died
     * with the new pod on it keeps its place, or an agent that kills nodes would go on to the next.
     */
    private static boolean waitsForDeadKubelet(NodeState node) {
        Pod pod = node.pod();
        return pod != null
                && (pod.isMarkedForDeletion()
                        || pod.getStatus().getContainerStatuses().isEmpty())
                && node.isNotReady();
    }
}
