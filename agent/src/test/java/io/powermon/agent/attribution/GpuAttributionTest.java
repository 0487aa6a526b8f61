package io.powermon.agent.attribution;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.gpu.FakeGpus;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.TotalsMapper;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.spool.AttributionMapper;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.api.SettingsBuilder;
import io.powermon.energy.Component;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real meter and attribution on a node with two GPUs, whose other parts draw 300 W. The pod {@code build} is always busy. */
class GpuAttributionTest {
    private static final long SECOND = 1_000_000_000;

    private final FakeClock clock = new FakeClock();
    private final FakeGpus gpus = new FakeGpus();
    private final FakeSource bmc = FakeSource.bmc("dcmi", 400);
    private final Deque<Double> bmcBacklog = new ArrayDeque<>();
    private final Map<String, List<String>> holders = new HashMap<>(Map.of("a", List.of(), "b", List.of()));
    private final List<Period> periods = new ArrayList<>();
    private double cpuWatts = 120;
    private double cpuJoules;
    private boolean bmcLeavesGpusOut;
    private MeterRig rig = rig(List.of(bmc));
    private AttributionState state = new AttributionState();
    private AccountingConfig config =
            new AccountingConfig("all", new Accounting(0, 0, null), new Machine(64, true), null);
    private String boot = "boot";
    private double restWatts = 300;
    private int lagSamples;
    private boolean away;
    private double heldFraction = 1;
    private boolean bmcFails;
    private double busyCpus = 32;
    private long buildNanos;

    GpuAttributionTest() {
        gpus.watts.putAll(Map.of("a", 50.0, "b", 50.0));
    }

    private MeterRig rig(List<PowerSource> node) {
        var rapl = new FakeSource(
                "rapl",
                PowerSource.Responder.KERNEL,
                () -> new Reading.Counters(
                        List.of(new CounterValue("package", Math.round(cpuJoules * 1e6), CounterValue.UNKNOWN_RANGE)),
                        "",
                        null));
        return new MeterRig(clock, null, node, List.of(rapl)).withGpus(gpus, false);
    }

    private void run(int samples) {
        for (int i = 0; i < samples; i++) {
            gpus.run(5);
            cpuJoules += 5 * cpuWatts;
            double gpuWatts = gpus.watts.values().stream()
                    .filter(Objects::nonNull)
                    .mapToDouble(Double::doubleValue)
                    .sum();
            bmcBacklog.add(restWatts + (bmcLeavesGpusOut ? 0 : gpuWatts));
            bmc.reads(bmcBacklog.size() > lagSamples ? bmcBacklog.remove() : bmcBacklog.element());
            if (bmcFails) {
                bmc.fails(SourceState.Failing, SourceFault.Kind.DEVICE);
            }
            buildNanos += (long) (busyCpus * 5 * SECOND);
            Snapshot snapshot = rig.sampleAfter(5);
            if (!away) {
                observe(snapshot);
            }
        }
    }

    private void observe(Snapshot snapshot) {
        Map<String, Long> cpu = new HashMap<>(Map.of("build", buildNanos));
        Map<String, GpuHolding> holdings = new HashMap<>();
        holders.forEach((gpu, pods) -> {
            pods.forEach(pod -> cpu.put(pod, 0L));
            holdings.put(
                    gpu,
                    new GpuHolding(
                            pods.stream()
                                    .map(pod -> new GpuHolding.Holder(
                                            pod, new PodName("lab", pod), heldFraction / pods.size()))
                                    .toList(),
                            pods.size() > 1));
        });
        EnergyCounter.State metered = rig.meter.state().reported();
        Scope scope = snapshot.reported() == null
                ? null
                : Scope.valueOf(snapshot.reported().component().name());
        periods.addAll(state.update(
                new NodeObservation(
                        boot,
                        clock.nanos(),
                        metered,
                        metered.countedUntilNanos() / 1_000_000,
                        scope,
                        snapshot.totals().of(Component.CpuAndMemory),
                        snapshot.hasFlag(Flag.BelowGpus),
                        new CpuUsage(buildNanos, buildNanos, cpu),
                        Map.of(),
                        snapshot.gpus(),
                        holdings),
                config));
    }

