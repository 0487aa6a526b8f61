package io.powermon.e2e;

import static io.powermon.e2e.rig.Periods.delivery;
import static io.powermon.e2e.rig.Periods.pod;
import static io.powermon.e2e.rig.Periods.quarter;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.LedgerRig;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import io.powermon.e2e.rig.Table;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.ClockRepair;
import io.powermon.ledger.ingest.EnergyRepair;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.ingest.Memberships;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ledger under wrong clocks and impossible periods, the same on both databases. */
@Tag("ledger")
@ParameterizedClass
@EnumSource(Store.Kind.class)
class LedgerFaultsIT {
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");
    private static final String TODAY = "from=2026-12-25&to=2026-12-26";
    private static final String YESTERDAY = "from=2026-12-24&to=2026-12-25";
    private static Store store;

    @Parameter
    Store.Kind kind;

    @AutoClose
    LedgerRig ledger;

    @BeforeParameterizedClassInvocation
    static void start(Store.Kind kind) {
        store = new Store(kind);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        store.close();
    }

    @BeforeEach
    void open() throws Exception {
        ledger = new LedgerRig(store.openAnother(), ZoneOffset.UTC, NOON);
    }

    private static Instant at(int minutes) {
        return NOON.plus(ofMinutes(minutes));
    }

    private static Period period(long sequence, Object start, Object end, long measuredMillis, PodShare... pods) {
        return new Period(
                sequence, "" + start, "" + end, measuredMillis, "all", Scope.Node, false, null, null, List.of(pods));
    }

    /** Node n1 delivers 30 J at each noon. Returns its last sequence number. */
    private int recordUntilNoon(int days) throws SQLException {
        for (int day = 1; day <= days; day++) {
            Instant start = NOON.minus(ofDays(days - day + 1));
            ledger.now = start;
            ledger.members(start, "n1");
            ledger.post(delivery("n1", quarter(day, start)));
        }
        ledger.now = NOON;
        ledger.expire();
        return days;
    }

    private void repairClock() throws SQLException {
        ledger.change(sql -> ClockRepair.apply(sql, ledger.zone, ledger.now, ledger.now));
    }

    private void assertEveryGroupingHas(String range, long joules) throws Exception {
        for (Dimension by : Dimension.values()) {
            assertThat(ledger.report(range + "&by=" + by).joules())
                    .as("by %s", by)
                    .isEqualTo(joules);
        }
    }

