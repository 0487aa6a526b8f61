package io.powermon.agent.kube.nodepower;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.sampling.MeasuredPower;

/** A reason to report before the next routine report is due. */
enum ReportTrigger {
    NONE,
    WATTS,
    /** A change of source, a dispute between sources, handle drift or IPMI pressure. */
    HEALTH;

    private static final double LARGE_SHARE = 0.1;
    private static final double LARGE_WATTS = 25;

    static ReportTrigger since(AgentState reported, AgentState now) {
        if (!reported.health().equals(now.health())) {
            return HEALTH;
        }
        MeasuredPower before = reported.snapshot().reported();
        MeasuredPower after = now.snapshot().reported();
        return before != null
                        && after != null
                        && Math.abs(after.watts() - before.watts())
                                >= Math.max(LARGE_WATTS, LARGE_SHARE * before.watts())
                ? WATTS
                : NONE;
    }
}
