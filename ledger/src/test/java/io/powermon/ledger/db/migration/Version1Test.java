package io.powermon.ledger.db.migration;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.ledger.backup.Restore;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.maintenance.ClockReturn;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.query.UnusedGpus;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.ReleasedLedger;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the releases stored is converted whole, or not at all. */
public class Version1Test extends LedgerFixture {
    private static final String NOVEMBER = "from=2026-11&to=2026-12";

    /** Puts it into this test's database, which nothing has opened yet. Returns the variables that name that database. */
    protected Map<String, String> load(ReleasedLedger released) throws IOException {
        released.copySqliteTo(folder);
        return Map.of("POWERMON_LEDGER_FOLDER", folder.toString());
    }

    /** As the operator starts. */
    private void open(ReleasedLedger released) {
        ledger.zone = ReleasedLedger.ZONE;
        ledger.labels = ReleasedLedger.LABELS;
        ledger.now = released.now;
        ledger.change(sql -> ClockReturn.check(sql, ledger.zone, ledger.now, ledger.now));
    }

    private void assertSameReportsAs(ReleasedLedger released) throws Exception {
        open(released);
        for (var report : released.reports().entrySet()) {
            ReleasedLedger.assertSameFigures(report.getKey(), report.getValue(), ledger.report(report.getKey()));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLedgerGivesTheSameReports(ReleasedLedger released) throws Exception {
        load(released);
        assertSameReportsAs(released);
    }

    @ParameterizedTest
    @EnumSource(names = {"SECOND", "FIRST_AFTER_SECOND"})
    void aBackupReplacesALedgerAndGivesTheSameReports(ReleasedLedger released) throws Exception {
        ledger.ingest(recordOf("n0", quarter(1, NOON, pod("lab", "a", 70, 0))));
        ledger.change(sql -> Restore.apply(sql, released.backup(), true, false, released.now));
        assertSameReportsAs(released);
    }

    @Test
    void aKillAtAnyPointLosesNothing() throws Exception {
        Map<String, String> database = load(ReleasedLedger.FIRST_AFTER_SECOND);
        for (String point : List.of("has just begun", "is 4.% done", "is 9.% done")) {
            KilledAtLogLine.open(database, point);
        }
        assertSameReportsAs(ReleasedLedger.FIRST_AFTER_SECOND);
    }

    @Test
    void aKillBeforeFlywayHasNotedTheMigrationLosesNothing() throws Exception {
        load(ReleasedLedger.FIRST);
        try (Database killed = database.get()) {
            killed.change(
                    ReleasedLedger.FIRST.now,
                    sql -> sql.execute("DELETE FROM flyway_schema_history WHERE version = '2'"));
        }
        assertSameReportsAs(ReleasedLedger.FIRST);
    }

    @Test
    void allElseThatWasStoredIsKept() throws Exception {
        load(ReleasedLedger.SECOND);
        open(ReleasedLedger.SECOND);

        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            Map<List<String>, Long> unused = new HashMap<>();
            ReportRequest request = ReportRequest.parse(Map.of(), Terms.in(ledger.zone), ledger.now);
            new UnusedGpus(new Report(snapshot, request, ledger.settings(), ledger.now))
                    .rows(row -> unused.put(row.names(), row.energy().joules()));
            unused.values().removeIf(joules -> joules == 0);
            assertThat(unused)
                    .isEqualTo(Map.of(
                            List.of("lab", "Job", "train"),
                            586_769L,
                            List.of("web", "Deployment", "portal"),
                            470_431L));
            assertThat(JobTotals.latest(snapshot.sql(), "lab", "train"))
                    .contains(new JobTotals.JobTotal(
                            new JobTotals.Job("lab-train", "lab", "train"),
                            new Sums(10_619_097, 2_287_308, 0, 21),
                            1_760_359,
                            null,
                            0,
                            1,
                            null));
        }
        assertThat(ledger.number(
                        "SELECT SUM(gpu_unused) FROM node_energy JOIN buckets ON id = bucket WHERE grain = 'DAY'"))
                .isEqualTo(586_769 + 470_431);
        assertThat(ledger.nodeProblems()).containsOnlyKeys("faulty-now");
        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside WHERE content LIKE '%31000000000000%'"))
                .isOne();
    }

    @Test
    void impossibleEnergyIsSetAsideAndNamed() throws Exception {
        load(ReleasedLedger.FIRST_AFTER_SECOND);
        ledger.now = Instant.now();

        assertThat(
                        ledger.number(
                                "SELECT COUNT(*) FROM set_aside WHERE node LIKE 'faulty%' AND content LIKE '%lab%Pod%bad%000000000000%'"))
                .isEqualTo(2);
        assertThat(ledger.nodeProblems()).containsOnlyKeys("faulty", "faulty-long-ago");
    }

    @Test
    void laterEnergyJoinsTheSameRowsAndARepeatCountsOnce() throws Exception {
        load(ReleasedLedger.SECOND);
        open(ReleasedLedger.SECOND);
        long joules = ledger.report(NOVEMBER).joules();
        String rows =
                "SELECT (SELECT COUNT(*) FROM workloads) + (SELECT COUNT(*) FROM tenants) + (SELECT COUNT(*) FROM node_states)";
        long names = ledger.number(rows);
        Instant last = Instant.parse("2026-11-12T11:45:00Z");
        long sequence = last.getEpochSecond() / 900;
        var known = new PodShare("p7", "ops", "db-0", new Share(70, 0), false, false);

        ledger.now = last.plusSeconds(1800);
        ledger.ingest(
                recordOf("n1", quarter(sequence, last, known), quarter(sequence + 1, last.plusSeconds(900), known)));

        for (String query : List.of("by=workload", "by=label:team", "by=node-label:rack", "by=monitor&step=hour")) {
            assertThat(ledger.report(NOVEMBER + "&" + query).joules()).as(query).isEqualTo(joules + 100);
        }
        assertThat(ledger.number(rows))
                .as("and one tenant whose label was over the cluster's limit")
                .isEqualTo(names + 1);
    }
}