    private List<String> everyRow() throws SQLException {
        List<String> rows = new ArrayList<>();
        for (String table : List.of("ledger", "days", "energy", "memberships", "receipts")) {
            ledger.change(sql -> sql.query("SELECT * FROM " + table, row -> {
                var text = new StringBuilder(table);
                for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                    text.append(' ').append(row.getString(column));
                }
                rows.add(text.toString());
            }));
        }
        return rows;
    }

    @Test
    void anImpossiblePeriodIsSetAsideAndLowersOnlyCoverage() throws Exception {
        PodShare huge = pod("lab", "a", Long.MAX_VALUE, 0);
        Map<String, Period> impossible = Map.of(
                "bright", period(2, at(15), at(15).plusSeconds(5), 5000, pod("lab", "a", 31_000_000_000_000L, 0)),
                "megawatt", period(2, at(15), at(15).plusSeconds(5), 5000, pod("lab", "a", 5_000_000, 0)),
                "wrapping", quarter(2, at(15), huge, huge, pod("lab", "b", 2, 0)),
                "negative", quarter(2, at(15), pod("lab", "a", -5, 9)),
                "overmeasured", period(2, at(15), at(16), 900_000),
                "undermeasured", period(2, at(15), at(16), -1),
                "malformed", period(2, "soon", at(30), 0),
                "backwards", period(2, at(30), at(15), 0),
                "endless", period(2, Instant.MIN, Instant.MAX, 900_000),
                "last", quarter(Long.MAX_VALUE, at(15)));
        ledger.members(NOON, impossible.keySet().toArray(String[]::new));
        ledger.now = at(45);
        for (var node : impossible.entrySet()) {
            ledger.post(delivery(node.getKey(), quarter(1, at(0)), node.getValue()));
            assertThat(ledger.post(delivery(node.getKey(), quarter(3, at(30)))))
                    .containsEntry(node.getKey(), new Receipt("e", 3));
        }

        assertThat(ledger.report("by=node").rows())
                .hasSize(impossible.size())
                .extracting("joules", "coverage")
                .containsOnly(tuple("60", "0.6667"));
        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside")).isEqualTo(impossible.size());
        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside WHERE content LIKE '%31000000000000%'"))
                .isOne();
        ledger.now = NOON.plus(ofDays(1));
        assertThat(ledger.nodeProblems())
                .containsOnlyKeys(impossible.keySet())
                .hasEntrySatisfying(
                        "bright", problem -> assertThat(problem).contains("period 2", "31000000000000 J in 5 s"));
        ledger.now = ledger.now.plus(ofHours(1));
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @Test
    void aPeriodAtTheLimitCountsAndOneBeyondItMarksItsJob() throws Exception {
        var job = new JobTotals.Job("j", "lab", "train");
        ledger.members(NOON, "n1");
        ledger.now = at(30);
        ledger.change(sql -> {
            Owners.note(
                    sql,
                    List.of(new Ownership("lab.a", "lab", "a", new Ownership.Controller("j", "Job", "train"))),
                    ledger.now);
            JobTotals.finished(sql, List.of(new JobTotals.Finish(job, 1, ledger.now)), ledger.now);
        });
        long most = 900L * Api.MAX_NODE_WATTS;
        ledger.post(delivery(
                "n1",
                period(1, at(0), at(15), 900_000, pod("lab", "a", most, 0)),
                quarter(2, at(15), new PodShare("lab.a", "lab", "a", new Share(2 * most, 0), false, true))));

        assertThat(ledger.report("by=node").rows())
                .extracting("joules", "coverage")
                .containsExactly(tuple("" + most, "0.5000"));
        assertThat(ledger.database.<List<JobTotals.Total>>write(
                        ledger.now, sql -> JobTotals.due(sql, 9, Set.of("other"), ledger.now)))
                .containsExactly(new JobTotals.Total(job, new Sums(most, 0, 0, Sums.WHOLE_NODE | Sums.PARTIAL), 1, 1));
    }

    @Test
    void oneNodeCannotFillTheDiskWithWhatIsSetAside() throws Exception {
        ledger.post(delivery(
                "n1",
                IntStream.rangeClosed(1, 120)
                        .mapToObj(n -> period(n, "", "", 0))
                        .toArray(Period[]::new)));

        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside")).isEqualTo(100);
    }

    @Test
    void aWrongClockIsToldFromABacklog() throws Exception {
        recordUntilNoon(3);
        ledger.post(delivery("mended", quarter(1, at(-30))));
        Instant dayOld = at(-15).minus(ofDays(1));
        ledger.post(
                delivery("backlog", quarter(1, dayOld)),
                delivery("behind", ofDays(-1).minusSeconds(2), quarter(1, dayOld)),
                delivery("ahead", ofDays(70), quarter(1, at(-15).plus(ofDays(70)))),
                delivery("since", ofDays(-1), quarter(1, at(-15))),
                delivery("mended", quarter(2, dayOld)),
                delivery("unset", quarter(1, Instant.EPOCH), quarter(2, Instant.parse("2099-01-01T00:00:00Z"))));

        assertThat(ledger.report("by=node&" + YESTERDAY).column("node")).containsExactly("backlog", "n1");
        assertThat(ledger.report("by=node&from=2026-12-25T11:45&to=2026-12-25T12:00")
                        .where("joules", "30")
                        .column("node"))
                .containsExactly("ahead", "behind", "since");
        assertEveryGroupingHas(TODAY, 7 * 30);
        assertThat(ledger.nodeProblems())
                .containsOnlyKeys("behind", "ahead", "since", "mended", "unset")
                .hasEntrySatisfying("behind", problem -> assertThat(problem).contains("24 hours behind", "NTP"));
        ledger.now = at(60);
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {70, 500})
    void aLeapOfEveryClockDeletesNothingAndIsUndone(int daysAhead) throws Exception {
        int sequence = recordUntilNoon(daysAhead == 70 ? 380 : 20);
        List<String> before = everyRow();

        ledger.now = NOON.plus(ofDays(daysAhead));
        ledger.members(ledger.now, "n1", "new");
        ledger.post(delivery("n1", quarter(++sequence, ledger.now)));
        ledger.expire();
        assertThat(everyRow())
                .containsAll(
                        before.stream().filter(row -> row.startsWith("energy")).toList());

        ledger.now = at(30);
        repairClock();
        ledger.members(NOON, "n1", "new");
        ledger.post(delivery("n1", quarter(++sequence, at(0))));
        assertEveryGroupingHas(Page.ALL_TIME, 30L * sequence);
        assertThat(ledger.report("by=node&from=2026-12-25T12:00&to=2026-12-25T12:30")
                        .rows())
                .extracting("node", "joules", "coverage")
                .containsExactly(tuple("n1", "30", "0.5000"), tuple("new", "0", "0.0000"));
        assertEveryGroupingHas(TODAY, 60);
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @Test
    void horizonsInTheFutureComeBackToWhatIsLeft() throws Exception {
        int sequence = recordUntilNoon(20);
        ledger.change(sql -> {
            sql.update(
                    "UPDATE ledger SET days_since = ?, quarters_since = ?",
                    NOON.plus(ofDays(100)).getEpochSecond(),
                    NOON.plus(ofDays(493)).getEpochSecond());
            // An expiry that was cut short.
            sql.update(
                    "DELETE FROM energy WHERE series = 1 AND starts < ?",
                    Instant.parse("2026-12-10T00:00:00Z").getEpochSecond());
            sql.update(
                    "DELETE FROM energy WHERE series = 0 AND starts < ?",
                    Instant.parse("2026-12-23T00:00:00Z").getEpochSecond());
        });

        ledger.expire();
        repairClock();
        ledger.post(delivery("n1", quarter(sequence + 1, at(-15))));
        assertEveryGroupingHas(Page.ALL_TIME, 16 * 30);
        assertThat(ledger.report("by=node").column("from")).containsExactly("2026-12-10T00:00:00Z");
        assertEveryGroupingHas("from=2026-12-23T12:00&to=2026-12-25T12:00", 3 * 30);
        assertThat(ledger.number("SELECT quarters_since FROM ledger"))
                .isEqualTo(Instant.parse("2026-12-23T00:00:00Z").getEpochSecond());
    }

    @Test
    void aLedgerThatWasOpenedInTheFutureGetsItsCoverage() throws Exception {
        ledger.now = NOON.plus(ofDays(500));
        ledger.members(ledger.now, "n1");

        ledger.now = NOON;
        repairClock();
        var member = new Memberships.Membership("all", NOON.plus(ofDays(500)), at(-5));
        ledger.change(sql -> Memberships.update(sql, Map.of("n1", member), ledger.now));
        ledger.now = at(30);
        ledger.post(delivery("n1", quarter(1, at(15))));
        assertThat(ledger.report("by=node").column("coverage")).containsExactly("0.5000");
    }

    @ParameterizedTest
    @ValueSource(ints = {-500, 500})
    void aChangeOfMembersUnderAWrongClockKeepsTheTimeThatWasDue(int daysAhead) throws Exception {
        ledger.members(NOON, "left", "moved");
        ledger.now = at(30);
        ledger.post(delivery("left", quarter(1, at(15))), delivery("moved", quarter(1, at(15))));
        Instant wrong = NOON.plus(ofDays(daysAhead));
        ledger.change(sql -> {
            sql.update("UPDATE memberships SET ends = ? WHERE node = 'left'", wrong.getEpochSecond());
            Memberships.update(sql, Map.of("moved", new Memberships.Membership("other", wrong, NOON)), ledger.now);
        });

        ledger.now = at(60);
        repairClock();
        assertThat(ledger.report("by=monitor&to=2026-12-25T13:00").rows())
                .extracting("monitor", "coverage")
                .containsExactly(tuple("all", "0.5000"), tuple("other", "0.0000"));
    }

    @Test
    void theRepairsLeaveASoundLedgerAloneEvenIfTheClockGoesBack() throws Exception {
        recordUntilNoon(20);
        // A week's backlog of a 1 kW node, filed under its arrival.
        ledger.post(delivery(
                "unset",
                IntStream.rangeClosed(1, 672)
                        .mapToObj(n -> quarter(n, Instant.EPOCH, pod("lab", "a", 900_000, 0)))
                        .toArray(Period[]::new)));
        List<String> before = everyRow();

        ledger.change(sql -> EnergyRepair.apply(sql, ledger.zone, ledger.now));
        repairClock();
        for (int daysBack : List.of(10, 70, 500)) {
            ledger.now = NOON.minus(ofDays(daysBack));
            repairClock();
        }
        assertThat(everyRow()).containsExactlyInAnyOrderElementsOf(before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void impossibleEnergyThatIsStoredAlreadyIsTakenOut(boolean quartersExpired) throws Exception {
        ledger.members(NOON, "bad", "good");
        ledger.now = at(30);
        ledger.post(
                delivery(
                        "bad",
                        quarter(1, at(0), pod("lab", "a", 100, 0)),
                        quarter(2, at(15), pod("lab", "a", 1000, 0))),
                delivery(
                        "good",
                        quarter(1, at(0), pod("lab", "b", 200, 0), pod("web", "c", 400, 0)),
                        quarter(2, at(15))));
        ledger.change(sql -> {
            sql.update("""
                    UPDATE energy SET active = active + 55614000000000000 WHERE starts <= ?
                    AND subject IN (SELECT id FROM subjects WHERE label IN (?, ?, ?, ?))""", NOON.getEpochSecond(), "0\tlab", "2\tlab\tPod\ta", "4\tbad", "6\tall");
            if (quartersExpired) {
                sql.update("DELETE FROM energy WHERE series % 2 = 0");
                sql.update("UPDATE ledger SET quarters_since = (SELECT MAX(ends) FROM days)");
            }
        });

        for (int run = 0; run < 2; run++) {
            ledger.change(sql -> EnergyRepair.apply(sql, ledger.zone, ledger.now));
        }
        // All but pod a's energy in the quarter hour or day that was spoilt.
        assertEveryGroupingHas(TODAY, quartersExpired ? 720 : 1720);
        Table namespaces = ledger.report(TODAY);
        assertThat(namespaces.where("namespace", "web").joules()).isEqualTo(400);
        assertThat(namespaces.where("namespace", "(unassigned)").joules()).isEqualTo(200);
        assertThat(ledger.report("by=node").where("node", "good").joules()).isEqualTo(660);
        assertThat(ledger.report("by=node").where("node", "bad").column("coverage"))
                .containsExactly(quartersExpired ? "0.0000" : "0.5000");
        assertThat(ledger.nodeProblems()).containsOnlyKeys("bad");
        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside WHERE content LIKE '%5561400000000%'"))
                .isOne();
    }

    @Test
    void aReportClaimsNoTimeBeforeTheLedgerWasOpened() throws Exception {
        ledger.members(NOON.minus(ofDays(90)), "n1");
        ledger.now = at(15);
        ledger.post(delivery("n1", quarter(1, NOON)));
        assertThat(ledger.report("by=node&from=2026-12").rows())
                .extracting("from", "coverage")
                .containsExactly(tuple("2026-12-25T12:00:00Z", "1.0000"));

        ledger.post(delivery("spooled", quarter(1, at(-45))));
        assertThat(ledger.report("by=monitor&from=2026-12").rows())
                .as("older energy is not hidden, and its time is due from every node")
                .extracting("from", "joules", "coverage")
                .containsExactly(tuple("2026-12-25T11:15:00Z", "60", "0.2500"));
    }

    @Test
    void aNodeThatWasNeverMeasuredLowersCoverageAtOnce() throws Exception {
        ledger.members(NOON, "dark", "well");
        ledger.now = at(15);
        ledger.post(delivery("well", quarter(1, NOON)));

        assertThat(ledger.report("by=node").column("coverage")).containsExactly("0.0000", "1.0000");
        assertThat(ledger.report("by=namespace").column("coverage")).containsOnly("0.5000");
    }

    @Test
    void timeBeforeTheLedgerWasOpenedIsDueFromNodesThatJoinedLaterToo() throws Exception {
        ledger.members(NOON);
        ledger.now = at(15);
        ledger.members(at(15), "n1");
        ledger.now = at(30);
        ledger.post(delivery("n1", quarter(1, at(-90)), quarter(2, at(15))));

        assertThat(ledger.report("by=monitor&from=2026-12").column("coverage")).containsExactly("0.2857");
    }

    @Test
    void overlappingPeriodsNameTheirNodeAndHideNoSilentOne() throws Exception {
        ledger.members(NOON, "dark", "twice");
        ledger.now = at(15);
        ledger.post(delivery("twice", quarter(1, NOON), quarter(2, NOON)));

        for (String by : List.of("namespace", "monitor")) {
            assertThat(ledger.report("by=" + by).column("coverage")).containsOnly("0.5000");
        }
        assertThat(ledger.nodeProblems().get("twice")).startsWith("its periods overlap");
    }

    @Test
    void theSchemaStaysAtVersionOneSoThatAnOperatorCanBeRolledBack() throws Exception {
        assertThat(ledger.number("SELECT COUNT(*) FROM flyway_schema_history")).isOne();
    }
}
