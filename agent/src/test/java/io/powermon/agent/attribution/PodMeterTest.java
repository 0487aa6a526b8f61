package io.powermon.agent.attribution;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.PodSnapshot.Series;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.api.Scope;
import io.powermon.energy.Component;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.SourceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A node that draws 1,000 W. The pods {@code web} and {@code web#2} have one name, as a StatefulSet's do. */
class PodMeterTest {
    private static final long SECOND = 1_000_000_000;

    private final PodMeter meter = new PodMeter();
    private final Map<String, Integer> busyCpus = new HashMap<>();
    private final Map<String, Long> cpuNanos = new HashMap<>();
    private Scope scope = Scope.Node;
    private Map<String, GpuHolding> holdings = Map.of();
    private GpuSnapshot gpus = GpuSnapshot.NONE;
    private EnergyCounter.State metered = new EnergyCounter.State(5e8, 0, 0);
    private long nanos;
    private long allPods;

    PodMeterTest() {
        observe();
    }

    private static PodName name(String uid) {
        return new PodName("lab", uid.replaceFirst("#.*", ""));
    }

    private static Series series(String pod) {
        return new Series(name(pod), Component.Node);
    }

    private void run(int samples) {
        for (int sample = 0; sample < samples; sample++) {
            nanos += 5 * SECOND;
            busyCpus.forEach((pod, cpus) -> {
                cpuNanos.merge(pod, 5 * SECOND * cpus, Long::sum);
                allPods += 5 * SECOND * cpus;
            });
            cpuNanos.keySet().retainAll(busyCpus.keySet());
            metered = scope == null
                    ? new EnergyCounter.State(metered.joules(), metered.gapSeconds() + 5, nanos)
                    : new EnergyCounter.State(metered.joules() + 5000, metered.gapSeconds(), nanos);
            observe();
        }
    }

    /** The system keeps one CPU busy. */
    private void observe() {
        meter.update(
                new NodeObservation(
                        "boot",
                        nanos,
                        metered,
                        metered.countedUntilNanos() / 1_000_000,
                        scope,
                        Total.ZERO,
                        false,
                        new CpuUsage(allPods + nanos, allPods, Map.copyOf(cpuNanos)),
                        cpuNanos.keySet().stream()
                                .filter(uid -> !uid.equals("nameless"))
                                .collect(toMap(uid -> uid, PodMeterTest::name)),
                        gpus,
                        holdings),
                nanos + 21 * SECOND);
    }

    /** One GPU, which draws 400 W and has just been read. */
    private void readGpuAfter(int seconds) {
        long at = nanos + seconds * SECOND;
        var total = new EnergyCounter.State(400.0 * at / SECOND, 0, at);
        gpus = new GpuSnapshot(
                List.of(new GpuReport("gpu", SourceState.Working, "", 400.0, null, null, 1.0, true, List.of(), total)),
                null);
    }

    private Map<Series, Double> joules() {
        return meter.snapshot().joules();
    }

    private Map<Series, Double> watts() {
        return meter.snapshot().watts();
    }

    private static double sum(Map<Series, Double> values) {
        return values.values().stream().mapToDouble(value -> value).sum();
    }

    @Test
    void theNodeIsDividedByCpuTimeFromTheFirstObservationOn() {
        busyCpus.putAll(Map.of("a", 3, "b", 4));
        run(2);

        assertThat(watts())
                .containsEntry(series("a"), 375.0)
                .containsEntry(series("b"), 500.0)
                .containsEntry(new Series(PodMeter.SYSTEM, Component.Node), 125.0);
        assertThat(joules()).containsEntry(series("a"), 3750.0);
        assertThat(sum(joules())).isEqualTo(10_000);
    }

    @Test
    void anEndedPodLosesItsWattsAtOnceAndItsTotalAfterFiveMinutes() {
        busyCpus.put("job", 1);
        run(2);
        busyCpus.clear();

        run(1);
        assertThat(watts()).doesNotContainKey(series("job"));
        run(60);
        assertThat(joules()).containsEntry(series("job"), 5000.0);
        run(1);
        assertThat(joules()).doesNotContainKey(series("job")).containsKey(new Series(PodMeter.SYSTEM, Component.Node));
    }

    @Test
    void wattsByCpuTimeAreAbsentWhileABmcMayStillShowTheGpusOfAnEndedHolder() {
        busyCpus.put("web", 1);
        holdings = Map.of("gpu", new GpuHolding(List.of(new GpuHolding.Holder("train", name("train"), 1)), false));
        run(2);
        assertThat(watts()).containsKey(series("web"));

        holdings = Map.of();
        run(6);
        assertThat(watts()).doesNotContainKey(series("web"));
        run(1);
        assertThat(watts()).containsEntry(series("web"), 500.0);
    }

    @Test
    void aPodThatTakesTheNameOfAnEndedOneGoesOnFromItsTotal() {
        busyCpus.put("web", 1);
        run(2);
        busyCpus.clear();
        busyCpus.put("web#2", 1);
        run(70);

        assertThat(joules()).containsEntry(series("web"), 72 * 2500.0);
    }

    @Test
    void podsPastTheBoundOrWithNoNameAreAddedUpUntilThereIsRoom() {
        IntStream.range(0, PodMeter.MAX_PODS).forEach(pod -> busyCpus.put("early-" + pod, 0));
        run(1);
        busyCpus.putAll(Map.of("late", 2, "nameless", 1));
        run(1);

        var other = new Series(PodMeter.OTHER, Component.Node);
        assertThat(joules()).hasSize(PodMeter.MAX_PODS + 3).containsEntry(other, 3750.0);
        assertThat(watts()).containsEntry(other, 750.0);
        assertThat(sum(joules())).isEqualTo(10_000);

        busyCpus.remove("early-0");
        run(70);

        assertThat(watts()).containsEntry(other, 250.0).containsEntry(series("late"), 500.0);
        assertThat(sum(joules())).isEqualTo(72 * 5000);
    }

    @Test
    void withoutAReadingThereAreNoWattsAndTheTotalsStay() {
        busyCpus.put("a", 1);
        run(1);
        scope = null;
        observe();
        assertThat(watts()).isEmpty();

        run(100);
        assertThat(watts()).isEmpty();
        assertThat(joules()).containsEntry(series("a"), 2500.0);

        scope = Scope.CpuAndMemory;
        run(1);
        assertThat(watts())
                .containsEntry(new Series(name("a"), Component.CpuAndMemory), 500.0)
                .doesNotContainKey(series("a"));
    }

    @Test
    void aGpuGoesToItsHolderAndOnlyTheRestByCpuTime() {
        busyCpus.putAll(Map.of("train", 0, "build", 1));
        holdings = Map.of("gpu", new GpuHolding(List.of(new GpuHolding.Holder("train", name("train"), 0.75)), true));
        readGpuAfter(0);
        observe();
        for (int sample = 0; sample < 3; sample++) {
            readGpuAfter(5);
            run(1);
        }

        var held = new Series(name("train"), Component.Gpu);
        assertThat(watts())
                .containsEntry(held, 300.0)
                .containsEntry(new Series(PodMeter.UNASSIGNED, Component.Gpu), 100.0)
                .containsEntry(series("build"), 300.0);
        assertThat(joules()).containsEntry(held, 4500.0);
        assertThat(sum(joules())).isEqualTo(15_000);

        run(5); // the node's energy waits for a GPU that is read seldom
        assertThat(watts()).containsKey(held).doesNotContainKey(series("build"));
    }

    @Test
    void aGpuWhoseReadingBeginsIsNotAlsoInThePodsPartOfTheNode() {
        busyCpus.put("build", 1);
        run(1);
        assertThat(sum(watts())).isEqualTo(1000);

        readGpuAfter(5);
        run(1);
        assertThat(watts()).containsOnlyKeys(new Series(PodMeter.UNASSIGNED, Component.Gpu));
        observe();
        assertThat(watts()).doesNotContainKey(series("build"));

        readGpuAfter(5);
        run(1);
        assertThat(watts()).containsEntry(series("build"), 300.0);
    }

    @Test
    void aGpusLateEnergyDoesNotShowOtherPodsAtZeroWatts() {
        busyCpus.put("build", 1);
        readGpuAfter(5);
        run(1);
        EnergyCounter.State total = gpus.gpus().get(0).counter();
        gpus = new GpuSnapshot(
                List.of(new GpuReport(
                        "gpu", SourceState.Failing, "lost", null, null, null, null, false, List.of(), total)),
                null);
        run(3);

        readGpuAfter(5);
        run(1);

        assertThat(watts()).doesNotContainKey(series("build"));
        assertThat(sum(joules())).isEqualTo(25_000);
    }

    @Property(tries = 10, seed = "7")
    void totalsOnlyGrowAndTheirGrowthIsTheNodes(@ForAll long seed) {
        var random = new Random(seed);
        var node = new PodMeterTest();
        double grown = 0;
        for (int step = 0; step < 200; step++) {
            node.busyCpus.keySet().removeIf(pod -> random.nextInt(8) == 0);
            for (int more = random.nextInt(30); more > 0; more--) {
                node.busyCpus.put("pod-" + random.nextInt(3000) + "#" + step, random.nextInt(3));
            }
            node.scope = random.nextInt(10) == 0 ? null : random.nextBoolean() ? Scope.Node : Scope.CpuAndMemory;
            Map<Series, Double> before = node.joules();
            node.run(1);
            for (var total : node.joules().entrySet()) {
                double growth = total.getValue() - before.getOrDefault(total.getKey(), 0.0);
                assertThat(growth).isNotNegative();
                grown += growth;
            }
            assertThat(node.joules().keySet().stream()
                            .map(Series::pod)
                            .distinct()
                            .count())
                    .isLessThanOrEqualTo(PodMeter.MAX_PODS + 3);
        }
        assertThat(grown).isCloseTo(node.metered.joules() - 5e8, within(1e-3));
    }
}
