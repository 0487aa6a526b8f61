package io.powermon.agent.attribution;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AttributionStateTest {
    private static final long SECOND = 1_000_000_000;

    private final AttributionState attribution = new AttributionState();
    private final List<Period> periods = new ArrayList<>();
    private final Map<String, Long> pods = new HashMap<>();
    private AccountingConfig config =
            new AccountingConfig("all", new Accounting(100, null, null), new Machine(16, false), null);
    private Instant now = Instant.parse("2026-03-01T12:00:00Z");
    private String boot = "first";
    private Scope scope = Scope.Node;
    private long nanos;
    private long allPods;
    private long system;
    private double joules = 0.7;
    private double gapSeconds;
    private double cpuWatts;
    private double cpuJoules;

    @BeforeEach
    void begin() {
        observe();
    }

    private void burn(String pod, double cpuSeconds) {
        pods.merge(pod, (long) (cpuSeconds * SECOND), Long::sum);
        allPods += (long) (cpuSeconds * SECOND);
    }

    /** No watts is a gap. */
    private void pass(int seconds, double watts) {
        nanos += seconds * SECOND;
        now = now.plusSeconds(seconds);
        joules += watts * seconds;
        cpuJoules += cpuWatts * seconds;
        gapSeconds += watts == 0 ? seconds : 0;
        observe();
    }

    private void observe() {
        Map<String, PodName> names =
                pods.keySet().stream().collect(toMap(uid -> uid, uid -> new PodName("lab", "pod-" + uid)));
        keep(attribution.update(
                new NodeObservation(
                        boot,
                        nanos,
                        new EnergyCounter.State(joules, gapSeconds, nanos),
                        now.toEpochMilli(),
                        scope,
                        new Total(cpuJoules, 0),
                        false,
                        new CpuUsage(allPods + system, allPods, Map.copyOf(pods)),
                        names,
                        GpuSnapshot.NONE,
                        Map.of()),
                config));
    }

    private void keep(List<Period> closed) {
        periods.addAll(closed);
    }

    private Period closed() {
        keep(attribution.close(config));
        return periods.get(periods.size() - 1);
    }

    @Test
    void activeAndIdleEnergyAreEachDividedByCpuTime() {
        burn("a", 6);
        burn("b", 2);
        system += 2 * SECOND;
        pass(5, 300);

        Period period = closed();
        assertThat(period.pods())
                .containsExactly(
                        new PodShare("a", "lab", "pod-a", new Share(600, 300), false, false),
                        new PodShare("b", "lab", "pod-b", new Share(200, 100), false, false));
        assertThat(period.system()).isEqualTo(new Share(200, 100));
        assertThat(period.measuredMillis()).isEqualTo(5000);
    }

    @Test
    void aPodThatLivesTenSecondsKeepsTheTimeThatWentWithItsCgroup() {
        burn("a", 3);
        pass(5, 160);
        burn("a", 5);
        pass(5, 200);
        burn("a", 2);
        pods.remove("a");
        system += 2 * SECOND;
        pass(5, 180);

        assertThat(attribution.hasEndedPod()).isTrue();
        assertThat(closed().pods())
                .containsExactly(new PodShare("a", "lab", "pod-a", new Share(1000, 1250), false, true));
    }

    @Test
    void aPodThatEndsWhileTheAgentIsDownIsPartialThoughACounterMeasuredThatTime() {
        burn("a", 5);
        pass(5, 200);
        burn("a", 10);
        pods.remove("a");
        burn("b", 10);
        pass(20, 200);

        Period period = closed();
        assertThat(period.unassigned().joules()).isEqualTo(2000);
        assertThat(period.pods())
                .extracting(PodShare::uid, pod -> pod.share().joules(), PodShare::partial)
                .containsExactlyInAnyOrder(tuple("a", 1000L, true), tuple("b", 2000L, false));
    }

    @Test
    void aPodThatNoReadSawIsUnassignedAndNotTheSystems() {
        burn("brief", 1);
        pods.remove("brief");
        system += SECOND;
        pass(5, 140);

        assertThat(closed().unassigned()).isEqualTo(new Share(100, 250));
    }

    @Test
    void idleIsNeverMoreThanWasMeasured() {
        system += SECOND;
        pass(5, 80);

        assertThat(closed().system()).isEqualTo(new Share(0, 400));
    }

    /** {@code busy} is the share of the node's CPUs. */
    private void run(int samples, double watts, double busy) {
        for (int sample = 0; sample < samples; sample++) {
            system += (long) (busy * 16 * 5 * SECOND);
            pass(5, watts);
        }
    }

    private void learn() {
        config = new AccountingConfig("all", Accounting.DEFAULTS, config.machine(), null);
    }

    /** As a busy sample shows it. */
    private long idleWatts() {
        keep(attribution.close(config));
        run(1, 1000, 0.9);
        return closed().system().idleJoules() / 5;
    }

    @Test
    void idleIsLearnedOnlyWhileTheCpusAreQuiet() {
        learn();
        run(120, 400, 0.5);
        assertThat(idleWatts()).isZero();

        run(24, 120, 0.01);
        assertThat(idleWatts()).isEqualTo(120);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 30, 55, 200})
    void aFewOddSamplesMoveTheBaselineByUnderTwoPercent(int samplesBefore) {
        learn();
        var random = new Random(samplesBefore);
        for (int sample = 0; sample < 720; sample++) {
            boolean odd = (sample >= samplesBefore && sample < samplesBefore + 5) || random.nextInt(40) == 0;
            run(1, odd ? 203 : 310 + 4 * random.nextGaussian(), random.nextInt(20) == 0 ? 0.3 : 0.02);
        }

        assertThat(idleWatts()).isBetween(304L, 316L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 90})
    void aSensorThatReadsLowForThreeMinutesDoesNotLowerTheBaseline(int raplWatts) {
        learn();
        cpuWatts = raplWatts;
        run(60, 310, 0.02);
        run(36, 203, 0.02);

        assertThat(idleWatts()).isEqualTo(310);
    }

    @Test
    void energyFromBeforeTheFirstBaselineIsInAPeriodOfItsOwnThatSaysSo() {
        learn();
        run(20, 310, 0.02);
        closed();

        assertThat(periods)
                .extracting(Period::noBaseline, Period::system)
                .containsExactly(tuple(true, new Share(310 * 55, 0)), tuple(false, new Share(0, 310 * 45)));
    }

    @Test
    void powerThatSwingsUnderQuietCpusIsNoBaseline() {
        learn();
        IntStream.range(0, 120).forEach(sample -> run(1, sample % 2 == 0 ? 200 : 400, 0.02));

        assertThat(idleWatts()).isZero();
    }

    @Test
    void burstsOfWorkThatTheBmcAveragesAreNoBaseline() {
        learn();
        IntStream.range(0, 120).forEach(sample -> run(1, 268, sample % 12 < 2 ? 1 : 0.005));

        assertThat(idleWatts()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"Node, 170, 195", "CpuAndMemory, 70, 95"})
    void restsOfSecondsBetweenLightWorkGiveTheBaseline(Scope measured, int restingWatts, int workingWatts) {
        learn();
        scope = measured;
        for (int sample = 0; sample < 120; sample++) {
            boolean rests = sample % 9 < 2;
            cpuWatts = rests ? 70 : 95;
            run(1, rests ? restingWatts : workingWatts, rests ? 0.01 : 0.04);
        }

        assertThat(idleWatts()).isEqualTo(restingWatts);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aShortRestCountsBeforeALongStretchOfLightWork(boolean restsFirst) {
        learn();
        run(restsFirst ? 0 : 60, 310, 0.086);
        run(24, 200, 0.01);
        run(12, 1000, 0.9);
        run(restsFirst ? 120 : 0, 310, 0.086);

        assertThat(idleWatts()).isEqualTo(200);
    }

    @Test
    void aLearnedBaselineFallsAtTheNextRestAndRisesWithinTwoWeeks() {
        learn();
        run(60, 150, 0.08);
        run(120, 100, 0.01);
        assertThat(idleWatts()).isEqualTo(100);

        for (int day = 1; day <= 16; day++) {
            now = now.plus(Duration.ofDays(1));
            run(120, 150, 0.01);
        }
        assertThat(idleWatts()).isEqualTo(150);
    }

    @Test
    void timeWithNoReadingGetsNoEnergyAndItsCpuTimeIsNotPaidForLater() {
        burn("a", 50);
        pass(60, 0);
        burn("b", 5);
        pass(5, 200);

        Period period = closed();
        assertThat(period.measuredMillis()).isEqualTo(5000);
        assertThat(period.pods())
                .extracting(PodShare::uid, pod -> pod.share().joules(), PodShare::partial)
                .containsExactly(tuple("a", 0L, true), tuple("b", 1000L, false));
    }

    @Test
    void aSampleAcrossAQuarterHourIsDividedBetweenBoth() {
        pass(898, 100);
        pass(5, 300);
        closed();

        assertThat(periods)
                .extracting(Period::endTime, period -> period.unassigned().joules())
                .containsExactly(tuple("2026-03-01T12:15:00Z", 90_400L), tuple("2026-03-01T12:15:03Z", 900L));
    }

    @Test
    void scopesNeverShareAPeriod() {
        pass(5, 300);
        scope = Scope.CpuAndMemory;
        pass(5, 70);
        closed();

        assertThat(periods)
                .extracting(Period::scope, period -> period.unassigned().joules())
                .containsExactly(tuple(Scope.Node, 1500L), tuple(Scope.CpuAndMemory, 350L));
    }

    @ParameterizedTest
    @ValueSource(longs = {-400_000_000, -60, 60, 400_000_000})
    void aSteppedClockMovesNoEnergyAndInventsNoTime(long stepSeconds) {
        pass(5, 200);
        now = now.plusSeconds(stepSeconds);
        pass(5, 200);
        closed();

        assertThat(periods)
                .extracting(
                        Period::measuredMillis, period -> period.unassigned().joules())
                .containsExactly(tuple(5000L, 1000L), tuple(5000L, 1000L));
    }

    @Test
    void afterARebootOldCountersMeanNothingAndAPodThatWasRunningIsPartial() {
        burn("a", 500);
        pass(5, 200);
        closed();
        boot = "second";
        nanos = -500 * SECOND;
        pods.put("a", 900 * SECOND);
        allPods = 900 * SECOND;
        pass(600, 0);
        burn("a", 1);
        system += SECOND;
        pass(5, 200);

        assertThat(closed().pods())
                .containsExactly(new PodShare("a", "lab", "pod-a", new Share(250, 250), true, false));
    }

    @Test
    void aJumpInTheMetersTotalIsNobodys() {
        burn("a", 1);
        joules += 90_000;
        observe();

        assertThat(closed().unassigned().joules()).isEqualTo(90_000);
    }

    @Test
    void morePodsThanFitOneRecordGoOnInTheNext() {
        IntStream.range(0, 700).forEach(pod -> burn("p" + pod, 1));
        pass(10, 700);
        closed();

        assertThat(periods).extracting(Period::lines).containsExactly(300, 300, 103);
        assertThat(periods).extracting(Period::measuredMillis).containsExactly(10_000L, 0L, 0L);
        assertThat(periods.stream()
                        .flatMap(Period::shares)
                        .mapToLong(Share::joules)
                        .sum())
                .isEqualTo(7000);
    }

    @Test
    void aNodeWithGpusLearnsNoBaselineAndDropsAnOldOne() {
        config = new AccountingConfig("all", Accounting.DEFAULTS, config.machine(), null);
        run(60, 3000, 0.01);
        closed();

        config = new AccountingConfig("all", Accounting.DEFAULTS, new Machine(16, true), null);
        burn("train", 1);
        pass(5, 3000);
        assertThat(closed().pods().get(0).share()).isEqualTo(new Share(15_000, 0));

        config = new AccountingConfig("all", new Accounting(800, null, null), config.machine(), null);
        burn("train", 1);
        pass(5, 3000);
        assertThat(closed().pods().get(0).share()).isEqualTo(new Share(11_000, 4000));
    }

    @Test
    void anOldPodThatAReadMissedIsNotChargedItsWholeLife() {
        pods.put("old", 86_400 * SECOND);
        burn("old", 1);
        burn("b", 1);
        pass(5, 100);

        assertThat(closed().pods())
                .extracting(PodShare::uid, pod -> pod.share().joules(), PodShare::partial)
                .containsExactly(tuple("b", 250L, false), tuple("old", 0L, true));
    }

    @Test
    void countersMayPassTheLargestLong() {
        pods.put("a", Long.MAX_VALUE - SECOND);
        allPods = Long.MAX_VALUE - SECOND;
        pass(5, 100);
        closed();

        burn("a", 3);
        system += SECOND;
        pass(5, 100);
        assertThat(closed().pods()).containsExactly(new PodShare("a", "lab", "pod-a", new Share(0, 375), false, false));
    }

    @Test
    void aRootThatRanBehindItsPodsForHoursDoesNotHideTheSystemsLaterWork() {
        for (int sample = 0; sample < 2000; sample++) {
            burn("a", 10);
            system -= SECOND / 10;
            pass(5, 100);
        }
        closed();

        burn("a", 10);
        system += 10 * SECOND;
        pass(5, 100);
        assertThat(closed().system().joules()).isBetween(240L, 250L);
    }

    @Test
    void aClockThatIsSetAsTheNodeBootsInventsNoMeasuredTime() {
        pass(5, 200);
        closed();
        periods.clear();

        boot = "second";
        gapSeconds += 120;
        now = now.plusSeconds(120 + 1800);
        pass(1, 200);
        closed();

        assertThat(periods.stream().mapToLong(Period::measuredMillis).sum()).isLessThanOrEqualTo(1000);
        assertThat(periods.stream()
                        .flatMap(Period::shares)
                        .mapToLong(Share::joules)
                        .sum())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aClockThatStepsBackAndForthLosesNothingAndRepeatsNothing(int seed) {
        var random = new Random(seed);
        for (int sample = 0; sample < 1000; sample++) {
            if (random.nextInt(10) == 0) {
                now = now.plusMillis(Math.round(random.nextGaussian() * Math.pow(10, random.nextInt(2, 11))));
            }
            burn("a", 1);
            pass(5, 200);
        }
        closed();

        assertThat(periods.stream()
                        .flatMap(Period::shares)
                        .mapToLong(Share::joules)
                        .sum())
                .isEqualTo(1_000_000);
        assertThat(periods.stream().mapToLong(Period::measuredMillis).sum()).isCloseTo(5_000_000, within(100L));
        assertThat(periods)
                .allSatisfy(
                        period -> assertThat(Instant.parse(period.startTime())).isBeforeOrEqualTo(period.endTime()));
    }
}
