package io.powermon.agent.attribution;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.sampling.TopPods.PodWatts;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.api.NodePowerStatus;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.plausibility.Disproof;
import io.powermon.energy.reading.Flag;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks the node's largest pods, for its status. A report can stand for minutes, so this divides the latest readings and
 * not the last interval's energy: each GPU's among its holders, and the rest by the CPU time since the last observation.
 */
public final class PodRanking {

    private static final Comparator<PodWatts> LARGEST_FIRST = comparingInt(PodWatts::watts)
            .reversed()
            .thenComparing(PodWatts::namespace)
            .thenComparing(PodWatts::name);

    /** The CPU time of a shorter interval is mostly the agent's own. */
    private static final long SHORTEST_INTERVAL_NANOS = Duration.ofMillis(400).toNanos();

    /** A smaller part of the node's watts is not worth a warning. */
    private static final double NOTABLE_SHARE = 0.1;

    private final Deque<GpuWatts> recentGpuWatts = new ArrayDeque<>();
    private @Nullable CpuUsage lastCpu;
    private long lastCpuNanos;

    /** By pod UID. Null until there are two observations. */
    private @Nullable Map<String, Double> cpuShares;

    private record GpuWatts(long nanos, double watts) {}

    /** What the node draws beside its GPUs. With a {@code problem} it may be more. */
    private record NonGpuPower(double watts, @Nullable String problem) {}

    /** {@code unassigned} says why some power may reach no pod. */
    public TopPods update(NodeObservation now, Snapshot sample, @Nullable String unassigned) {
        updateCpuShares(now);
        NonGpuPower rest = nonGpuPower(now, sample);
        Map<PodName, Double> watts = new HashMap<>();
        double unnamedShare = 0;
        for (var share : requireNonNullElse(cpuShares, Map.<String, Double>of()).entrySet()) {
            PodName name = now.names().get(share.getKey());
            if (name == null) {
                unnamedShare += share.getValue();
            } else {
                watts.merge(name, share.getValue() * rest.watts, Double::sum);
            }
        }
        for (GpuReport gpu : now.gpus().gpus()) {
            GpuHolding holding = now.gpuHolders().get(gpu.id());
            double whole = requireNonNullElse(gpu.watts(), 0.0);
            if (holding != null) {
                holding.holders().forEach(holder -> watts.merge(holder.name(), holder.fraction() * whole, Double::sum));
            }
        }
        return new TopPods(
                watts.entrySet().stream()
                        .map(pod -> new PodWatts(
                                pod.getKey().namespace(), pod.getKey().name(), (int) Math.round(pod.getValue())))
                        .filter(pod -> pod.watts() > 0)
                        .sorted(LARGEST_FIRST)
                        .limit(NodePowerStatus.MAX_TOP_PODS)
                        .toList(),
                Stream.of(
                                unassigned,
                                cpuShares == null ? "the agent has just started, so only GPUs count" : null,
                                rest.problem,
                                now.gpus().isPartial()
                                        ? "a GPU has no reading, so its holder is not charged for it"
                                        : null,
                                unnamedShare > NOTABLE_SHARE ? "a busy pod's name is not known" : null)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
    }

    private void updateCpuShares(NodeObservation now) {
        CpuUsage cpu = now.cpu();
        CpuUsage before = lastCpu;
        if (cpu == null || before == null) {
            cpuShares = null;
        } else if (now.nanos() - lastCpuNanos < SHORTEST_INTERVAL_NANOS) {
            return;
        } else {
            Map<String, Double> nanos = new HashMap<>();
            cpu.byPod().forEach((pod, total) -> {
                if (!before.unreadable().contains(pod)) {
                    nanos.put(pod, (double) Math.max(0, total - before.byPod().getOrDefault(pod, 0L)));
                }
            });
            // The node's time includes that of the system, and of the pods that have just ended.
            double all = Math.max(
                    (double) Math.max(1, cpu.nodeNanos() - before.nodeNanos()),
                    nanos.values().stream().mapToDouble(Double::doubleValue).sum());
            nanos.replaceAll((pod, own) -> own / all);
            cpuShares = nanos;
        }
        lastCpu = cpu;
        lastCpuNanos = now.nanos();
    }

    /** It is never less than what the CPUs and memory draw, which no BMC's lag affects. */
    private NonGpuPower nonGpuPower(NodeObservation now, Snapshot sample) {
        recentGpuWatts.removeIf(old -> MonotonicClock.seconds(now.nanos() - old.nanos) > Disproof.LONGEST_LAG_SECONDS);
        recentGpuWatts.add(
                new GpuWatts(now.nanos(), requireNonNullElse(now.gpus().watts(), 0.0)));
        MeasuredPower cpus = sample.power(Component.CpuAndMemory);
        double least = cpus == null ? 0 : cpus.watts();
        MeasuredPower node = sample.reported();
        if (node == null || node.component() != Component.Node || mayBeTooHigh(node, sample)) {
            return new NonGpuPower(
                    least,
                    "the node has no whole-node reading that can be believed, so only "
                            + (cpus == null ? "GPUs count" : "CPUs, memory and GPUs count"));
        }
        // A BMC that lags may still show the most that the GPUs have drawn, or not yet.
        DoubleSummaryStatistics gpus =
                recentGpuWatts.stream().mapToDouble(GpuWatts::watts).summaryStatistics();
        return new NonGpuPower(
                Math.max(least, node.watts() - gpus.getMax()),
                gpus.getMax() - gpus.getMin() > NOTABLE_SHARE * node.watts()
                        ? "the GPUs' power has just changed, and the BMC may lag that, so the rest of the node may count too low"
                        : null);
    }

    private static boolean mayBeTooHigh(MeasuredPower power, Snapshot sample) {
        return sample.sources().stream()
                .filter(source -> source.name().equals(power.source()))
                .anyMatch(source ->
                        source.flags().contains(Flag.Frozen) || source.flags().contains(Flag.Disputed));
    }
}
