package io.powermon.agent.state.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Totals;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.state.StateFiles;
import io.powermon.agent.state.StoredCounter;
import io.powermon.api.SettingsBuilder;
import io.powermon.energy.Component;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.CounterValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A node at 350 W, of which RAPL sees 70 W, whose agent ran for 100 s before it ended. */
class RestartTest {
    private static final Instant SAVED = Instant.parse("2026-01-01T00:00:00Z");

    private final FakeClock clock = new FakeClock();
    private Path folder;
    private CheckpointStore store;
    private MeterRig first;

    @BeforeEach
    void runAndSave(@TempDir Path state) throws IOException {
        folder = state;
        store = new CheckpointStore(folder);
        first = rig(null);
        first.sampleAfter(0);
        first.run(20);
        store.save(checkpoint(), true);
    }

    private Checkpoint checkpoint() {
        return Checkpoint.of(
                "n1",
                "boot-a",
                SAVED.toEpochMilli(),
                first.meter.state(),
                SettingsBuilder.builder().build());
    }

    private MeterRig rig(MeterState opening) {
        return new MeterRig(clock, opening, List.of(FakeSource.bmc("dcmi", 350)), List.of(FakeSource.rapl(clock, 70)));
    }

    /** Runs a new agent for 10 s. */
    private MeterRig restart(double awaySeconds, String bootId, Instant wallClock) {
        clock.advance(awaySeconds);
        MeterRig second = rig(store.load("n1")
                .map(saved -> saved.resume(bootId, clock.nanos(), wallClock))
                .orElse(null));
        second.sampleAfter(0);
        second.run(2);
        return second;
    }