    /** Forgets the periods so far. */
    private void settle() {
        run(12);
        state.close(config);
        periods.clear();
    }

    private void close() {
        periods.addAll(state.close(config));
    }

    private long gpuJoules(String pod) {
        return periods.stream()
                .flatMap(period -> period.pods().stream())
                .filter(line -> line.uid().equals(pod))
                .mapToLong(line -> line.share().gpuOrNone().joules())
                .sum();
    }

    private Map<String, GpuShare> gpuSharesOfFirstPeriod() {
        return periods.get(0).pods().stream()
                .filter(line -> line.share().gpu() != null)
                .collect(toMap(
                        EnergyRecordSpec.PodShare::uid, line -> line.share().gpu()));
    }

    private Share share(String pod) {
        return periods.stream()
                .flatMap(period -> period.pods().stream())
                .filter(share -> share.uid().equals(pod))
                .map(EnergyRecordSpec.PodShare::share)
                .reduce(Share.NONE, GpuAttributionTest::plus);
    }

    private Share unassignedGpu() {
        return periods.stream()
                .map(period -> period.unassigned().gpuOrNone())
                .map(gpu -> new Share(gpu.activeJoules(), gpu.idleJoules()))
                .reduce(Share.NONE, GpuAttributionTest::plus);
    }

    private static Share plus(Share one, Share other) {
        return new Share(one.activeJoules() + other.activeJoules(), one.idleJoules() + other.idleJoules());
    }

    private long allJoules() {
        return periods.stream()
                .flatMap(period -> period.shares())
                .mapToLong(Share::joules)
                .sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void aHolderPaysForItsGpuAndItsNeighbourForNoneOfItHoweverTheBmcLags(int lag) {
        lagSamples = lag;
        settle();
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 700.0);
        run(24);
        close();
        assertThat(share("build").joules()).as("while the Job runs").isCloseTo(300 * 120, withinPercentage(0.1));

        gpus.watts.put("a", 50.0);
        run(6);
        holders.put("a", List.of());
        run(1);
        close();

        assertThat(gpuJoules("train")).isCloseTo(700 * 120 + 50 * 35, withinPercentage(0.1));
        assertThat(share("train").joules()).isEqualTo(gpuJoules("train"));
        assertThat(share("build").joules()).isCloseTo(300 * 155, withinPercentage(0.1));
        assertThat(unassignedGpu().idleJoules())
                .as("the GPU that nobody held")
                .isCloseTo(50 * 155, withinPercentage(0.1));
    }

    @Test
    void aHolderThatEndsBeforeTheBmcHasCaughtUpIsWholeWhenItsPeriodCloses() {
        lagSamples = 4;
        settle();
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 700.0);
        run(12);
        holders.put("a", List.of());
        gpus.watts.put("a", 50.0);
        for (int sample = 0; sample < 10 && !state.hasEndedPod(); sample++) {
            run(1);
        }

