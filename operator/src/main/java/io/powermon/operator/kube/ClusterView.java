package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.kube.model.WriteTimes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cached objects that the node pass reads. No call waits for the API server. */
public interface ClusterView {
    /** Without those that are being deleted. */
    List<PowerMonitor> monitors();

    List<PowerBudget> budgets();

    boolean isMeterInstalled();

    /** Empty unless the meter is installed. */
    List<PowerMeter> meters();

    /** Until then, {@link #meters} may lack some. */
    boolean hasListedMeters();

    /** Until then, {@link #budgets} may lack some. */
    boolean hasListedBudgets();

    /** False also until they have been checked. */
    boolean hasCurrentCrds();

    @Nullable
    Node node(String name);

    /** Includes the operator's own latest write, which the watch may not have delivered yet. */
    @Nullable
    NodePower nodePower(String node);

    /** Asked after {@link #nodePower}, they are no older than that object. */
    WriteTimes writeTimes(String node);

    List<Pod> agentPodsOn(String node);

    @Nullable
    DaemonSet daemonSet(String name);

    /** The nodes whose Node, NodePower or agent pod has changed since the last call. */
    List<String> takeChangedNodes();

    /** Has the next node pass look at a node again. */
    void touch(String node);

    /** Takes the API server's answer to a write, for {@link #nodePower}. */
    void wrote(NodePower object);
}
