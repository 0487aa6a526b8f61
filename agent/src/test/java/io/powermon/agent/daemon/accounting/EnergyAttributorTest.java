package io.powermon.agent.daemon.accounting;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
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
import io.powermon.agent.sampling.gpu.FakeGpus;
import io.powermon.agent.source.FakeClock;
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
    private double joules;
    private Spool spool;
    private PodMeter podMeter;
    private EnergyAttributor attributor;

    @BeforeEach
    void begin() {
        new HostTree(root).write("var/log/pods/lab_train_" + POD + "/0.log", "");
        restart();
        pass(0);
    }

    private static AgentState stateOf(MeterRig rig) {
        return new AgentState(
                rig.run(3), GpuHolderLookup.Result.NONE, new HandleCounts(0, 9, 9), null, null, true, true, false);
    }

    private void restart() {
        spool = new Spool(root.resolve("state"), "n1");
        podMeter = new PodMeter();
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

    private void pass(int seconds) {
        meter(seconds);
        attributor.update(state, new EnergyCounter.State(joules, 0, clock.nanos()), spec);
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

    /** A folder in the way makes the write fail, after any period's own file has been written. */
    private Path blockTheState() throws IOException {
        return Files.createDirectory(root.resolve("state/accounting/books.json.new"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aKillAtAnyStepLosesNothingAndRepeatsNothing(int seed) throws IOException {
        var random = new Random(seed);
        for (int step = 0; step < 120; step++) {
            int seconds = random.nextInt(1, 700);
            switch (random.nextInt(6)) {
                case 0 -> {
                    meter(seconds); // killed after the checkpoint, before the attribution state
                    restart();
                }
                case 1 -> {
                    Path obstacle = blockTheState(); // between a period and the attribution state
                    pass(seconds);
                    Receipt offered = send();
                    restart();
                    pass(0);
                    assertThat(send()).as("a period that is still open").isEqualTo(offered);
                    Files.delete(obstacle);
                }
                case 2 -> {
                    send(); // before the receipt
                    restart();
                }
                case 3 -> spool.trim(send());
                case 4 -> {
                    Files.delete(root.resolve("state/accounting/books.wal")); // as for an agent that knows no log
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
    void samplesWithinAPeriodGoOnlyToTheLogAndSurviveAKill() throws IOException {
        Path books = root.resolve("state/accounting/books.json");
        String before = Files.readString(books);
        IntStream.range(0, 19).forEach(sample -> pass(5));
        assertThat(books).hasContent(before);

        restart();
        assertThat(spool.open().orElseThrow().state().open().toJoules()).isEqualTo(joules);
    }

    @Test
    void aStateThatIsDeletedUnderTheAgentIsBackAfterTheNextSample() throws IOException {
        pass(5);
        Files.delete(root.resolve("state/accounting/books.json"));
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
        Path obstacle = blockTheState();
        pass(2000);
        pass(2000);
        assertThat(attributor.problem()).contains("cannot use the disk");
        assertThat(spool.isEmpty()).isTrue();

        Files.delete(obstacle);
        pass(5);
        assertThat(attributor.problem()).isNull();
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
                 "books":{"observedNanos":0,"meteredUntilMillis":0,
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"version\": 1, \"node\": \"n1\"",
                "{\"version\": 4, \"node\": \"n1\"}",
                "{\"version\": 1, \"node\": \"n1\", \"attribution\": 7}",
                "\0\0\0\0\0\0"
            })
    void anUnusableStateIsSetAsideAndTheSpoolStillCounts(String content) throws IOException {
        pass(1805);
        Files.writeString(root.resolve("state/accounting/books.json"), content);
        restart();
        pass(5);
        pass(100);

        assertThat(drain()).isCloseTo((long) (1900 * 300.3), within(1L));
        assertThat(root.resolve("state/accounting/books.json.unusable")).hasContent(content);
    }

    @Test
    void aFolderRestoredFromABackupDoesNotCountItsPastAgain() throws IOException {
        Path attribution = root.resolve("state/accounting/books.json");
        byte[] backup = Files.readAllBytes(attribution);
        pass(2705);
        Receipt receipt = send();
        spool.trim(receipt);
        Files.write(attribution, backup);
        restart();
        spec = spec.withReceipt(receipt);
        pass(5);
        pass(100);

        assertThat(drain()).isCloseTo((long) (2800 * 300.3), within(1L));
    }

    @Test
    void withAccountingOffNothingIsWrittenEvenForPodMetrics(@TempDir Path empty) {
        new EnergyAttributor(new Host(root), new Spool(empty, "n1"), new PodMeter(), clock, InstantSource.system())
                .update(
                        state,
                        new EnergyCounter.State(5, 0, 0),
                        spec.withAccounting(null).withReceipt(null));

        assertThat(empty).isEmptyDirectory();
    }

    private double exportedJoules() {
        return podMeter.snapshot().joules().values().stream()
                .mapToDouble(each -> each)
                .sum();
    }

    @Test
    void afterARestartPodMetricsRepeatNothingThatTheLedgersStateMissed() throws IOException {
        Path obstacle = blockTheState();
        pass(100);
        assertThat(exportedJoules()).as("while the disk fails").isCloseTo(100 * 300.3, within(1e-6));
        Files.delete(obstacle);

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
    void formatOneOpensWhole() throws IOException {
        var tree = new HostTree(root)
                .write("state/accounting/books.json", """
                {"version":1,"node":"n1","epoch":"e","nextSequence":8,
                 "terms":{"monitor":"all","settings":{"idleWatts":100,"spoolMebibytes":32},"machine":{"cpus":2,"gpus":true}},
                 "books":{"bootId":"b","observedNanos":9,"metered":{"joules":700.5,"gapSeconds":1.0,"bookedUntilNanos":9},
                  "meteredUntilMillis":5000,"lastScope":"Node",
                  "claims":{"last":{"nodeNanos":3,"allPodsNanos":2,"byPod":{"u":1}},"pods":{"u":1},"system":-1,"unassigned":4,"latestUse":{"u":1},"joinedLate":["u"]},
                  "open":{"fromMillis":0,"toMillis":5000,"fromJoules":100.5,"toJoules":700.5,"measuredSeconds":5.0,"monitor":"all","scope":"Node",
                   "portions":{"u":{"activeJoules":100.0,"idleJoules":500.0,"partial":true,"ended":false}}},
                  "idle":{"Node":{"earlierWatts":90.0,"latelyWatts":95.0,"latelySinceMillis":1}},"names":{"u":{"namespace":"lab","name":"train"}}}}""")
                .write("state/accounting/spool/7.json", """
                {"version":1,"node":"n1","epoch":"e","period":{"sequence":7,"startTime":"2026-03-01T12:00:00Z","endTime":"2026-03-01T12:15:00Z",
                 "measuredMillis":9,"monitor":"all","scope":"Node","gpus":true,"system":{"activeJoules":1,"idleJoules":2},"unassigned":{"activeJoules":3},
                 "pods":[{"uid":"u","namespace":"lab","name":"train","share":{"idleJoules":4},"partial":true,"ended":true}]}}""");
        var json = new ObjectMapper();
        restart();

        JsonNode converted =
                json.readTree(tree.root().resolve("state/accounting/books.json").toFile());
        converted.withObject("/books/idle").set("Node", json.readTree("""
                {"earlier":{"watts":90.0,"busyShare":null,"restMinutes":0},
                 "lately":{"watts":95.0,"busyShare":null,"restMinutes":0},"latelySinceMillis":1}"""));
        assertThat(json.readTree(json.writeValueAsString(spool.open().orElseThrow())))
                .isEqualTo(converted);
        assertThat(json.readTree(
                        json.writeValueAsString(spool.oldest().periods().get(0))))
                .isEqualTo(json.readTree(Files.readString(tree.root().resolve("state/accounting/spool/7.json"))
                                .replace("sequence", "sequenceNumber"))
                        .get("period"));
    }

    @Test
    void formatTwoOpensWhole() throws IOException {
        String books = """
                {"version":2,"node":"n1","epoch":"e","nextSequence":8,"terms":null,
                 "books":{"bootId":"b","observedNanos":9,"metered":{"joules":700.5,"gapSeconds":1.0,"bookedUntilNanos":9},
                  "meteredUntilMillis":5000,"lastScope":"Node",
                  "claims":{"last":null,"pods":{},"system":0,"unassigned":0,"latestUse":{},"joinedLate":[]},
                  "open":{"fromMillis":0,"toMillis":5000,"fromJoules":100.5,"toJoules":700.5,"measuredSeconds":5.0,"monitor":"all","scope":"Node",
                   "portions":{},"gpu":{"shares":{"u":{"activeJoules":600.0,"idleJoules":0.0,"partial":false,"ended":false}},"partial":true}},
                  "idle":{},"names":{},
                  "gpus":{"weights":{"trails":{"g":{"joules":9.0,"gapSeconds":1.0,"untilNanos":9,"watts":120.0,"first":null,"held":{},"unused":true}},
                    "uncharged":{},"freshJoules":0.0,"partial":false,"running":["u"],"unread":["g"]},
                   "addedJoules":3.0,"watts":120.0,"peakWatts":130.0,"steadySeconds":5.0,"restWatts":200.0,
                   "lowest":{%s,"latelySinceMillis":1}}}}""";
        new HostTree(root)
                .write("state/accounting/books.json", books.formatted("\"earlierWatts\":40.0,\"latelyWatts\":45.0"));
        var json = new ObjectMapper();
        restart();

        assertThat(json.readTree(json.writeValueAsString(spool.open().orElseThrow())))
                .isEqualTo(json.readTree(books.formatted("""
                        "earlier":{"watts":40.0,"busyShare":null,"restMinutes":0},
                        "lately":{"watts":45.0,"busyShare":null,"restMinutes":0}""")));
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
}
