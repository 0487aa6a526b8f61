package io.powermon.ledger.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.db.schema.StoredLabels;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A ledger that a release wrote, with the reports that a release gave of it. The folder's README says how. */
public enum ReleasedLedger {
    FIRST("a7eda6e", "2026-11-03T12:05:00Z"),
    SECOND("d646914", "2026-11-12T12:05:00Z"),
    FIRST_AFTER_SECOND("a7eda6e-after-d646914", "2026-11-13T12:05:00Z");

    public static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
    public static final StoredLabels LABELS =
            new StoredLabels(List.of("team", "app.kubernetes.io/name"), List.of("rack"), 4);

    /** When its reports were made. */
    public final Instant now;

    private final String folder;

    ReleasedLedger(String folder, String now) {
        this.folder = folder;
        this.now = Instant.parse(now);
    }

    public InputStream backup() {
        return open("backup.gz");
    }

    public void copySqliteTo(Path target) throws IOException {
        Files.write(target.resolve("ledger.db"), unpacked("ledger.db.gz"));
    }

    /** For psql. */
    public String postgresDump() throws IOException {
        return new String(unpacked("postgresql.sql.gz"), UTF_8);
    }

    /** By query. */
    public Map<String, Table> reports() throws IOException {
        return Stream.of(new String(unpacked("reports.txt.gz"), UTF_8).split("(?m)^\\? ", -1))
                .skip(1)
                .map(report -> report.split("\n", 2))
                .collect(toMap(
                        report -> report[0],
                        report -> Table.parse(report[1]),
                        (first, same) -> first,
                        LinkedHashMap::new));
    }

    /** It allows for what the changelog lists: finer notes, more costs, the first release's workloads, no rows for pods that only slept, a series' lower coverage, and the coverage of a range that has not ended. */
    public static void assertSameFigures(String query, Table released, Table present) {
        assertThat(present.joules()).as(query).isEqualTo(released.joules());
        if (released.where("workload", "(not-recorded)").joules() > 0 && !query.contains("node=")) {
            assertThat(present.column("namespace")).as(query).doesNotContain("(not-recorded)");
            return;
        }
        assertThat(comparable(present)).as(query).zipSatisfy(comparable(released), (row, old) -> {
            Map<String, String> expected = new HashMap<>(old);
            expected.remove("note");
            expected.remove("cost", "");
            if (!row.get("delivered_until").equals(row.get("to"))) {
                expected.remove("coverage");
            } else if (query.contains("step=") && !old.get("coverage").isEmpty()) {
                assertThat(new BigDecimal(row.get("coverage")))
                        .isLessThanOrEqualTo(new BigDecimal(expected.remove("coverage")));
            }
            assertThat(row).containsAllEntriesOf(expected);
        });
    }

    /** Without tenants' empty rows. Workloads come in no order. */
    private static List<Map<String, String>> comparable(Table report) {
        return report.rows().stream()
                .filter(row -> !row.get("joules").equals("0")
                        || row.getOrDefault("namespace", "(").startsWith("("))
                .sorted(Comparator.comparing(row -> Stream.of("namespace", "kind", "workload")
                        .map(row::get)
                        .toList()
                        .toString()))
                .toList();
    }

    private byte[] unpacked(String file) throws IOException {
        try (var in = new GZIPInputStream(open(file))) {
            return in.readAllBytes();
        }
    }

    private InputStream open(String file) {
        return ReleasedLedger.class.getResourceAsStream("/released/" + folder + "/" + file);
    }
}
