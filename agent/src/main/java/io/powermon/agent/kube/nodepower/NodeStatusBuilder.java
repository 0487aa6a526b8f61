package io.powermon.agent.kube.nodepower;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.handles.IpmiUsers;
import io.powermon.agent.sampling.Explanation;
import io.powermon.agent.sampling.MeasuredEnergy;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.sampling.Totals;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.api.Api;
import io.powermon.api.EnergyBuilder;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.NodePowerStatusBuilder;
import io.powermon.api.Scope;
import io.powermon.energy.Component;
import io.powermon.energy.Printable;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.Flag;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the agent's state into a whole status. Server-side apply deletes whatever is left out. */
final class NodeStatusBuilder {
    /** With this much text for all the sources together, a status stays under 2 KB without its pods. */
    private static final int REASON_BUDGET = 640;

    /** The same for all GPUs, so that a NodePower with eight stays under 4.5 KB without its pods. */
    private static final int GPU_REASON_BUDGET = 330;

    private static final int LONGEST_SUMMARY = 200;

    private final Identity identity;
    private long sequence;
    private @Nullable String joinTime;
    private long joinJoules;

    /** Goes on from what an earlier process reported. */
    NodeStatusBuilder(Identity identity, @Nullable NodePowerStatus earlier) {
        this.identity = identity;
        if (earlier != null) {
            sequence = requireNonNullElse(earlier.sequence(), 0L);
            if (earlier.energy() != null) {
                joinTime = earlier.energy().joinTime();
                joinJoules = earlier.energy().joinJoules();
            }
        }
    }

    void skipPast(long storedSequence) {
        sequence = Math.max(sequence, storedSequence);
    }

    static Totals totalsIn(@Nullable NodePowerStatus status) {
        if (status == null || status.energy() == null) {
            return Totals.ZERO;
        }
        NodePowerStatus.Energy energy = status.energy();
        return new Totals(
                Map.of(
                        Component.Node,
                        total(energy.nodeJoules(), energy.nodeGapSeconds()),
                        Component.CpuAndMemory,
                        total(energy.cpuAndMemoryJoules(), energy.cpuAndMemoryGapSeconds())),
                total(requireNonNullElse(status.energyJoules(), 0L), energy.gapSeconds()),
                status.gpus().stream()
                        .filter(gpu -> gpu.id() != null && gpu.energyJoules() != null)
                        .collect(toMap(
                                NodePowerStatus.Gpu::id,
                                gpu -> total(requireNonNull(gpu.energyJoules()), 0),
                                (first, twin) -> first)));
    }

    private static Total total(long joules, long gapSeconds) {
        return new Total((double) joules, (double) gapSeconds);
    }

    NodePowerStatus next(
            AgentState state,
            NodePowerSpec spec,
            @Nullable String accountingProblem,
            NodePowerStatus.@Nullable IdleBaseline idleBaseline,
            @Nullable TopPods topPods,
            Instant now) {
        Snapshot snapshot = state.snapshot();
        MeasuredPower power = snapshot.reported();
        GpuSnapshot gpus = snapshot.gpus();
        long joules = (long) snapshot.totals().reported().joules();
        if (!Objects.equals(joinTime, spec.joinTime())) {
            joinTime = spec.joinTime();
            joinJoules = joules;
        }
        return NodePowerStatusBuilder.builder()
                .state(power == null ? NodePowerStatus.State.Unmeasured : NodePowerStatus.State.Measuring)
                .reason(Printable.of(Explanation.of(snapshot), LONGEST_SUMMARY))
                .watts(power == null ? null : whole(power.watts()))
                .rawWatts(power == null || power.rawWatts() == power.watts() ? null : whole(power.rawWatts()))
                .averageWatts(snapshot.averageWatts() == null ? null : whole(snapshot.averageWatts()))
                .source(power == null ? null : power.source())
                .scope(power == null ? null : Scope.valueOf(power.component().name()))
                .energyJoules(joules > 0 ? joules : null)
                .energy(energy(snapshot.totals(), snapshot.nodeEnergy()))
                .sources(sources(snapshot.sources()))
                .handles(handles(state))
                .agent(new NodePowerStatus.Agent(
                        identity.podUid(),
                        Api.timestamp(identity.startTime()),
                        identity.version(),
                        spec.reportIntervalSeconds(),
                        state.checkpointProblem(),
                        accountingProblem,
                        gpus.hang() == null ? null : gpus.hang().toSeconds()))
                .sequence(++sequence)
                .reportTime(Api.timestamp(now))
                .gpuWatts(rounded(gpus.watts()))
                .gpusMeasured(gpus.expected() == 0 ? null : gpus.measured() + "/" + gpus.expected())
                .gpus(gpus(
                        gpus,
                        snapshot.totals(),
                        topPods == null ? Map.of() : state.gpuHolders().byGpu()))
                .idleBaseline(idleBaseline)
                .topPods(topPods == null ? null : pods(topPods))
                .topPodsProblem(topPods == null ? null : topPods.problem())
                .build();
    }

