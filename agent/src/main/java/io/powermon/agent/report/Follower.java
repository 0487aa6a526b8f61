package io.powermon.agent.report;

import io.powermon.api.NodePowerSpec;
import org.jspecify.annotations.Nullable;

/** Something else that goes by the NodePower's spec. The reporter's thread calls it, so it must not block. */
public interface Follower {
    void follow(String nodePowerUid, NodePowerSpec spec);

    /** For {@code status.agent.accountingProblem}. */
    @Nullable
    String problem();
}
