package io.powermon.operator.controller.drift.model;

import io.powermon.api.Drift;
import io.powermon.api.NodePowerSpec;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An agent whose running process reports handles past its limits, or a long hang in a read of its GPUs.
 *
 * @param seenFor how long the operator has seen that without a break
 */
public record FaultyAgent(
        String node,
        String podUid,
        String evidence,
        Duration seenFor,
        Drift limits,
        NodePowerSpec.@Nullable Restarts history) {}
