package io.powermon.agent.state.earlier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.state.NvmlCrashGuard;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.format.StoredAttribution.Cursor;
import io.powermon.agent.state.format.StoredAttribution.Gpus;
import io.powermon.agent.state.format.StoredAttribution.IdleWatts;
import io.powermon.agent.state.format.StoredAttribution.Joules;
import io.powermon.agent.state.format.StoredCounter;
import io.powermon.agent.state.format.StoredTotals.GpuTotal;
import io.powermon.agent.state.spool.AttributionMapper;
import io.powermon.agent.state.spool.Spool;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Converts what released agents really wrote. The expected figures were read from those files with other code. */
class EarlierFilesTest {
    private static final Path FIXTURES = Path.of("src/test/resources/state");
    private static final String TRAIN = "00000000-0000-0001-0000-000000000001";
    private static final String HELD_GPU = "GPU-f3b885ad-fe0d-3089-8df6-34904fd59f71";

    @TempDir
    Path folder;

    private void copy(String fixture) throws IOException {
        Path source = FIXTURES.resolve(fixture);
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = folder.resolve(source.relativize(file));
                Files.createDirectories(target.getParent());
                Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    private StateStore load() {
        var store = new StateStore(folder, "n1");
        store.load();
        return store;
    }

    /** Takes the first sync, and returns the store of the agent after that. */
    private StateStore convert() throws IOException {
        StateStore store = load();
        store.put(store.totals().orElseThrow());
        store.sync();
        return load();
    }

    /** The spooled periods, and the open one. */
    private List<Period> drain(StateStore store) throws IOException {
        var spool = new Spool(folder, "n1", store);
        StoredAccounting saved = spool.open().orElseThrow();
        AttributionState state = AttributionMapper.attributionOf(saved);
        spool.put(state.close(AttributionMapper.configOf(saved)), null, state);
        store.sync();
        return spool.oldest().periods();
    }

    private static long joules(List<Period> periods) {
        return periods.stream().flatMap(Period::shares).mapToLong(Share::joules).sum();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            a7eda6e-killed,  4814.154176028,    2, 2830, 0,    1788
            a7eda6e-stopped, 6064.830138204,    2, 2830, 0,    3038
            d646914-killed,  9709.66569618,     3, 6993, 1217, 2104
            d646914-stopped, 12882.64348467322, 3, 6993, 1217, 5277
            """)
    void everyJouleIsCarriedOver(
            String fixture, double total, int spooled, long spooledJoules, long gpuJoules, long openJoules)
            throws IOException {
        copy(fixture);

        StateStore store = convert();

        assertThat(store.totals().orElseThrow().reported().joules()).isEqualTo(total);
        assertThat(store.totals().orElseThrow().cpuRead().counters()).hasSize(4);
        assertThat(store.mayBeBehind()).isTrue();
        assertThat(new EarlierFiles(folder, "n1").exist()).isFalse();
        List<Period> periods = drain(store);
        assertThat(periods).hasSize(spooled + 1);
        assertThat(periods.get(spooled).sequenceNumber()).isEqualTo(spooled + 1);
        assertThat(joules(periods.subList(0, spooled))).isEqualTo(spooledJoules);
        assertThat(periods.stream()
                        .limit(spooled)
                        .flatMap(Period::shares)
                        .mapToLong(share -> share.gpuOrNone().joules())
                        .sum())
                .isEqualTo(gpuJoules);
        assertThat(joules(List.of(periods.get(spooled)))).isEqualTo(openJoules);
        assertThat(periods.get(spooled).pods()).extracting("name").containsExactly("train");
    }

    @Test
    void theGpusGoOnFromWhereTheyWere() throws IOException {
        copy("d646914-killed");

        StateStore store = convert();

        GpuTotal total = store.totals().orElseThrow().gpus().get(HELD_GPU);
        assertThat(total.counter()).isEqualTo(new StoredCounter(2604.1535481097067, 0, 21681761602412L));
        assertThat(total.lastRead().counters().get(0).microjoules()).isEqualTo(5004068126000L);
        Gpus gpus = store.savedAccounting().orElseThrow().attribution().gpus();
        Map<String, Joules> whole = Map.of(TRAIN, new Joules(1, 0, false, false, false, 0));
        assertThat(gpus.pending().cursors())
                .containsEntry(
                        HELD_GPU,
                        new Cursor(2604.1535481097067, 0, 21681761602412L, 149.9399185336049, whole, whole, false))
                .anySatisfy((id, other) -> assertThat(other.zeroUtilization()).isTrue());
        assertThat(gpus.pending().currentHolders()).containsExactly(TRAIN);
        assertThat(gpus.pending().unreadGpus()).hasSize(2);
        assertThat(gpus.idlePower().lately()).isEqualTo(new IdleWatts(169.89608227982066, null, 0));
    }

    @Test
    void aCrashInsideNvmlIsRemembered() throws IOException {
        copy("d646914-stopped");
        convert();

        var guard = new NvmlCrashGuard(folder, "n1", "boot-1", () -> 21700000000000L);

        assertThatThrownBy(guard::enter).hasMessageContaining("ended inside NVML");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aKillBetweenAnyTwoDeletionsChangesNothing(int deleted) throws IOException {
        copy("d646914-killed");
        StateStore whole = convert();
        copy("d646914-killed");
        for (String name : EarlierFiles.NAMES.subList(0, deleted)) {
            Files.delete(folder.resolve(name));
        }

        StateStore repeated = convert();

        assertThat(repeated.totals()).isEqualTo(whole.totals());
        assertThat(repeated.savedAccounting()).isEqualTo(whole.savedAccounting());
        assertThat(new EarlierFiles(folder, "n1").exist()).isFalse();
    }

    @Test
    void aFullDiskLeavesTheEarlierFilesForTheNextAttempt() throws IOException {
        copy("d646914-killed");
        Path draft = Files.createSymbolicLink(folder.resolve("state.log.new"), Path.of("/dev/full"));

        assertThatThrownBy(this::convert).isInstanceOf(IOException.class);

        Files.delete(draft);
        assertThat(joules(drain(convert()))).isEqualTo(6993 + 2104);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "7",
                "{\"version\": 1, \"node\": \"n1\"",
                "{\"version\": 1, \"node\": \"n1\"}",
                "\0\0\0\0\0\0"
            })
    void damagedFilesAreSetAsideAndTheSpoolStillCounts(String content) throws IOException {
        copy("d646914-killed");
        Files.writeString(folder.resolve("checkpoint.json"), content);
        Files.writeString(folder.resolve("accounting/books.json"), content);

        StateStore store = load();
        var spool = new Spool(folder, "n1", store);

        assertThat(store.totals()).isEmpty();
        assertThat(spool.open()).isEmpty();
        assertThat(joules(spool.oldest().periods())).isEqualTo(6993);
        assertThat(folder.resolve("checkpoint.json.unusable")).hasContent(content);
        assertThat(folder.resolve("accounting/books.json.unusable")).hasContent(content);
    }
}
