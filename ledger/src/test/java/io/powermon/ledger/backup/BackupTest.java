package io.powermon.ledger.backup;

import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Restores;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.RandomCluster;
import io.powermon.ledger.testing.Seen;
import io.powermon.ledger.testing.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Restores into this test's database. The backup is from SQLite, unless a subclass gives another. */
public class BackupTest extends LedgerFixture {
    @TempDir
    Path otherFolder;

    protected Database otherDatabase() {
        return Database.sqlite(otherFolder);
    }

    private static byte[] backUp(LedgerRig rig) throws Exception {
        return backUp(rig, false);
    }

    private static byte[] backUp(LedgerRig rig, boolean paused) throws Exception {
        var out = new ByteArrayOutputStream();
        try (LedgerSnapshot snapshot = rig.database.snapshot()) {
            Backup.write(snapshot, out, rig.now, paused);
        }
        return out.toByteArray();
    }

    private static Restores.Entry restore(LedgerRig rig, byte[] backup, boolean replace) {
        return restore(rig, backup, replace, false);
    }

    private static Restores.Entry restore(LedgerRig rig, byte[] backup, boolean replace, boolean paused) {
        return rig.database.write(
                rig.now, sql -> Restore.apply(sql, new ByteArrayInputStream(backup), replace, paused, rig.now));
    }

    private static List<Table> everyReport(LedgerRig rig) throws Exception {
        List<Table> reports = new ArrayList<>();
        for (String query : RandomCluster.everyQuery()) {
            reports.add(rig.report("from=2026-12-25T12:00&to=2026-12-25T15:00&" + query));
        }
        return reports;
    }

    private static void fill(LedgerRig rig) {
        new RandomCluster(1).run(rig, NOON, Duration.ofHours(3));
        rig.change(sql -> HourlyRates.store(
                sql, Factor.price, new TreeMap<>(Map.of(NOON.getEpochSecond(), new BigDecimal("-0.01")))));
    }

