package io.powermon.agent.daemon.accounting;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.agent.attribution.PodMeter;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.PodSnapshot;
import io.powermon.agent.sampling.TopPods;
import io.powermon.agent.sampling.gpu.FakeGpus;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.api.NodePowerStatus.IdleBaseline;
import io.powermon.api.Receipt;
import io.powermon.api.Settings;
import io.powermon.energy.Component;
import io.powermon.energy.integration.EnergyCounter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnergyAttributorTest {
    private static final String POD = "0f4c7c1e-52a3-4d1b-9a57-6f0d3c1b2a90";

    @TempDir
    Path root;

    private final FakeClock clock = new FakeClock();
    private AgentState state = stateOf(MeterRig.ofNode(FakeSource.bmc("dcmi", 300)));
    private final Map<Receipt, Period> ledger = new HashMap<>();
    private NodePowerSpec spec = NodePowerSpecBuilder.builder()
            .monitor("all")
            .fleetIntervalSeconds(1)
            .accounting(new Accounting(100, null, 1))
            .build();
    private PodMeter podMeter = new PodMeter();
    private double joules;
    private StateStore store;
    private Spool spool;
    private EnergyAttributor attributor;

    @BeforeEach
    void begin() throws IOException {
        Files.createDirectory(root.resolve("state"));
        new HostTree(root).write("var/log/pods/lab_train_" + POD + "/0.log", "");
        restart();
        pass(0);
    }

    private static AgentState stateOf(MeterRig rig) {
        return new AgentState(
                rig.run(3), GpuHolderLookup.Result.NONE, new HandleCounts(0, 9, 9), null, null, true, true, false);
    }

    private void restart() {
        store = new StateStore(root.resolve("state"), "n1");
        store.load();
        spool = new Spool(root.resolve("state"), "n1", store);
        podMeter = podMeter == null ? null : new PodMeter();
        attributor = new EnergyAttributor(
                new Host(root),
                spool,
                podMeter,
                clock,
                () -> Instant.parse("2026-03-01T11:43:20Z").plusNanos(clock.nanos()));
    }

    private void meter(int seconds) {
        clock.advance(seconds);
        joules += 300.3 * seconds;
        for (String cgroup : List.of("", "kubepods", "kubepods/pod" + POD)) {
            new HostTree(root).write("sys/fs/cgroup/cpuacct/" + cgroup + "/cpuacct.usage", clock.nanos());
        }
    }

    private void passWithoutSync(int seconds) {
        meter(seconds);
        attributor.update(state, new EnergyCounter.State(joules, 0, clock.nanos()), spec);
    }

    private void pass(int seconds) {
        passWithoutSync(seconds);
        try {
            store.sync();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path log() {
        return root.resolve("state/state.log");
    }

    private Receipt send() throws IOException {
        EnergyRecordSpec batch = spool.oldest();
        for (Period period : batch.periods()) {
            assertThat(ledger.computeIfAbsent(new Receipt(batch.epoch(), period.sequenceNumber()), key -> period))
                    .as("a number is never used for other energy")
                    .isEqualTo(period);
        }
        return batch.receipt();
    }

    /** Turning accounting off closes the open period. */
    private long drain() throws IOException {
        spec = spec.withAccounting(null).withReceipt(null);
        pass(0);
        while (!spool.isEmpty()) {
            spool.trim(send());
        }
        return ledger.values().stream()
                .flatMap(Period::shares)
                .mapToLong(Share::joules)
                .sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aKillAtAnyStepLosesNothingAndRepeatsNothing(int seed) throws IOException {
        var random = new Random(seed);
        for (int step = 0; step < 120; step++) {
            int seconds = random.nextInt(1, 700);
            switch (random.nextInt(6)) {
                case 0 -> {
                    meter(seconds); // killed before it has divided a sample
                    restart();
                }
                case 1 -> {
                    Receipt offered = send();
                    passWithoutSync(seconds); // before the sync, and perhaps after a period has got its file
                    assertThat(send()).as("a period that is not saved").isEqualTo(offered);
                    restart();
                }
                case 2 -> {
                    send(); // before the receipt
                    restart();
                }
                case 3 -> spool.trim(send());
                case 4 -> {
                    spool.trim(send()); // before the log has dropped what the ledger took
                    restart();
                }
                default -> {}
            }
            pass(seconds);
        }

        assertThat(drain()).isEqualTo((long) joules);
        assertThat(ledger.values().stream()
                        .flatMap(period -> period.pods().stream())
                        .filter(pod -> "train".equals(pod.name()))
                        .mapToLong(pod -> pod.share().joules())
                        .sum())
                .isEqualTo((long) joules);
    }

    @Test
    void aPeriodThatIsTakenBeforeTheNextClosesNeedsNoFile() throws IOException {
        pass(5);
        for (int quarter = 0; quarter < 4; quarter++) {
            pass(900);
            pass(0);
            spool.trim(send());
        }

        assertThat(ledger).hasSize(4);
        assertThat(root.resolve("state").toFile().list()).containsExactly("state.log");
    }

    @Test
    void aBacklogGoesToFilesSoThatTheLogRepeatsOnlyOnePeriod() {
        pass(5);
        IntStream.range(0, 5).forEach(quarter -> pass(900));

        assertThat(store.savedAccounting().orElseThrow().closed()).hasSize(1);
        assertThat(root.resolve("state/accounting/spool").toFile().list()).hasSize(4);
    }

    @Test
    void aStateThatIsDeletedUnderTheAgentIsBackAfterTheNextSample() throws IOException {
        pass(5);
        Files.delete(log());
        pass(5);

        restart();
        assertThat(drain()).isEqualTo((long) joules);
    }

    @Test
    void aRestartDoesNotTurnAccountingOnAgain() throws IOException {
        NodePowerSpec on = spec;
        drain();
        for (NodePowerSpec next : List.of(on, spec)) {
            spec = next;
            pass(0);
        }

        restart();
        assertThat(spool.open().orElseThrow().config()).isNull();
    }

    @Test
    void itGoesOnAfterARestartWhileTheApiServerIsAway() throws IOException {
        NodePowerSpec heard = spec;
        spec = null;
        restart();
        pass(1000);

        assertThat(spool.isEmpty()).isFalse();
        spec = heard;
        assertThat(drain()).isEqualTo((long) joules);
    }

    @Test
    void aTotalThatIsBehindTheBooksAndThenCatchesUpRepeatsNothing() throws IOException {
        pass(1000);
        restart();
        var unchecked =
                new AgentState(state.snapshot(), state.gpuHolders(), state.handles(), null, null, true, false, false);
        attributor.update(unchecked, new EnergyCounter.State(joules / 10, 0, clock.nanos()), null);
        pass(5);

        assertThat(drain()).isEqualTo((long) joules);
    }

    @Test
    void aFailingDiskIsAProblemAndItsPeriodsWaitInMemory() throws IOException {
        AgentState healthy = state;
        state = new AgentState(
                state.snapshot(), state.gpuHolders(), state.handles(), null, "I/O error", true, true, false);
        passWithoutSync(2000);
        passWithoutSync(2000);
        assertThat(attributor.problem()).contains("cannot use the disk", "I/O error");
        assertThat(spool.hasSaved()).isFalse();

        state = healthy;
        pass(5);

        assertThat(attributor.problem()).isNull();
        assertThat(drain()).isEqualTo((long) joules);
    }

    @Test
    void periodsThatCanGetNoFileSurviveInTheLogAndAreSent() throws IOException {
        Files.createDirectories(root.resolve("state/accounting/spool/1.json.new"));
        pass(2000);
        pass(2000);
        assertThat(attributor.problem()).contains("cannot use the disk");

        restart();

        assertThat(drain()).isEqualTo((long) joules);
    }

    @Test
    void aFullSpoolIsAProblemAndWhatItDropsIsMissingFromTheMeasuredTime() throws IOException {
        IntStream.range(0, 270).forEach(quarter -> pass(900));

        assertThat(attributor.problem()).contains("the spool is full");
        assertThat(spool.bytes()).isEqualTo(1 << 20);
        assertThat(drain()).isEqualTo((long) (256 * 900 * 300.3));
        assertThat(ledger.values().stream().mapToLong(Period::measuredMillis).sum())
                .isEqualTo(256 * 900_000L);
    }

    @Test
    void aPodThatLostPeriodsToAFullSpoolIsPartial() throws IOException {
        IntStream.range(0, 260).forEach(quarter -> pass(900));
        spool.trim(send());
        pass(100);
        drain();

        assertThat(Collections.max(ledger.values(), comparingLong(Period::sequenceNumber))
                        .pods()
                        .get(0)
                        .partial())
                .isTrue();
    }

    @Test
    void aNodeWithManyPodsSendsAnHourAtATime() throws IOException {
        for (int pod = 0; pod < 200; pod++) {
            new HostTree(root)
                    .write("sys/fs/cgroup/cpuacct/kubepods/pod" + new UUID(1, pod) + "/cpuacct.usage", 1_000_000_000);
        }
        pass(5 * 3600);

        assertThat(spool.oldest().periods()).hasSize(4).allMatch(period -> period.lines() == 202);
    }

    @Test
    void aNodeThatIsNeverQuietAsksForABaseline() throws IOException {
        new HostTree(root).write("sys/devices/system/cpu/cpu0/online", 1);
        spec = spec.withAccounting(Accounting.DEFAULTS).withReceipt(null);
        restart();
        pass(600);
        assertThat(attributor.problem()).isNull();
        pass(3600);
        assertThat(attributor.problem()).contains("never been quiet");
        assertThat(attributor.baseline()).isNull();
        assertThat(spool.oldest().periods()).isNotEmpty().allMatch(Period::noBaseline);
    }

    @Test
    void aNodeWithOneGpuThatIsNotMeasuredAsksForABaselineAtOnce() {
        var gpus = new FakeGpus();
        gpus.watts.put("a", 50.0);
        gpus.watts.put("b", null);
        state = stateOf(MeterRig.ofNode(FakeSource.bmc("dcmi", 300)).withGpus(gpus, false));
        spec = spec.withAccounting(Accounting.DEFAULTS).withReceipt(null);
        pass(5);

        assertThat(attributor.problem()).contains("GPUs that are not measured", "idleWatts");
    }

    private void setReading(String settings) throws IOException {
        spec = NodePowerSpecBuilder.builder()
                .monitor("all")
                .settings(new ObjectMapper().readValue(settings, Settings.class))
                .fleetIntervalSeconds(1)
                .accounting(Accounting.DEFAULTS)
                .build();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"calibrationPermille\": 1200}",
                "{\"sources\": {\"gpu\": {\"nodeReading\": \"ExcludesGpus\"}}}"
            })
    void aSettingThatChangesTheReadingDropsTheBaselineAlsoWhileTheAgentIsAway(String changed) throws IOException {
        IntStream.range(0, 16)
                .forEach(cpu -> new HostTree(root).write("sys/devices/system/cpu/cpu" + cpu + "/online", 1));
        setReading("{}");
        restart();
        IntStream.range(0, 14).forEach(sample -> pass(5));
        setReading("{\"reportIntervalSeconds\": 7}");
        pass(5);
        assertThat(attributor.baseline()).isNotNull();

        restart();
        setReading(changed);
        pass(5);

        assertThat(attributor.baseline()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aBaselineThatOneSampleSpoiledInAnEarlierFormatStandsUntilTheNodeRests(int version) throws IOException {
        var tree = new HostTree(root).write("state/accounting/books.json", """
                {"version":%d,"node":"n1","epoch":"e","nextSequence":1,"terms":null,
                 "books":{"observedNanos":0,"meteredUntilMillis":0,"metered":{"joules":1e9,"gapSeconds":0,"bookedUntilNanos":0},
                  "claims":{"pods":{},"system":0,"unassigned":0,"latestUse":{},"joinedLate":[]},
                  "idle":{"Node":{"earlierWatts":203.0,"latelyWatts":203.0,"latelySinceMillis":1772365000000}},"names":{}}}""".formatted(version));
        IntStream.range(0, 16).forEach(cpu -> tree.write("sys/devices/system/cpu/cpu" + cpu + "/online", 1));
        spec = spec.withAccounting(Accounting.DEFAULTS).withReceipt(null);
        restart();
        pass(0);
        pass(5);
        assertThat(attributor.baseline()).isEqualTo(new IdleBaseline(203, null));

        IntStream.range(0, 12).forEach(sample -> pass(5));
        restart();
        pass(5);
        assertThat(attributor.baseline()).as("one of 16 CPUs is busy").isEqualTo(new IdleBaseline(300, 6));
    }

    @Test
    void anUnusableLogIsSetAsideAndTheFilesStillCountUnderNumbersOfTheirOwn() throws IOException {
        pass(1805);
        pass(0);
        send();
        Files.writeString(log(), "damaged");
        restart();
        pass(5);
        pass(100);

        assertThat(drain()).isCloseTo((long) (1900 * 300.3), within(1L));
        assertThat(root.resolve("state/state.log.unusable")).hasContent("damaged");
    }

    @Test
    void aFolderRestoredFromABackupDoesNotCountItsPastAgain() throws IOException {
        byte[] backup = Files.readAllBytes(log());
        pass(2705);
        Receipt receipt = send();
        spool.trim(receipt);
        Files.write(log(), backup);
        restart();
        spec = spec.withReceipt(receipt);
        pass(5);
        pass(100);

        assertThat(drain()).isCloseTo((long) (2800 * 300.3), within(1L));
    }

    @Test
    void aBackupFromBeforeALostLogDoesNotCountTheNextEpochAgain() throws IOException {
        pass(905);
        spool.trim(send());
        pass(0);
        byte[] backup = Files.readAllBytes(log());
        Files.delete(log());
        restart();
        pass(0);
        pass(900);
        Receipt ofNextEpoch = send();

        Files.write(log(), backup);
        restart();
        spec = spec.withReceipt(ofNextEpoch);
        pass(5);
        pass(100);
        pass(100);

        assertThat(drain()).isCloseTo((long) ((900 + 895 + 200) * 300.3), within(2L));
    }

    @Test
    void theReceiptOfAnEarlierEpochCostsANewOneNothing() throws IOException {
        spec = spec.withReceipt(new Receipt("earlier", 7));
        pass(50);
        restart();
        pass(1000);
        restart();
        pass(50);

        assertThat(drain()).isCloseTo((long) (1100 * 300.3), within(1L));
    }

    @Test
    void withAccountingOffNothingIsWrittenEvenForPodMetrics(@TempDir Path empty) throws IOException {
        store = new StateStore(empty, "n1");
        new EnergyAttributor(
                        new Host(root), new Spool(empty, "n1", store), new PodMeter(), clock, InstantSource.system())
                .update(
                        state,
                        new EnergyCounter.State(5, 0, 0),
                        spec.withAccounting(null).withReceipt(null));

        store.sync();
        assertThat(empty).isEmptyDirectory();
    }

    private double exportedJoules() {
        return podMeter.snapshot().joules().values().stream()
                .mapToDouble(each -> each)
                .sum();
    }

    @Test
    void afterARestartPodMetricsRepeatNothingThatTheLedgersStateMissed() throws IOException {
        passWithoutSync(100);
        assertThat(exportedJoules()).as("while the disk fails").isCloseTo(100 * 300.3, within(1e-6));

        restart();
        pass(5);
        pass(10);

        assertThat(podMeter.snapshot()
                        .joules()
                        .get(new PodSnapshot.Series(new PodName("lab", "train"), Component.Node)))
                .isCloseTo(10 * 300.3, within(1e-6));
        assertThat(drain()).isEqualTo((long) joules);
    }

    @Test
    void podMetricsRunWhileTheApiServerIsAwayAndSkipTheJumpToTheReportedTotal() {
        var alone =
                new AgentState(state.snapshot(), state.gpuHolders(), state.handles(), null, null, false, false, false);
        restart();
        for (int sample = 0; sample < 3; sample++) {
            meter(5);
            attributor.update(alone, new EnergyCounter.State(joules, 0, clock.nanos()), null);
        }
        joules += 1e9;
        pass(5);
        pass(5);

        assertThat(exportedJoules()).isCloseTo(15 * 300.3, within(1e-3));
    }

    @Test
    void withPodMetricsAloneCgroupsThatCannotBeReadAreAProblem() {
        spec = spec.withAccounting(null).withReceipt(null);
        new HostTree(root).write("sys/fs/cgroup/cpuacct/kubepods/cpuacct.usage", "");
        attributor.update(state, new EnergyCounter.State(joules, 0, clock.nanos()), spec);

        assertThat(attributor.problem()).contains("holds no CPU time");
    }

    @Test
    void aNodeWithGpusAsksForABaselineAtOnce() {
        new HostTree(root).write("sys/bus/pci/devices/0000:3b:00.0/class", "0x030200");
        restart();
        pass(5);
        assertThat(attributor.problem()).as("with idleWatts").isNull();

        spec = spec.withAccounting(Accounting.DEFAULTS).withReceipt(null);
        pass(5);
        assertThat(attributor.problem()).contains("GPUs", "spec.accounting.idleWatts");
    }

    @Test
    void oneFailedReadOfAPodNeitherEndsItNorChangesItsShare() throws IOException {
        String other = new UUID(1, 1).toString();
        var tree = new HostTree(root);
        long start = clock.nanos();
        for (int sample = 0; sample < 6; sample++) {
            clock.advance(5);
            joules += 1000;
            long nanos = clock.nanos();
            tree.write("sys/fs/cgroup/cpuacct/cpuacct.usage", 2 * nanos - start)
                    .write("sys/fs/cgroup/cpuacct/kubepods/cpuacct.usage", 2 * nanos - start)
                    .write("sys/fs/cgroup/cpuacct/kubepods/pod" + other + "/cpuacct.usage", nanos - start)
                    .write("sys/fs/cgroup/cpuacct/kubepods/pod" + POD + "/cpuacct.usage", sample == 2 ? "" : nanos);
            attributor.update(state, new EnergyCounter.State(joules, 0, nanos), spec);
        }
        drain();

        assertThat(ledger.values().stream().flatMap(period -> period.pods().stream()))
                .hasSize(2)
                .allMatch(pod -> pod.share().joules() == 3000 && !pod.ended());
    }

    @Test
    void podsAreDividedOnlyWhileTheNodeIsInABudgetOrHasAccounting() {
        podMeter = null;
        spec = spec.withAccounting(null);
        restart();
        pass(5);
        pass(5);
        assertThat(attributor.topPods()).isNull();

        for (NodePowerSpec asking : List.of(spec.withInBudget(true), spec.withAccounting(Accounting.DEFAULTS))) {
            spec = asking;
            pass(5);
            pass(5);
            assertThat(attributor.topPods().pods()).containsExactly(new TopPods.PodWatts("lab", "train", 300));

            spec = spec.withInBudget(false).withAccounting(null);
            pass(5);
            assertThat(attributor.topPods()).isNull();
        }
    }
}
