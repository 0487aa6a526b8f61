package io.powermon.agent.kube.nodepower;

import io.powermon.agent.sampling.TopPods;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus.IdleBaseline;
import org.jspecify.annotations.Nullable;

/** Is given the NodePower's spec, and adds to the status. The reporter's thread calls it, so it must not block. */
public interface SpecListener {
    void onSpec(String nodePowerUid, NodePowerSpec spec);

    /** For {@code status.agent.accountingProblem}. */
    @Nullable
    String problem();

    @Nullable
    IdleBaseline idleBaseline();

    /** Null if the node reports no pods. */
    @Nullable
    TopPods topPods();
}