    private static byte[] edited(byte[] backup, String old, String replacement) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var in = new GZIPInputStream(new ByteArrayInputStream(backup));
                var gzip = new GZIPOutputStream(out)) {
            gzip.write(new String(in.readAllBytes(), UTF_8)
                    .replace(old, replacement)
                    .getBytes(UTF_8));
        }
        return out.toByteArray();
    }

    @Test
    void aLedgerMovesToAnotherDatabaseAndBackWithTheSameReports() throws Exception {
        try (var other = new LedgerRig(otherDatabase(), ledger.zone, NOON)) {
            fill(other);
            List<Table> reports = everyReport(other);
            ledger.now = other.now;
            restore(ledger, backUp(other), false);
            assertThat(everyReport(ledger)).isEqualTo(reports);
            restore(other, backUp(ledger), true);
            assertThat(everyReport(other)).isEqualTo(reports);
        }
    }

    @Test
    void theLostSpanIsNamedAndLowersCoverageAndARepeatCountsOnce() throws Exception {
        ledger.members(NOON, "n1");
        ledger.now = at(15);
        ledger.ingest(recordOf("n1", quarter(1, NOON)));
        byte[] backup = backUp(ledger);
        ledger.now = at(45);
        ledger.ingest(recordOf("n1", quarter(2, at(15)), quarter(3, at(30))));
        assertThatThrownBy(() -> restore(ledger, backup, false)).hasMessageEndingWith("give --replace");

        assertThat(restore(ledger, backup, true))
                .extracting("taken", "restored")
                .containsExactly(at(15), at(45));
        ledger.now = at(60);
        ledger.ingest(recordOf("n1", quarter(1, NOON), quarter(4, at(45))));
        assertThat(ledger.report("by=node").rows())
                .extracting("joules", "coverage")
                .containsExactly(tuple("60", "0.5000"));
    }

    @Test
    void energyAfterARestoreHasNoLabelOrReservationThatEndedSinceTheBackup() throws Exception {
        ledger.labels = new StoredLabels(List.of("team"), List.of(), 10);
        ledger.change(sql -> Owners.note(sql, List.of(Seen.ownerOf("lab.a"), Seen.ownerOf("lab.deleted")), NOON));
        ledger.observe(
                Seen.node("n1", Map.of(), NOON),
                Seen.pod("lab.a", "n1", Map.of("team", "old"), 0, 0, NOON),
                Seen.pod("lab.deleted", "n1", Map.of("team", "old"), 5000, 0, NOON));
        ledger.now = at(15);
        byte[] backup = backUp(ledger);
        ledger.now = at(60);
        restore(ledger, backup, true);

        var relabelled = new Span.State("n1", Map.of("team", "new"), 0, 0, 0);
        ledger.observe(new Observation(
                Span.POD + "lab.a", relabelled, NOON.getEpochSecond(), Span.OPEN, at(60).getEpochSecond()));
        ledger.ingest(recordOf("n1", quarter(4, at(45), Periods.pod("lab", "a", 700, 80))));

        assertThat(ledger.report("by=label:team&idle=reserved").rows())
                .extracting("label:team", "joules")
                .containsExactly(tuple("(idle)", "100"), tuple("(unlabelled)", "10"), tuple("new", "700"));
    }

    @Test
    void aWrongClockNeitherReplacesTheOriginalNorLosesTimeBackwards() throws Exception {
        ledger.now = at(15);
        ledger.ingest(recordOf("n1", quarter(1, NOON)));
        ledger.now = at(-120);
        byte[] behind = backUp(ledger);
        ledger.now = at(120);
        byte[] ahead = backUp(ledger);
        ledger.now = at(30);

        assertThatThrownBy(() -> restore(ledger, behind, false)).hasMessageEndingWith("give --replace");
        assertThat(restore(ledger, ahead, true).taken()).isEqualTo(at(30));
    }

    @Test
    void aDamagedOrNewerBackupChangesNothing() throws Exception {
        fill(ledger);
        byte[] backup = backUp(ledger);
        ledger.ingest(recordOf("n9", quarter(1, NOON)));
        byte[] before = backUp(ledger);

        assertThatThrownBy(() -> restore(ledger, edited(backup, "\"version\":2,", "\"version\":3,\"more\":1,"), true))
                .hasMessageContaining("version 3");
        List<byte[]> damaged = new ArrayList<>(List.of(
                new byte[0],
                "SQLite format 3".getBytes(UTF_8),
                Arrays.copyOf(backup, backup.length - 1),
                Arrays.copyOf(backup, backup.length / 2),
                edited(backup, "\"gpu_idle\"", "\"x); DROP TABLE energy; --\"")));
        var random = new Random(1);
        for (int i = 0; i < 12; i++) {
            byte[] flipped = backup.clone();
            flipped[i == 0 ? backup.length - 6 : 20 + random.nextInt(backup.length - 40)] ^= 4;
            damaged.add(flipped);
        }
        for (byte[] bytes : damaged) {
            assertThatThrownBy(() -> restore(ledger, bytes, true)).isInstanceOf(LedgerException.class);
        }
        assertThat(backUp(ledger)).isEqualTo(before);
    }

    @Test
    void aBackupHasEveryTable() throws Exception {
        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            assertThat(snapshot.sql()
                            .queryMetadata(tables -> tables.getTables(
                                    null, tables.getConnection().getSchema(), null, new String[] {"TABLE"}))
                            .map((row, context) -> row.getString("TABLE_NAME"))
                            .filter(table -> !table.equals("flyway_schema_history"))
                            .list())
                    .containsExactlyInAnyOrderElementsOf(BackupFormat.TABLES);
        }
    }

    @Test
    void theBudgetsHistoryIsInIt() throws Exception {
        try (var original = new LedgerRig(otherDatabase(), ledger.zone, NOON)) {
            original.addMinutes(new GroupKey("racks", "a"), at(-10), 10, 700, minute -> 400 + minute);
            restore(ledger, backUp(original), false);

            assertThat(ledger.history("budget=racks&group=a"))
                    .contains("409")
                    .isEqualTo(original.history("budget=racks&group=a"));
        }
    }

    @Test
    void aReportOverARestoredSpanSaysSoUnlessBothLedgersWerePaused() throws Exception {
        for (boolean paused : List.of(true, false)) {
            ledger.now = at(15);
            ledger.ingest(Periods.recordOf("n1", Periods.quarter(1, NOON)));
            var backup = new ByteArrayOutputStream();
            try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
                Backup.write(snapshot, backup, ledger.now, paused);
            }
            try (var moved = new LedgerRig(
                    Database.sqlite(Files.createDirectory(folder.resolve("to-" + paused))), ledger.zone, at(20))) {
                moved.change(sql ->
                        Restore.apply(sql, new ByteArrayInputStream(backup.toByteArray()), false, true, moved.now));

                assertThat(moved.report(TODAY + "&by=node").column("note"))
                        .containsExactly(
                                paused
                                        ? ""
                                        : "the ledger was restored from a backup, so the energy that reached it from 2026-12-25T12:15:00Z to 2026-12-25T12:20:00Z is lost");
            }
        }
    }

    @Test
    void aPausedBackupLosesNothingUntilItsLedgerTakesEnergy() throws Exception {
        ledger.now = at(15);
        ledger.ingest(recordOf("n1", quarter(1, NOON)));
        byte[] backup = backUp(ledger, true);
        ledger.now = at(20);
        assertThat(restore(ledger, backup, true, true).lostSome()).isFalse();
        assertThat(restore(ledger, backup, true, false).lostSome()).isFalse();
        assertThat(ledger.report(TODAY + "&by=node").column("note")).containsExactly("");

        ledger.now = at(30);
        ledger.ingest(recordOf("n1", quarter(2, at(15))));
        assertThat(restore(ledger, backup, true, true))
                .extracting("taken", "restored")
                .containsExactly(at(15), at(30));
        ledger.now = at(35);
        assertThat(restore(ledger, backup, true, true))
                .as("a second restore keeps the loss of the first")
                .extracting("taken", "restored")
                .containsExactly(at(15), at(35));
    }

    @Test
    void aLedgerThatIsEmptyOrBehindAPausedBackupLosesNothingOnlyIfItIsPausedToo() throws Exception {
        try (var other = new LedgerRig(otherDatabase(), ledger.zone, at(15))) {
            byte[] empty = backUp(other, true);
            other.ingest(recordOf("n1", quarter(1, NOON)));
            byte[] behind = backUp(other, true);
            other.now = at(30);
            other.ingest(recordOf("n1", quarter(2, at(15))));
            byte[] latest = backUp(other, true);

            for (byte[] held : List.of(empty, behind)) {
                for (boolean paused : List.of(true, false)) {
                    ledger.now = at(15);
                    restore(ledger, held, true);
                    ledger.now = at(35);
                    assertThat(restore(ledger, latest, true, paused).lostSome()).isEqualTo(!paused);
                }
            }
        }
    }
}
