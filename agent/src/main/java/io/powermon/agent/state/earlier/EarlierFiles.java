package io.powermon.agent.state.earlier;

import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.agent.json.Json;
import io.powermon.agent.state.files.StateFiles;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.format.StoredTotals;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.InflaterInputStream;

/** Reads {@code checkpoint.json} and {@code accounting/books.json}, each with its log, as the present stored types. */
public final class EarlierFiles {
    /** A log comes after its base, without which it means nothing. */
    static final List<String> NAMES = List.of(
            "checkpoint.json", "accounting/books.json", "checkpoint.wal", "accounting/books.wal", "checkpoint.behind");

    private static final Map<String, String> RENAMED_FIELDS = Map.ofEntries(
            entry("bookedUntilNanos", "untilNanos"),
            entry("cpuBaseline", "cpuRead"),
            entry("meterBaseline", "meterRead"),
            entry("baseline", "lastRead"),
            entry("terms", "config"),
            entry("books", "attribution"),
            entry("claims", "cpuTime"),
            entry("joinedLate", "undercharged"),
            entry("portions", "shares"),
            entry("weights", "pending"),
            entry("restWatts", "nonGpuWatts"),
            entry("lowest", "idlePower"),
            entry("trails", "cursors"),
            entry("uncharged", "byHolder"),
            entry("running", "currentHolders"),
            entry("unread", "unreadGpus"),
            entry("first", "fractions"),
            entry("held", "fractionSums"),
            entry("unused", "zeroUtilization"));

    /** Each was one figure, and is now an estimate with its watts. */
    private static final Map<String, String> IDLE_FIELDS = Map.of("earlierWatts", "earlier", "latelyWatts", "lately");

    private static final StateFiles.Format<Checkpoint> CHECKPOINT = new StateFiles.Format<>(
            Checkpoint.class,
            1,
            file -> file.balances != null && file.balances.usable(),
            "totals resume from the NodePower's status");

    private static final StateFiles.Format<StoredAccounting> BOOKS = new StateFiles.Format<>(
            StoredAccounting.class, 2, books -> books.epoch() != null, "its time will show as missing coverage");

    private final Path folder;
    private final String node;

    record Checkpoint(StoredTotals balances) {}

    public EarlierFiles(Path folder, String node) {
        this.folder = folder;
        this.node = node;
    }

    public boolean exist() {
        return NAMES.stream().map(folder::resolve).anyMatch(Files::exists);
    }

    /** They count as possibly behind, so a lost log or a failed save needs no reading of its own. */
    public Optional<StoredTotals> totals() {
        return read("checkpoint", false, CHECKPOINT, file -> {
                    if (file.get("balances") instanceof ObjectNode balances) {
                        Stream.of("bootId", "savedEpochMillis", "settings")
                                .forEach(field -> balances.set(field, file.get(field)));
                        balances.put("mayBeBehind", true);
                    }
                })
                .map(Checkpoint::balances);
    }

    public Optional<StoredAccounting> accounting() {
        return read("accounting/books", true, BOOKS, file -> {
            if (!file.path("attribution").hasNonNull("metered")) {
                file.remove("attribution");
            }
        });
    }

    private <T> Optional<T> read(
            String name, boolean deflated, StateFiles.Format<T> format, Consumer<ObjectNode> reshape) {
        Path base = folder.resolve(name + ".json");
        try {
            JsonNode tree = StateFiles.readTree(base).orElse(null);
            if (tree == null) {
                return Optional.empty();
            }
            Optional<byte[]> later = EarlierLog.latest(folder.resolve(name + ".wal"), base);
            if (later.isPresent()) {
                InputStream entry = new ByteArrayInputStream(later.get());
                tree = Json.MAPPER.readTree(deflated ? new InflaterInputStream(entry) : entry);
            }
            if (tree instanceof ObjectNode file) {
                rename(file);
                reshape.accept(file);
            }
            return StateFiles.bind(tree, base, format, node);
        } catch (IOException unreadable) {
            StateFiles.setAsideIfPossible(base, format, unreadable);
            return Optional.empty();
        }
    }

    private static void rename(JsonNode tree) {
        if (tree instanceof ObjectNode object) {
            object.forEach(EarlierFiles::rename);
            RENAMED_FIELDS.forEach(
                    (old, now) -> Optional.ofNullable(object.remove(old)).ifPresent(value -> object.set(now, value)));
            IDLE_FIELDS.forEach((old, now) -> Optional.ofNullable(object.remove(old))
                    .ifPresent(watts -> object.putObject(now).set("watts", watts)));
        }
    }

    /** Call it once their content is in the log. */
    public void delete() throws IOException {
        for (String name : NAMES) {
            Path file = folder.resolve(name);
            if (Files.deleteIfExists(file)) {
                StateFiles.syncFolderOf(file);
            }
        }
    }
}
