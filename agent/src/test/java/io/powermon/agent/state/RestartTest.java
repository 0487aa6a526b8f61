package io.powermon.agent.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.agent.json.Json;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Totals;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.state.files.SlotLog;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.format.StoredTotals;
import io.powermon.agent.state.spool.AttributionMapper;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.SettingsBuilder;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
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
    private StateStore store;
    private MeterRig first;

    @BeforeEach
    void runAndSave(@TempDir Path state) throws IOException {
        folder = state;
        store = new StateStore(folder, "n1");
        first = rig(null);
        first.sampleAfter(0);
        first.run(19);
        saveNextSample();
    }

    private StoredTotals saveNextSample() throws IOException {
        first.run(1);
        store.put(checkpoint());
        store.sync();
        return checkpoint();
    }

    /** As the next agent does. */
    private Optional<StoredTotals> load() {
        store = new StateStore(folder, "n1");
        store.load();
        return store.totals();
    }

    private Path log() {
        return folder.resolve("state.log");
    }

    private StoredTotals checkpoint() {
        return TotalsMapper.store(
                first.meter.state(), SettingsBuilder.builder().build(), "boot-a", SAVED.toEpochMilli(), false);
    }

    private MeterRig rig(MeterState opening) {
        return new MeterRig(clock, opening, List.of(FakeSource.bmc("dcmi", 350)), List.of(FakeSource.rapl(clock, 70)));
    }

    /** Runs a new agent for 10 s. */
    private MeterRig restart(double awaySeconds, String bootId, Instant wallClock) {
        clock.advance(awaySeconds);
        MeterRig second = rig(load().map(saved -> TotalsMapper.resume(saved, bootId, clock.nanos(), wallClock))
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
        MeterState saved = TotalsMapper.resume(load().orElseThrow(), "boot-a", clock.nanos(), SAVED);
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
        Files.delete(log());
        MeterRig second = restart(30, "boot-a", SAVED);
        second.meter.catchUpWith(first.meter.totals(), 30);

        assertTotal(second.meter.totals().of(Component.CpuAndMemory), 70 * 110, 30);
    }

    @Test
    void everySampleSurvivesAKillInTheSameFile() throws IOException {
        Object inode = Files.getAttribute(log(), "unix:ino");
        for (int sample = 0; sample < 9; sample++) {
            StoredTotals saved = saveNextSample();

            assertThat(load()).contains(saved);
            assertThat(store.mayBeBehind()).isFalse();
            assertThat(Files.getAttribute(log(), "unix:ino")).isEqualTo(inode);
        }
    }

    private void flipByte(long position) throws IOException {
        try (var file = new RandomAccessFile(log().toFile(), "rw")) {
            file.seek(position);
            int old = file.read();
            file.seek(position);
            file.write(old ^ 0x81);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 10, 100, 200})
    void aTornEntryLeavesTheOneBeforeItAndIsTheNextToBeOverwritten(int offset) throws IOException {
        StoredTotals before = saveNextSample();
        saveNextSample();
        flipByte(offset);

        assertThat(load()).contains(before);
        assertThat(store.mayBeBehind()).isTrue();

        StoredTotals next = saveNextSample();
        assertThat(load()).contains(next);
        assertThat(store.mayBeBehind()).isFalse();
    }

    @Test
    void aDamagedEntryHidesNoLaterOne() throws IOException {
        StoredTotals last = saveNextSample();
        flipByte(100);

        assertThat(load()).contains(last);
    }

    @Test
    void aLogCutWithinItsFirstEntryIsSetAside() throws IOException {
        byte[] whole = Files.readAllBytes(log());
        for (int length = 0; length < 250; length += 7) {
            Files.write(log(), Arrays.copyOf(whole, length));

            assertThat(load()).isEmpty();
            assertThat(folder.resolve("state.log.unusable")).hasSize(length);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "version":1 | "version":2
            "n1"        | "cloned"
            "reported"  | "other"
            "joules":   | "joules":-
            "joules":   | "joules":1000000000000
            """)
    void aNewerForeignOrImpossibleStateIsKeptButNotUsed(String from, String to) throws IOException {
        var slots = new SlotLog(log());
        JsonNode edited =
                Json.MAPPER.readTree(slots.read(0).orElseThrow().toString().replace(from, to));
        slots.write(0, edited);

        assertThat(load()).isEmpty();
        assertThat(new SlotLog(folder.resolve("state.log.unusable")).read(0)).contains(edited);
    }

    @Test
    void aFailedSaveLeavesTheLastEntryAndTellsTheNextAgentThatItIsBehind() throws IOException {
        StoredTotals saved = saveNextSample();
        byte[] noise = new byte[SlotLog.SLOT_BYTES * 3 / 2];
        new Random(1).nextBytes(noise);
        store.put(new StoredAccounting(Base64.getEncoder().encodeToString(noise), 1, null, null, List.of()));

        assertThatThrownBy(this::saveNextSample).hasMessageContaining("do not fit");

        assertThat(load()).contains(saved);
        assertThat(store.mayBeBehind()).isTrue();
        StoredTotals next = saveNextSample();
        assertThat(load()).contains(next);
        assertThat(store.mayBeBehind()).isFalse();
    }

    @Test
    void aFullDiskStopsNoSave() throws IOException {
        Files.createSymbolicLink(folder.resolve("state.log.new"), Path.of("/dev/full"));
        load();

        StoredTotals saved = saveNextSample();

        assertThat(load()).contains(saved);
    }

    @Test
    void totalsThatWereSavedBeforeTheStatusWasReadMayBeBehind() throws IOException {
        store.put(TotalsMapper.store(first.meter.state(), checkpoint().settings(), "boot-a", 0, true));
        store.sync();

        assertThat(load()).isPresent();
        assertThat(store.mayBeBehind()).isTrue();
    }

    @Test
    void aDeletedLogIsMadeAgain() throws IOException {
        Files.delete(log());

        StoredTotals saved = saveNextSample();

        assertThat(load()).contains(saved);
    }

    /** Every later version must go on reading that text. It has every field, and none at its default. */
    @Test
    void formatOneOpensWholeAndIsWhatIsWritten() throws IOException {
        JsonNode text = Json.MAPPER.readTree(
                Path.of("src/test/resources/state/format-1.json").toFile());
        Files.delete(log());
        new SlotLog(log()).write(0, text);

        StoredTotals totals = load().orElseThrow();
        StoredAccounting accounting = store.savedAccounting().orElseThrow();
        store.put(TotalsMapper.store(TotalsMapper.resume(totals, "b", 99, SAVED), totals.settings(), "b", 5, true));
        var spool = new Spool(folder, "n1", store);
        spool.open();
        spool.put(List.of(), AttributionMapper.configOf(accounting), AttributionMapper.attributionOf(accounting));
        store.sync();

        ObjectNode written = (ObjectNode) new SlotLog(log()).read(1).orElseThrow();
        // The settings are the API's own, with its defaults.
        assertThat(written.withObject("/totals")
                        .remove("settings")
                        .get("sampleIntervalSeconds")
                        .asInt())
                .isEqualTo(7);
        text.withObject("/totals").remove("settings");
        assertThat(written).isEqualTo(((ObjectNode) text).put("serial", 2));
    }
}
