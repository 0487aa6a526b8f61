package io.powermon.agent.attribution;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.MeasuredEnergy;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.sampling.Totals;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.api.Scope;
import io.powermon.energy.Component;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The system keeps one CPU busy, and the CPUs draw 100 W. */
class PodRankingTest {
    private static final long SECOND = 1_000_000_000;

    private final PodRanking ranking = new PodRanking();
    private final Map<String, Integer> busyCpus = new HashMap<>();
    private final Map<String, Long> cpuNanos = new HashMap<>();
    private Set<Flag> flags = Set.of();
    private Double gpuWatts;
    private String holder;
    private long nanos;
    private long nodeNanos;
    private TopPods top;

    private List<String> sample(double nodeWatts) {
        nanos += 5 * SECOND;
        busyCpus.forEach((pod, cpus) -> cpuNanos.merge(pod, 5 * SECOND * cpus, Long::sum));
        cpuNanos.keySet().retainAll(busyCpus.keySet());
        nodeNanos += 5
                * SECOND
                * (1 + busyCpus.values().stream().mapToInt(cpus -> cpus).sum());
        var counter = new EnergyCounter.State(0, 0, 0);
        var gpus = gpuWatts == null
                ? GpuSnapshot.NONE
                : new GpuSnapshot(
                        List.of(new GpuReport(
                                "gpu", SourceState.Working, "", gpuWatts, null, null, 1.0, true, List.of(), counter)),
                        null);
        var holding = new GpuHolding(
                Stream.ofNullable(holder)
                        .map(pod -> new GpuHolding.Holder(pod, new PodName("lab", pod), 1))
                        .toList(),
                false);
        top = ranking.update(
                new NodeObservation(
                        "boot",
                        nanos,
                        counter,
                        0,
                        Scope.Node,
                        Total.ZERO,
                        false,
                        new CpuUsage(nodeNanos, 0, Map.copyOf(cpuNanos)),
                        cpuNanos.keySet().stream().collect(toMap(pod -> pod, pod -> new PodName("lab", pod))),
                        gpus,
                        Map.of("gpu", holding)),
                new Snapshot(
                        new MeasuredPower("dcmi", Component.Node, nodeWatts, nodeWatts, 0, false),
                        null,
                        Map.of(
                                Component.CpuAndMemory,
                                new MeasuredPower("rapl", Component.CpuAndMemory, 100, 100, 0, false)),
                        List.of(new SourceReport("dcmi", SourceState.Working, "", nodeWatts, flags, 0, 0L)),
                        Totals.ZERO,
                        new MeasuredEnergy(0, 0),
                        Map.of(),
                        gpus,
                        0),
                null);
        return top.pods().stream().map(pod -> pod.name() + " " + pod.watts()).toList();
    }

    @Test
    void theEightLargestPodsAreListedFromTheSecondSampleOn() {
        IntStream.rangeClosed(1, 10).forEach(i -> busyCpus.put("p" + i, i));
        assertThat(sample(560)).isEmpty();
        assertThat(top.problem()).contains("just started");

        assertThat(sample(560)).hasSize(8).startsWith("p10 100").endsWith("p3 30");
        assertThat(top.problem()).isNull();
    }

    @Test
    void aNewJobHasItsPartOfTheLatestReadingAtOnce() {
        sample(300);
        busyCpus.put("job", 9);

        assertThat(sample(1000)).containsExactly("job 900");
    }

    @Test
    void afterAGpuJobTheOtherPodsStayListedAndALaggingBmcChargesNoneOfThem() {
        busyCpus.put("web", 3);
        holder = "train";
        gpuWatts = 400.0;
        sample(800);
        assertThat(sample(800)).containsExactly("train 400", "web 300");

        holder = null;
        gpuWatts = 20.0;
        assertThat(sample(800)).containsExactly("web 300");
        assertThat(sample(420)).containsExactly("web 75");
        assertThat(top.problem()).contains("may count too low");

        IntStream.range(0, 4).forEach(any -> sample(420));
        assertThat(sample(420)).containsExactly("web 300");
        assertThat(top.problem()).isNull();
    }

    @Test
    void aFrozenReadingIsNotDivided() {
        busyCpus.put("web", 3);
        flags = Set.of(Flag.Frozen);
        sample(800);

        assertThat(sample(800)).containsExactly("web 75");
        assertThat(top.problem()).contains("no whole-node reading that can be believed");
    }
}
