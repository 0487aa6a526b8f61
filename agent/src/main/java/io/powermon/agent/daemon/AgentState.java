package io.powermon.agent.daemon;

import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.handles.IpmiUsers;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.energy.reading.Flag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The latest sample and the agent's health. Scrapes and reports read nothing else.
 *
 * @param totalsRestored false while the totals might be lower than ones that an earlier process published
 * @param caughtUp the totals have been checked against the NodePower's status
 * @param drifting the agent's handles are past the limits in its settings
 */
public record AgentState(
        Snapshot snapshot,
        GpuHolderLookup.Result gpuHolders,
        HandleCounts handles,
        @Nullable IpmiUsers ipmiUsers,
        @Nullable String checkpointProblem,
        boolean totalsRestored,
        boolean caughtUp,
        boolean drifting) {

    AgentState afterSave(@Nullable String problem, boolean restored) {
        return new AgentState(snapshot, gpuHolders, handles, ipmiUsers, problem, restored, caughtUp, drifting);
    }

    /** Changes when there is something that should not wait for the next routine report. */
    public List<Object> health() {
        MeasuredPower reported = snapshot.reported();

        boolean disputed =
                snapshot.sources().stream().anyMatch(source -> source.flags().contains(Flag.Disputed));
        return List.of(
                reported == null ? "" : reported.source(),
                disputed,
                snapshot.gpus().measured(),
                drifting,
                ipmiUsers == null ? "" : ipmiUsers.gist());
    }
}
