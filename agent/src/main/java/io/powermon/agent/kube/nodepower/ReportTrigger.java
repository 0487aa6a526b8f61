package io.powermon.agent.kube.nodepower;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.energy.Component;
import org.jspecify.annotations.Nullable;

/** A reason to report before the next routine report is due. */
enum ReportTrigger {
    NONE,
    WATTS,
    /** A change of source, a GPU that is lost or found, a dispute between sources, handle drift or IPMI pressure. */
    HEALTH;

    private static final double LARGE_SHARE = 0.1;
    private static final double LARGE_WATTS = 25;

    static ReportTrigger since(AgentState reported, AgentState now) {
        if (!reported.health().equals(now.health())) {
            return HEALTH;
        }
        return changedMuch(nodeWatts(reported), nodeWatts(now)) ? WATTS : NONE;
    }

    /** What a budget counts: without a whole-node reading, the GPUs come on top. */
    private static @Nullable Double nodeWatts(AgentState state) {
        MeasuredPower power = state.snapshot().reported();
        Double gpus = state.snapshot().gpus().watts();
        if (power == null) {
            return gpus;
        }
        return power.watts() + (gpus == null || power.component() == Component.Node ? 0 : gpus);
    }

    private static boolean changedMuch(@Nullable Double before, @Nullable Double after) {
        return before != null
                && after != null
                && Math.abs(after - before) >= Math.max(LARGE_WATTS, LARGE_SHARE * before);
    }
}