    private NodePowerStatus.Energy energy(Totals totals, MeasuredEnergy measured) {
        return EnergyBuilder.builder()
                .nodeJoules((long) totals.of(Component.Node).joules())
                .nodeGapSeconds((long) totals.of(Component.Node).gapSeconds())
                .cpuAndMemoryJoules((long) totals.of(Component.CpuAndMemory).joules())
                .cpuAndMemoryGapSeconds((long) totals.of(Component.CpuAndMemory).gapSeconds())
                .gapSeconds((long) totals.reported().gapSeconds())
                .joinTime(joinTime)
                .joinJoules(joinJoules)
                .measuredJoules(Math.round(measured.joules()))
                .measuredMillis(Math.round(measured.seconds() * 1000))
                .build();
    }

    private static NodePowerStatus.Handles handles(AgentState state) {
        HandleCounts own = state.handles();
        IpmiUsers ipmi = state.ipmiUsers();
        return ipmi == null
                ? new NodePowerStatus.Handles(own.device(), own.total(), own.baseline(), null, null, null)
                : new NodePowerStatus.Handles(
                        own.device(), own.total(), own.baseline(), ipmi.users(), ipmi.limit(), ipmi.pressure());
    }

    private static List<NodePowerStatus.Source> sources(List<SourceReport> reports) {
        List<String> reasons = Explanation.withoutRepeats(reports);
        int longest = longestThatFits(reasons, REASON_BUDGET);
        return IntStream.range(0, reports.size())
                .mapToObj(i -> {
                    SourceReport report = reports.get(i);
                    return new NodePowerStatus.Source(
                            report.name(),
                            NodePowerStatus.SourceState.valueOf(report.state().name()),
                            Printable.of(reasons.get(i), longest),
                            report.watts() == null ? null : whole(report.watts()),
                            report.flags().stream().map(Flag::name).toList(),
                            report.rejected() == 0 ? null : report.rejected());
                })
                .toList();
    }

    private static List<NodePowerStatus.Gpu> gpus(
            GpuSnapshot snapshot, Totals totals, Map<String, GpuHolding> holdings) {
        List<GpuReport> gpus =
                snapshot.gpus().stream().limit(NodePowerStatus.MAX_GPUS).toList();
        List<String> reasons = Explanation.ofGpus(gpus);
        int longest = longestThatFits(reasons, GPU_REASON_BUDGET);
        return IntStream.range(0, gpus.size())
                .mapToObj(i -> {
                    GpuReport gpu = gpus.get(i);
                    long joules = (long)
                            totals.gpus().getOrDefault(gpu.id(), Total.ZERO).joules();
                    GpuHolding holding = holdings.get(gpu.id());
                    return new NodePowerStatus.Gpu(
                            gpu.id(),
                            NodePowerStatus.SourceState.valueOf(gpu.state().name()),
                            reasons.get(i).isEmpty() ? null : Printable.of(reasons.get(i), longest),
                            rounded(gpu.watts()),
                            gpu.limitWatts() == null ? null : whole(gpu.limitWatts()),
                            gpu.throttledSeconds() == null ? null : Math.round(gpu.throttledSeconds()),
                            joules > 0 ? joules : null,
                            holding == null ? null : holding.holders().size(),
                            holding == null ? null : largestHolder(holding));
                })
                .toList();
    }

    private static List<NodePowerStatus.Pod> pods(TopPods top) {
        return top.pods().stream()
                .map(pod -> new NodePowerStatus.Pod(pod.namespace(), pod.name(), pod.watts()))
                .toList();
    }

    private static @Nullable String largestHolder(GpuHolding holding) {
        return holding.holders().stream()
                .max(comparingDouble(GpuHolding.Holder::fraction))
                .map(holder -> holder.name().namespace() + "/" + holder.name().name())
                .orElse(null);
    }

    private static @Nullable Integer rounded(@Nullable Double watts) {
        return watts == null ? null : (int) Math.round(watts);
    }

    private static int longestThatFits(List<String> reasons, int budget) {
        return IntStream.iterate(budget, limit -> limit - 10)
                .filter(limit -> reasons.stream()
                                .mapToInt(reason -> Math.min(reason.length(), limit))
                                .sum()
                        <= budget)
                .findFirst()
                .orElseThrow();
    }

    /** A known reading is never shown as 0. */
    private static int whole(double watts) {
        return (int) Math.max(1, Math.round(watts));
    }
}