        assertThat(state.hasEndedPod()).isTrue();
        close();
        assertThat(gpuJoules("train")).isCloseTo(700 * 60 + 50 * 5, withinPercentage(0.1));
    }

    @Test
    void gpuEnergyThatTheBmcHasLongShownIsNotAddedAgainWhenTheBmcFails() {
        holders.put("a", List.of("train"));
        settle();
        gpus.joules.merge("a", 2000.0, Double::sum); // as when a counter is read again after a hang
        run(10);
        bmcFails = true;
        run(10);
        close();

        assertThat(gpuJoules("train")).isCloseTo(20 * 250, withinPercentage(1));
    }

    @Test
    void theBurstThatStartsAGpuJobIsNotTakenForTheRestOfTheNodeFromThenOn() {
        settle();
        restWatts = 600;
        run(1);
        state.close(config);
        restWatts = 300;
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 700.0);
        run(5);
        close();

        assertThat(share("build").joules()).isCloseTo(300 * 25, withinPercentage(20));
    }

    @Test
    void twoHoldersOfOneGpuAddUpToItAsEstimates() {
        holders.put("a", List.of("one", "two"));
        settle();
        run(10);
        close();

        assertThat(gpuSharesOfFirstPeriod())
                .isEqualTo(Map.of("one", new GpuShare(1250, 0, 1250, true), "two", new GpuShare(1250, 0, 1250, true)));
    }

    @Test
    void aHeldGpuIsUnusedOnlyBetweenTwoSamplesThatFoundItDoingNothing() {
        holders.put("a", List.of("notebook"));
        gpus.utilization = 0.9;
        settle();
        for (Double utilization : new Double[] {0.0, 0.9, 0.0, 0.0, 0.0, null, null}) {
            gpus.utilization = utilization;
            run(1);
        }
        close();

        assertThat(gpuSharesOfFirstPeriod()).isEqualTo(Map.of("notebook", new GpuShare(7 * 250, 0, 2 * 250, false)));
    }

    @Test
    void withNoWordFromTheKubeletGpuEnergyIsUnassignedAndNotIdle() {
        holders.clear();
        settle();
        run(10);
        close();

        assertThat(unassignedGpu()).isEqualTo(new Share(5000, 0));
        assertThat(periods).allMatch(period -> period.gpuCoverage() == GpuCoverage.Partial);
        assertThat(share("build").joules()).isEqualTo(15_000);
    }

    @Test
    void withNoWholeNodeReadingTheGpusAreMeteredOnTopOfCpuAndMemory() {
        rig = rig(List.of());
        holders.put("a", List.of("train"));
        settle();
        run(10);
        close();

        assertThat(allJoules()).isEqualTo((120 + 100) * 50);
        assertThat(List.of(share("build").joules(), gpuJoules("train"))).containsExactly(6000L, 2500L);
    }

    @Test
    void theIdleBaselineIsLearnedWithoutTheGpusAndNotWhileTheBmcLags() {
        config = new AccountingConfig("all", Accounting.DEFAULTS, config.machine(), null);
        lagSamples = 3;
        busyCpus = 1;
        run(2);
        gpus.watts.put("a", 250.0);
        run(12);
        settle();
        run(10);
        close();

        assertThat(share("build")).isEqualTo(new Share(0, 300 * 50));
    }

    /** The node rests until it has learned its baselines. */
    private void restWithABmcThatLeavesGpusOut() {
        config = new AccountingConfig("all", Accounting.DEFAULTS, config.machine(), null);
        bmcLeavesGpusOut = true;
        busyCpus = 1;
        run(80);
        settle();
    }

    /** It adds 150 W to the CPUs, and 165 W at the wall. */
    private void startTheBuild() {
        busyCpus = 32;
        cpuWatts += 150;
        restWatts += 165;
    }

    @ParameterizedTest
    @ValueSource(doubles = {140, 400, 700})
    void besideAGpuThatTheBmcLeavesOutANeighbourPaysForWhatItsCpusDrew(double gpuWatts) {
        restWithABmcThatLeavesGpusOut();
        holders.put("a", List.of("train"));
        gpus.watts.put("a", gpuWatts);
        startTheBuild();
        run(60);
        close();

        assertThat(share("build").activeJoules()).isBetween(150 * 300L - 5, 165 * 300L);
        assertThat(share("build").joules()).isBetween(270 * 300L - 5, 465 * 300L);

        gpus.watts.put("a", 50.0);
        holders.put("a", List.of());
        run(8);
        close();
        assertThat(gpuJoules("train")).isCloseTo(Math.round(gpuWatts * 300 + 50 * 5), withinPercentage(0.1));
    }

    @ParameterizedTest
    @ValueSource(doubles = {230, 260, 340})
    void aJobTooShortToDisproveTheBmcHoldsBackNoPeriodAndIsMarkedPartial(double bmcWatts) {
        bmcLeavesGpusOut = true;
        restWatts = bmcWatts;
        settle();
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 650.0);
        run(5);
        holders.put("a", List.of());
        gpus.watts.put("a", 50.0);
        run(18);

        assertThat(state.hasEndedPod()).isTrue();
        close();
        assertThat(gpuJoules("train"))
                .as("at least a minute of the room above the CPUs")
                .isBetween(Math.round(60 * (bmcWatts - cpuWatts)), 650 * 25 + 50 * 5L);
        assertThat(periods).allMatch(period -> period.gpuCoverage() == GpuCoverage.Partial);
    }

    private void pulse(int samples) {
        for (int sample = 0; sample < samples; sample++) {
            gpus.watts.put("a", sample % 2 == 0 ? 100.0 : 700.0);
            run(1);
        }
        close();
    }

    @Test
    void aReadingThatAPulsingGpuDisprovesIsNotBilledAndThePeriodSaysSo() {
        restWithABmcThatLeavesGpusOut();
        holders.put("a", List.of("train"));
        startTheBuild();
        pulse(24);
        assertThat(gpuJoules("train")).isCloseTo(400 * 120, withinPercentage(0.1));
        periods.clear();
        pulse(10);

        assertThat(allJoules()).isEqualTo((270 + 450) * 50);
        assertThat(periods)
                .allMatch(
                        period -> period.scope() == Scope.CpuAndMemory && period.gpuCoverage() == GpuCoverage.Partial);
    }

    @Test
    void aGpuThatTheBmcLeavesOutDoesNotLowerTheBaselineWhileItWorks() {
        restWithABmcThatLeavesGpusOut();
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 125.0);
        gpus.utilization = 0.4;
        run(140);
        gpus.utilization = 0.0;
        gpus.watts.put("a", 50.0);
        settle();
        run(10);
        close();

        assertThat(share("build").activeJoules()).isZero();
    }

    /** Without a utilisation, as under MIG, the power tells: against the GPU's own at rest, or else against its limit. */
    @ParameterizedTest
    @CsvSource({"0.97, 50, 400", "0.3, 50, 70", "0, 50, 400", ", 50, 160", ", 400, 400"})
    void aGpuThatWorksWithNoHolderIsUnassignedAndNotIdle(Double utilization, double firstWatts, double watts) {
        gpus.watts.remove("b");
        gpus.watts.put("a", firstWatts);
        gpus.utilization = null;
        settle();
        gpus.utilization = utilization;
        gpus.watts.put("a", watts);
        run(10);
        close();

        assertThat(unassignedGpu()).isEqualTo(new Share(Math.round(watts * 50), 0));
        assertThat(periods).allMatch(period -> period.gpuCoverage() == GpuCoverage.Partial);
    }

    @Test
    void ofAGpuAtWorkThePartThatNobodyHoldsIsNotIdleEither() {
        gpus.watts.remove("b");
        gpus.watts.put("a", 400.0);
        holders.put("a", List.of("small"));
        heldFraction = 0.25;
        settle();
        run(10);
        close();

        assertThat(gpuJoules("small")).isEqualTo(100 * 50);
        assertThat(unassignedGpu()).isEqualTo(new Share(300 * 50, 0));
    }

    @Test
    void aGpuWithNoUtilisationIsIdleWhileItDrawsAboutItsLeast() {
        gpus.watts.remove("b");
        gpus.utilization = null;
        for (double watts : new double[] {130, 130, 130, 4, 130}) {
            gpus.watts.put("a", watts);
            run(1);
        }
        settle();
        gpus.watts.put("a", 150.0);
        run(10);
        close();

        assertThat(unassignedGpu()).isEqualTo(new Share(0, 150 * 50));
    }

    @Test
    void aConfiguredBaselineIncludesTheIdleGpus() {
        config = new AccountingConfig("all", new Accounting(350, null, null), config.machine(), null);
        settle();
        gpus.watts.put("a", 700.0);
        settle();
        run(10);
        close();

        assertThat(share("build")).isEqualTo(new Share(50 * 50, 250 * 50));
    }

    @Test
    void gpusThatAreReadRarelyAreStillChargedToTheirHolders() {
        gpus.pause = Duration.ofSeconds(30);
        run(1);
        settle();
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 700.0);
        run(4);
        gpus.watts.put("a", 50.0);
        holders.put("a", List.of());
        run(8);
        close();

        assertThat(gpuJoules("train"))
                .as("with the idle rest of that read")
                .isCloseTo(700 * 20 + 50 * 10, withinPercentage(0.1));
        assertThat(share("build").joules()).isCloseTo(300 * 60, withinPercentage(0.1));
    }

    @Test
    void whileTheAgentIsAwayAHolderThatStaysPaysAndAPodThatCameAndWentIsNotIdle() {
        holders.put("a", List.of("train"));
        settle();
        away = true;
        gpus.watts.put("b", 600.0);
        run(20);
        gpus.watts.put("b", 50.0);
        run(3);
        away = false;
        run(1);
        close();

        assertThat(gpuJoules("train")).isCloseTo(50 * 120, withinPercentage(0.1));
        assertThat(unassignedGpu().activeJoules()).isCloseTo(600 * 100 + 50 * 20, withinPercentage(0.1));
    }

    @Test
    void aHolderThatEndedWhileTheAgentWasAwayDoesNotPayForTheNext() {
        holders.put("a", List.of("first"));
        settle();
        away = true;
        holders.put("a", List.of("second"));
        gpus.watts.put("a", 600.0);
        run(11);
        away = false;
        run(1);
        close();

        assertThat(gpuJoules("first") + gpuJoules("second")).isZero();
        assertThat(unassignedGpu().activeJoules()).isCloseTo(600 * 60, withinPercentage(1));
        assertThat(periods).allMatch(period -> period.gpuCoverage() == GpuCoverage.Partial);
    }

    @Test
    void aBriefSightOfIdleGpusIsEnoughForAConfiguredBaseline() {
        config = new AccountingConfig("all", new Accounting(400, null, null), config.machine(), null);
        run(2);
        gpus.watts.put("a", 700.0);
        settle();
        run(10);
        close();

        assertThat(share("build")).isEqualTo(new Share(0, 300 * 50));
    }

    @Test
    void aLostGpuMakesThePeriodPartial() {
        settle();
        run(1);
        close();
        gpus.watts.put("b", null);
        run(10);
        close();

        assertThat(periods)
                .extracting(period -> period.gpuCoverage() == GpuCoverage.Partial)
                .containsExactly(false, true);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 40})
    void whenTheOnlyReadingOfTheNodeReturnsNoGpuEnergyIsCountedTwice(int samplesWithoutBmc) {
        rig = new MeterRig(clock, null, List.of(bmc), List.of()).withGpus(gpus, false);
        holders.put("a", List.of("train"));
        gpus.watts.put("a", 700.0);
        settle();
        double joulesBefore = rig.meter.totals().reported().joules();
        bmcFails = true;
        run(samplesWithoutBmc);
        bmcFails = false;
        run(80);
        close();

        long measuredSeconds = Math.round((rig.meter.totals().reported().joules() - joulesBefore) / 1050);
        assertThat(measuredSeconds).isPositive();
        assertThat(gpuJoules("train")).isCloseTo(700L * 5 * (samplesWithoutBmc + 80), withinPercentage(0.01));
        assertThat(share("build").joules()).isCloseTo(300 * measuredSeconds, withinPercentage(0.01));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 24})
    void afterARebootAHolderPaysForNothingFromBeforeItHoweverLateTheDriverIs(int samplesWithoutDriver) {
        holders.put("a", List.of("before"));
        gpus.watts.put("a", 700.0);
        settle();
        double joulesBefore = rig.meter.totals().reported().joules();
        run(2);
        var saved =
                TotalsMapper.store(rig.meter.state(), SettingsBuilder.builder().build(), boot, 0, false);
        boot = "next boot";
        clock.advance(120);
        gpus.joules.clear();
        buildNanos = 0;
        holders.put("a", List.of());
        rig = new MeterRig(
                        clock,
                        TotalsMapper.resume(saved, boot, clock.nanos(), Instant.ofEpochSecond(120)),
                        List.of(bmc),
                        List.of())
                .withGpus(gpus, false);
        gpus.watts.replaceAll((gpu, watts) -> null);
        run(samplesWithoutDriver);
        gpus.watts.replaceAll((gpu, watts) -> 50.0);
        run(4);
        holders.put("a", List.of("after"));
        gpus.watts.put("a", 700.0);
        run(20);
        holders.put("a", List.of());
        gpus.watts.put("a", 50.0);
        run(4);
        close();

        assertThat(gpuJoules("before")).isEqualTo(700 * 10);
        assertThat(gpuJoules("after"))
                .as("with the sample in which it ended")
                .isCloseTo(700L * 100 + 50 * 5, withinPercentage(0.01));
        assertThat(periods).as("the reboot").anyMatch(period -> period.gpuCoverage() == GpuCoverage.Partial);
        assertThat(allJoules()).isEqualTo((long) rig.meter.totals().reported().joules() - (long) joulesBefore);
    }

    @Test
    void theStateOpensWholeAfterARestart(@TempDir Path folder) throws IOException {
        holders.put("a", List.of("one", "two"));
        settle();
        gpus.watts.put("a", 700.0);
        run(1);
        var store = new StateStore(folder, "n1");
        new Spool(folder, "n1", store).put(List.of(), config, state);
        store.sync();

        var next = new StateStore(folder, "n1");
        next.load();
        StoredAccounting saved = next.savedAccounting().orElseThrow();

        assertThat(AttributionMapper.configOf(saved)).isEqualTo(config);
        assertThat(AttributionMapper.attributionOf(saved))
                .usingRecursiveComparison()
                .ignoringFields("idle.stretches", "cpuWhenDivided")
                .isEqualTo(state);
    }

    @Property(seed = "5", tries = 60)
    void thePartsAddUpToTheJouleWhileGpusComeGoResetAndFail(@ForAll long seed) {
        new GpuAttributionTest().churn(new Random(seed)); // jqwik keeps one instance for all tries
    }

    private void churn(Random random) {
        lagSamples = random.nextInt(6);
        run(2);
        double first = rig.meter.totals().reported().joules();
        close();
        periods.clear();
        for (int step = 0; step < 300; step++) {
            String gpu = "abc".substring(step % 3, step % 3 + 1);
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> gpus.watts.put(gpu, random.nextDouble(30, 700));
                case 3 -> gpus.watts.put(gpu, null);
                case 4 -> gpus.joules.remove(gpu);
                case 5 -> gpus.watts.remove(gpu.equals("a") ? "c" : gpu);
                case 6, 7 ->
                    holders.put(
                            gpu,
                            random.ints(random.nextInt(3), 0, 9)
                                    .distinct()
                                    .mapToObj(pod -> "pod" + pod)
                                    .toList());
                case 8 -> holders.remove(gpu);
                case 9 -> close();
                default -> {}
            }
            run(1);
        }
        close();

        assertThat(allJoules()).isEqualTo((long) rig.meter.totals().reported().joules() - (long) first);
        assertThat(periods.stream().flatMap(period -> period.shares()))
                .allMatch(share -> share.activeJoules() >= 0 && share.idleJoules() >= 0);
        double charged = (double) unassignedGpu().joules();
        for (int pod = 0; pod < 9; pod++) {
            assertThat(gpuJoules("pod" + pod)).isEqualTo(share("pod" + pod).joules());
            charged += (double) gpuJoules("pod" + pod);
        }
        double used = rig.meter.totals().gpus().values().stream()
                        .mapToDouble(Total::joules)
                        .sum()
                - 500;
        assertThat(charged + state.gpus().pending().joules())
                .as("no GPU energy is invented, and little is lost")
                .isBetween(0.95 * used, used + periods.size() * 10);
    }
}