    private static void assertTotal(Total total, double joules, double gapSeconds) {
        assertThat(total.joules()).as("joules").isCloseTo(joules, within(0.01));
        assertThat(total.gapSeconds()).as("gap").isCloseTo(gapSeconds, within(0.01));
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 86_400, -86_400})
    void withinABootRaplIsBridgedAndAGaugeIsNotWhateverTheWallClockSays(int wallSeconds) {
        Totals totals =
                restart(30, "boot-a", SAVED.plusSeconds(wallSeconds)).meter.totals();

        assertTotal(totals.of(Component.CpuAndMemory), 70 * 140, 0);
        assertTotal(totals.of(Component.Node), 350 * 110, 30);
        assertTotal(totals.reported(), 350 * 110, 30);
    }

    @Test
    void raplIsBridgedThoughItsFirstReadOutlastsASample() {
        clock.advance(30);
        MeterState saved = store.load("n1").orElseThrow().resume("boot-a", clock.nanos(), SAVED);
        var second = new MeterRig(clock, saved, List.of(), List.of(FakeSource.rapl(clock, 70)));
        second.slowComponents.add(Component.CpuAndMemory.name());
        second.sampleAfter(0);
        second.slowComponents.clear();
        second.slowReads.forEach(Runnable::run);
        Totals totals = second.run(2).totals();

        assertTotal(totals.of(Component.CpuAndMemory), 70 * 140, 0);
        assertTotal(totals.reported(), 350 * 100 + 70 * 40, 0);
    }

    @Test
    void raplIsNotBridgedPastAWrapTime() {
        assertTotal(restart(1000, "boot-a", SAVED).meter.totals().of(Component.CpuAndMemory), 70 * 110, 1000);
    }

    @ParameterizedTest
    @CsvSource({"240, 240", "-3600, 0"})
    void aRebootIsAGap(int wallSeconds, int gap) {
        assertTotal(
                restart(30, "boot-b", SAVED.plusSeconds(wallSeconds))
                        .meter
                        .totals()
                        .of(Component.CpuAndMemory),
                70 * 110,
                gap);
    }

    @Test
    void aStatusThatIsBehindTheCheckpointAddsNothing() {
        MeterRig second = restart(30, "boot-a", SAVED);
        second.meter.catchUpWith(
                new Totals(
                        Map.of(Component.Node, new Total(30_000, 0), Component.CpuAndMemory, new Total(6000, 0)),
                        new Total(30_000, 0),
                        Map.of()),
                45);

        assertTotal(second.meter.totals().of(Component.Node), 350 * 110, 30);
    }

    @Test
    void afterAFullDiskTheStatusIsAheadAndNothingIsCountedTwice() {
        Totals published = first.run(10).totals();
        MeterRig second = restart(30, "boot-a", SAVED);
        second.meter.catchUpWith(published, 30);

        assertTotal(second.meter.totals().of(Component.CpuAndMemory), 70 * 190, 0);
        assertTotal(second.meter.totals().of(Component.Node), 350 * 160, 30);
    }

    @Test
    void withNoCheckpointTheStatusCarriesTheTotals() throws IOException {
        Files.delete(folder.resolve("checkpoint.json"));
        MeterRig second = restart(30, "boot-a", SAVED);
        second.meter.catchUpWith(first.meter.totals(), 30);

        assertTotal(second.meter.totals().of(Component.CpuAndMemory), 70 * 110, 30);
    }

    @Test
    void aCheckpointCutAtAnyByteIsSetAside() throws IOException {
        Path file = folder.resolve("checkpoint.json");
        byte[] whole = Files.readAllBytes(file);
        for (int length = 0; length < whole.length; length += 37) {
            Files.write(file, Arrays.copyOf(whole, length));

            assertThat(store.load("n1")).isEmpty();
            assertThat(folder.resolve("checkpoint.json.unusable")).hasSize(length);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"version\":1|\"version\":2",
                "\"n1\"|\"cloned\"",
                "\"balances\"|\"other\"",
                "\"joules\":|\"joules\":-",
                "\"joules\":|\"joules\":1000000000000"
            })
    void aNewerForeignOrDamagedCheckpointIsKeptButNotUsed(String from, String to) throws IOException {
        Path file = folder.resolve("checkpoint.json");
        String edited = Files.readString(file).replace(from, to);
        Files.writeString(file, edited);

        assertThat(store.load("n1")).isEmpty();
        assertThat(folder.resolve("checkpoint.json.unusable")).hasContent(edited);
    }

    @Test
    void aFullDiskLeavesTheLastCheckpointWhole() throws IOException {
        Checkpoint saved = saveNextSample();
        Files.createSymbolicLink(folder.resolve("checkpoint.json.new"), Path.of("/dev/full"));
        store = new CheckpointStore(folder);

        assertThatThrownBy(this::saveNextSample).isInstanceOf(IOException.class);
        assertThat(store.load("n1")).contains(saved);
        assertThat(nextAgentFindsItBehind()).isTrue();
    }

    private boolean nextAgentFindsItBehind() {
        store = new CheckpointStore(folder);
        assertThat(store.load("n1")).isPresent();
        return store.mayBeBehind();
    }

    @Test
    void aLogThatWasOverwrittenLeavesTheCheckpointBehindUntilItsTotalsAreKnownToBeHighest() throws IOException {
        assertThat(nextAgentFindsItBehind()).as("with one entry").isFalse();
        saveNextSample();
        Path log = folder.resolve("checkpoint.wal");
        Files.write(log, new byte[(int) Files.size(log)]);
        assertThat(nextAgentFindsItBehind()).isTrue();

        store.save(checkpoint(), false);
        assertThat(nextAgentFindsItBehind()).isTrue();
        store.save(checkpoint(), true);
        assertThat(nextAgentFindsItBehind()).isFalse();
    }

    @Test
    void totalsThatWereSavedBeforeTheStatusWasReadMayBeBehind() throws IOException {
        store.save(checkpoint(), false);
        store.beforeExit();

        assertThat(nextAgentFindsItBehind()).isTrue();
    }

    private Checkpoint saveNextSample() throws IOException {
        first.run(1);
        store.save(checkpoint(), true);
        return checkpoint();
    }

    @Test
    void everySampleSurvivesAKillThoughFewReplaceTheFile() throws IOException {
        Set<String> contents = new HashSet<>();
        for (int sample = 0; sample < 150; sample++) {
            Checkpoint saved = saveNextSample();
            assertThat(new CheckpointStore(folder).load("n1")).contains(saved);
            contents.add(Files.readString(folder.resolve("checkpoint.json")));
        }
        assertThat(contents).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 7, 8, 12, 300})
    void aTornEntryLeavesTheOneBeforeIt(int offset) throws IOException {
        Checkpoint before = saveNextSample();
        saveNextSample();
        byte[] log = Files.readAllBytes(folder.resolve("checkpoint.wal"));
        log[2 * 4096 + offset] ^= (byte) 0x81;
        Files.write(folder.resolve("checkpoint.wal"), log);

        assertThat(store.load("n1")).contains(before);
    }

    @Test
    void anAgentThatKnowsNoLogCanTakeOverAndHandBack() throws IOException {
        Path file = folder.resolve("checkpoint.json");
        Checkpoint last = saveNextSample();
        store.beforeExit();
        assertThat(StateFiles.read(file, Checkpoint.FORMAT, "n1")).contains(last);

        store = new CheckpointStore(folder);
        saveNextSample();
        saveNextSample();
        first.run(1);
        StateFiles.write(file, checkpoint());
        assertThat(store.load("n1")).contains(checkpoint());
    }

    @Test
    void aDamagedEntryHidesNoLaterOne() throws IOException {
        saveNextSample();
        Checkpoint last = saveNextSample();
        byte[] log = Files.readAllBytes(folder.resolve("checkpoint.wal"));
        log[4096 + 100] ^= 1;
        Files.write(folder.resolve("checkpoint.wal"), log);

        assertThat(store.load("n1")).contains(last);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCheckpointThatHasLostItsLogIsSetAside(boolean deleted) throws IOException {
        saveNextSample();
        Path log = Files.write(folder.resolve("checkpoint.wal"), new byte[100]);
        if (deleted) {
            Files.delete(log);
        }

        assertThat(store.load("n1")).isEmpty();
        assertThat(folder.resolve("checkpoint.json.unusable")).exists();
    }

    @Test
    void aDeletedLogIsToldOnceAndMadeAgain() throws IOException {
        Files.delete(folder.resolve("checkpoint.wal"));
        assertThatThrownBy(this::saveNextSample).isInstanceOf(IOException.class);

        saveNextSample();
        Checkpoint logged = saveNextSample();
        assertThat(store.load("n1")).contains(logged);
    }

    /** Every later version must go on reading this text. */
    @Test
    void formatOneOpensWhole() throws IOException {
        Files.writeString(folder.resolve("checkpoint.json"), """
                {"version":1,"node":"n1","bootId":"b","savedEpochMillis":5,"settings":{"sampleIntervalSeconds":7},"balances":{
                 "node":{"joules":1.5,"gapSeconds":2.0,"bookedUntilNanos":3},
                 "cpuAndMemory":{"joules":4.0,"gapSeconds":5.0,"bookedUntilNanos":6},
                 "reported":{"joules":7.0,"gapSeconds":8.0,"bookedUntilNanos":9},
                 "cpuBaseline":{"source":"rapl","counters":[{"id":"package-0","microjoules":10,"rangeMicrojoules":11}],"atNanos":12}}}
                """);
        var counters = new Checkpoint.Counters(
                new StoredCounter(1.5, 2, 3),
                new StoredCounter(4, 5, 6),
                new StoredCounter(7, 8, 9),
                new CounterBaseline("rapl", List.of(new CounterValue("package-0", 10, 11)), 12, null),
                Map.of(),
                null);

        assertThat(store.load("n1"))
                .contains(new Checkpoint(
                        1,
                        "n1",
                        "b",
                        5,
                        counters,
                        SettingsBuilder.builder().sampleIntervalSeconds(7).build()));
    }
}
