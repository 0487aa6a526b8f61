package io.powermon.agent.daemon.accounting;

import io.powermon.agent.attribution.NodeObservation;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.host.cgroups.CgroupTree;
import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.api.Scope;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.Printable;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceFault;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds the pods' CPU time and names to a sample, which makes a {@link NodeObservation}. */
final class NodeObserver {
    private final Host host;
    private final MonotonicClock clock;
    private final InstantSource wallClock;
    private final CgroupTree cgroups;
    private final @Nullable String bootId;
    private final Map<String, PodName> names = new HashMap<>();
    private @Nullable String cgroupProblem;

    NodeObserver(Host host, MonotonicClock clock, InstantSource wallClock) {
        this.host = host;
        this.clock = clock;
        this.wallClock = wallClock;
        cgroups = new CgroupTree(host);
        bootId = host.bootId().orElse(null);
    }

    NodeObservation observe(AgentState state, EnergyCounter.State metered) {
        CpuUsage cpu = null;
        Map<String, PodName> listed = Map.of();
        try {
            cpu = cgroups.read();
            listed = names.keySet().containsAll(cpu.byPod().keySet()) ? Map.copyOf(names) : PodName.allOn(host);
            names.putAll(listed);
            names.keySet().retainAll(cpu.byPod().keySet());
            cgroupProblem = null;
        } catch (SourceFault fault) {
            cgroupProblem = Printable.of("energy may go unassigned: " + fault.getMessage(), 200);
        }
        MeasuredPower power = state.snapshot().reported();
        long now = clock.nanos();
        return new NodeObservation(
                bootId,
                now,
                metered,
                wallClock.millis() - (now - metered.countedUntilNanos()) / 1_000_000,
                power == null ? null : Scope.valueOf(power.component().name()),
                state.snapshot().totals().of(Component.CpuAndMemory),
                state.snapshot().hasFlag(Flag.BelowGpus),
                cpu,
                listed,
                state.snapshot().gpus(),
                state.gpuHolders().byGpu());
    }

    /** Why some of the last observation's energy may reach no pod. */
    @Nullable
    String problem(AgentState state) {
        if (cgroupProblem != null) {
            return cgroupProblem;
        }
        return Optional.ofNullable(state.gpuHolders().problem())
                .or(() -> workWithoutHolder(state))
                .map(why -> Printable.of("GPU energy may go unassigned: " + why, 240))
                .orElse(null);
    }

    private static Optional<String> workWithoutHolder(AgentState state) {
        return state.snapshot().gpus().gpus().stream()
                .filter(gpu -> {
                    GpuHolding holding = state.gpuHolders().byGpu().get(gpu.id());
                    return gpu.busy() && (holding == null || holding.holders().isEmpty());
                })
                .findFirst()
                .map(gpu -> gpu.id() + " is at work, and no pod is known to hold it");
    }
}
