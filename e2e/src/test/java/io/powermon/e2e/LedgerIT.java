package io.powermon.e2e;

import static io.powermon.e2e.rig.Periods.delivery;
import static io.powermon.e2e.rig.Periods.pod;
import static io.powermon.e2e.rig.Periods.quarter;
import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ChurningNode;
import io.powermon.e2e.rig.LedgerRig;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Store;
import io.powermon.e2e.rig.Table;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.export.ReportWriter;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.ingest.LedgerWriter;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.Factors;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import java.io.IOException;
import java.io.Writer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The ledger and its reports, the same on both databases. */
@Tag("ledger")
@ParameterizedClass
@EnumSource(Store.Kind.class)
class LedgerIT {
    private static final Instant NOON = Instant.parse("2026-03-10T12:00:00Z");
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
        ledger = new LedgerRig(store.openAnother(), ZoneId.of("Europe/Berlin"), NOON);
        ledger.expire();
        ledger.now = NOON.plusSeconds(3600);
    }

    private void note(String uid, String ownerUid, String ownerKind, String ownerName) throws SQLException {
        ledger.change(sql -> Owners.note(
                sql,
                List.of(new Ownership(
                        uid,
                        "lab",
                        uid,
                        ownerUid == null ? null : new Ownership.Controller(ownerUid, ownerKind, ownerName))),
                ledger.now));
    }

    @Test
    void aReportHasItsColumnsAndIdleStandsApartOrIsShared() throws Exception {
        ledger.members(NOON, "n1");
        ledger.post(delivery("n1", quarter(1, NOON, pod("lab", "a", 7_200_000, 3_599_980))));

        String range = ",2026-03-10T13:00:00+01:00,2026-04-01T00:00:00+02:00";
        assertThat(ledger.text("format=csv&pue=1.5&price=0.2&co2=400").lines())
                .containsExactly(
                        "namespace,kwh,active_kwh,idle_kwh,joules,scope,coverage,gpu_nodes,facility_kwh,cost,co2_kg,from,to",
                        "(idle),1.000000000,0.000000000,1.000000000,3600000,Node,0.2500,false,1.500000000,0.300000000,0.600000000"
                                + range,
                        "(system),0.000002778,0.000002778,0.000000000,10,Node,0.2500,false,0.000004167,0.000000833,0.000001667"
                                + range,
                        "lab,2.000000000,2.000000000,0.000000000,7200000,Node,0.2500,false,3.000000000,0.600000000,1.200000000"
                                + range);
        assertThat(Samples.parse(ledger.text("by=workload&idle=shared")).get("rows"))
                .hasSize(2)
                .contains(Samples.parse("""
                {"namespace": "lab", "kind": "Pod", "workload": "a", "kwh": 2.999994444, "active_kwh": 2.0, "idle_kwh": 0.999994444,
                 "joules": 10799980, "scope": "Node", "coverage": 0.25, "gpu_nodes": false}"""));
    }

    @Test
    void aRepeatChangesNothingAndANewEpochCounts() throws Exception {
        ledger.post(delivery("n1", quarter(1, NOON), quarter(2, NOON)));

        assertThat(ledger.post(delivery("n1", quarter(2, NOON), quarter(3, NOON), quarter(3, NOON))))
                .containsEntry("n1", new Receipt("e", 3));
        assertThat(ledger.post(delivery("n1", quarter(1, NOON)))).containsEntry("n1", new Receipt("e", 3));
        ledger.post(new ReceivedRecord(
                "n1", false, new EnergyRecordSpec("other", List.of(quarter(1, NOON))), ClockOffset.NONE));
        assertThat(ledger.report("by=node").joules()).isEqualTo(4 * 30);
    }

    @Test
    void aTransactionThatFailsLeavesNeitherRowsNorAReceipt() throws Exception {
        ReceivedRecord delivery = delivery("n1", quarter(1, NOON, pod("lab", "a", 70, 0)));
        assertThatThrownBy(() -> ledger.change(sql -> {
                    LedgerWriter.post(sql, List.of(delivery), ledger.zone, ledger.now);
                    throw new SQLException("the disk is full");
                }))
                .hasMessage("the disk is full");

        assertThat(ledger.report("by=node").rows()).isEmpty();
        ledger.post(delivery);
        assertThat(ledger.report("by=workload").joules()).isEqualTo(100);
    }

    @Test
    void twoOperatorsThatBothThinkTheyLeadCountOnce() throws Exception {
        Callable<Void> leader = () -> {
            try (var own = new LedgerRig(store.open(), ledger.zone, ledger.now)) {
                for (int sequence = 1; sequence <= 40; sequence++) {
                    own.post(delivery("n1", quarter(sequence, NOON, pod("lab", "p" + sequence, 70, 0))));
                }
            }
            return null;
        };
        try (var shared = new LedgerRig(store.open(), ledger.zone, ledger.now)) {
            shared.expire();
            ExecutorService threads = Executors.newFixedThreadPool(2);
            for (Future<Void> done : threads.invokeAll(List.of(leader, leader))) {
                done.get();
            }
            threads.shutdown();
            assertThat(shared.report("by=workload").joules()).isEqualTo(40 * 100);
        }
    }

    @Test
    void podsRollUpToTheirTopmostController() throws Exception {
        note("lab.web-1", "rs", "ReplicaSet", "web-5d");
        note("lab.web-2", "rs", "ReplicaSet", "web-5d");
        note("lab.web-2", null, null, null);
        note("rs", "d", "Deployment", "web");
        note("lab.tick", "j1", "Job", "tick-291");
        note("j1", "c", "CronJob", "tick");
        note("lab.once", "j2", "Job", "once");
        note("lab.mpi-0", "m", "MPIJob", "mpi");
        var nameless = new PodShare("x", null, null, new Share(64, 0), false, false);
        ledger.post(delivery(
                "n1",
                quarter(
                        1,
                        NOON,
                        pod("lab", "web-1", 1, 0),
                        pod("lab", "web-2", 2, 0),
                        pod("lab", "tick", 4, 0),
                        pod("lab", "once", 8, 0),
                        pod("lab", "mpi-0", 16, 0),
                        pod("lab", "unseen", 32, 0),
                        nameless)));

        Table report = ledger.report("by=workload");
        assertThat(IntStream.range(0, report.rows().size())
                        .mapToObj(i -> report.workloads().get(i) + " "
                                + report.column("joules").get(i)))
                .containsExactlyInAnyOrder(
                        "lab/Deployment/web 3",
                        "lab/CronJob/tick 4",
                        "lab/Job/once 8",
                        "lab/MPIJob/mpi 16",
                        "lab/Pod/unseen 32",
                        "(unassigned)//(unassigned) 64",
                        "(system)//(system) 10",
                        "(idle)//(idle) 20");
    }

    @Test
    void textStaysText() throws Exception {
        List<String> names = List.of(
                "=cmd|' /C calc'!A0",
                " @SUM(1)",
                "-2+3",
                "'); DROP TABLE energy; --",
                "a,\"b\"",
                "tab\tnul\0line\n",
                "日本語😀",
                "x".repeat(9000));
        for (int i = 0; i < names.size(); i++) {
            note("lab.p" + i, "o" + i, "+Kind", names.get(i));
            ledger.post(delivery("n1", quarter(i + 1, NOON, pod("lab", "p" + i, 1, 0))));
        }

        assertThat(ledger.report("by=workload").where("kind", "'+Kind").column("workload"))
                .containsExactlyInAnyOrder(
                        "'=cmd|' /C calc'!A0",
                        "' @SUM(1)",
                        "'-2+3",
                        "'); DROP TABLE energy; --",
                        "a,\"b\"",
                        "tab\uFFFDnul\uFFFDline\uFFFD",
                        "日本語😀",
                        "x".repeat(253));
        assertThat(Samples.parse(ledger.text("by=workload")).findValuesAsText("workload"))
                .contains(names.get(0), names.get(4));
    }

    @Test
    void scopesAndGpusShowOnTheRowsThatHaveThem() throws Exception {
        var rapl = new Period(
                1,
                NOON.toString(),
                NOON.toString(),
                1,
                "all",
                Scope.CpuAndMemory,
                false,
                null,
                null,
                List.of(pod("both", "a", 1, 0), pod("ml", "a", 1, 0)));
        ledger.post(
                delivery("n1", quarter(1, NOON, pod("both", "b", 1, 0), pod("web", "a", 1, 0))),
                new ReceivedRecord("n2", true, new EnergyRecordSpec("e", List.of(rapl)), ClockOffset.NONE));

        assertThat(ledger.report("idle=shared").rows())
                .extracting("namespace", "scope", "gpu_nodes")
                .containsExactly(
                        tuple("(system)", "Node", "false"),
                        tuple("both", "Mixed", "true"),
                        tuple("ml", "CpuAndMemory", "true"),
                        tuple("web", "Node", "false"));
    }

    @Test
    void lostAndOverdueTimeShowsInCoverageAndTimeThatIsNotDueDoesNot() throws Exception {
        ledger.members(NOON, "dead", "lossy", "well");
        IntFunction<Period> nth = n -> quarter(n + 1, NOON.plusSeconds(900L * n));
        ledger.post(
                delivery("well", nth.apply(0), nth.apply(1), nth.apply(2)),
                delivery("lossy", nth.apply(0), nth.apply(3)));

        assertThat(ledger.report("by=node").rows())
                .extracting("node", "coverage", "scope")
                .containsExactly(
                        tuple("dead", "0.0000", ""), tuple("lossy", "0.5000", "Node"), tuple("well", "1.0000", "Node"));
        assertThat(ledger.report("by=monitor").column("coverage")).containsExactly("0.4545");

        assertThat(ledger.report("by=node&to=2026-03-10T14:00")
                        .where("node", "well")
                        .column("coverage"))
                .as("a range that has ended is all due")
                .containsExactly("0.7500");

        ledger.members(NOON, "lossy", "well");
        ledger.now = ledger.now.plusSeconds(600);
        assertThat(ledger.report("by=namespace").column("coverage"))
                .as("a node that left is no longer missed")
                .containsOnly("0.4545");
    }

    @Test
    void quartersLastAWeekAndDaysThirteenMonths() throws Exception {
        ledger.post(delivery("n1", quarter(1, NOON, pod("lab", "a", 70, 0))));
        String hour = "by=node&from=2026-03-10T13:05&to=2026-03-10T13:50";
        assertThat(ledger.report(hour).rows())
                .extracting("joules", "from", "to")
                .containsExactly(tuple("100", "2026-03-10T13:00:00+01:00", "2026-03-10T13:45:00+01:00"));
        assertThat(ledger.report("from=2026-03-10T12:00&to=2026-03-10T13:05").rows())
                .as("the range before it")
                .isEmpty();

        ledger.now = Instant.parse("2027-04-30T12:00:00Z");
        ledger.expire();
        assertThat(ledger.report(hour).joules())
                .as("only the operator's clock has moved")
                .isEqualTo(100);

        for (int day = 1; day <= 8; day++) {
            ledger.post(delivery("later", quarter(day, ledger.now.minus(Duration.ofDays(8 - day)))));
        }
        ledger.expire();
        assertThat(ledger.report("from=2026-03-10&to=2026-03-11").joules()).isEqualTo(100);
        assertThatThrownBy(() -> ledger.report(hour))
                .hasMessageStartingWith("to: the range is too short: the ledger has only whole days");

        ledger.now = Instant.parse("2027-05-01T12:00:00Z");
        ledger.post(delivery("later", quarter(9, ledger.now)));
        ledger.expire();
        assertThat(
                        ledger.number(
                                "SELECT (SELECT COUNT(*) FROM energy WHERE starts < 1800000000) + (SELECT COUNT(*) FROM subjects WHERE label LIKE '%lab%')"))
                .isZero();
        assertThatThrownBy(() -> ledger.report(hour))
                .hasMessageStartingWith("to: the ledger keeps nothing from before 2026-03-31T22:00");
    }

    @Test
    void aNodeWhoseClockWentBackDoesNotShrinkTheOthersPower() throws Exception {
        ledger.post(
                delivery("n1", quarter(1, NOON, pod("lab", "a", 899_970, 0))),
                delivery("n2", quarter(1, NOON), quarter(2, NOON), quarter(3, NOON)));
        try (Sql sql = ledger.database.snapshot()) {
            assertThat(new Report(sql, NOON, ledger.now, ledger.zone, ledger.now).power(ledger.now))
                    .containsExactly(new Report.Power(NOON, 1000.1, 2));
        }
    }

    @Test
    void aJobIsDueOnceAllItsPodsAreInOrOverdue() throws Exception {
        var job = new JobTotals.Job("j", "lab", "train");
        note("lab.a", "j", "Job", "train");
        note("lab.b", "j", "Job", "train");
        ledger.change(sql -> JobTotals.finished(
                sql,
                List.of(
                        new JobTotals.Finish(job, 2, ledger.now),
                        new JobTotals.Finish(new JobTotals.Job("old", "lab", "old"), 1, NOON.minusSeconds(60))),
                ledger.now));
        Callable<List<JobTotals.Total>> due =
                () -> ledger.database.write(ledger.now, sql -> JobTotals.due(sql, 9, Set.of(), ledger.now));
        ledger.post(delivery("n1", quarter(1, NOON, new PodShare("lab.a", "lab", "a", new Share(5, 1), false, true))));
        assertThat(due.call()).isEmpty();

        ledger.now = ledger.now.plusSeconds(3600);
        List<JobTotals.Total> partial = due.call();
        assertThat(partial).containsExactly(new JobTotals.Total(job, new Sums(5, 1, 0, Sums.WHOLE_NODE), 1, 2));
        ledger.change(sql -> JobTotals.postpone(sql, partial, ledger.now.plusSeconds(600)));
        assertThat(due.call()).isEmpty();
        ledger.now = ledger.now.plusSeconds(600);
        assertThat(due.call()).isEqualTo(partial);
        ledger.change(sql -> JobTotals.announced(sql, partial));
        assertThat(due.call()).isEmpty();

        ledger.post(delivery("n2", quarter(1, NOON, new PodShare("lab.b", "lab", "b", new Share(7, 0), false, true))));
        assertThat(due.call()).containsExactly(new JobTotals.Total(job, new Sums(12, 1, 0, Sums.WHOLE_NODE), 2, 2));
    }

    @Test
    void aLongReportIsWholeOrEndsWithItsWritersFailure() throws Exception {
        ledger.post(delivery(
                "n1",
                quarter(
                        1,
                        NOON,
                        IntStream.range(0, 9000)
                                .mapToObj(n -> pod("lab", "p" + n, 1, 0))
                                .toArray(PodShare[]::new))));
        assertThat(ledger.report("by=workload").joules()).isEqualTo(9030);
        assertThat(Samples.parse(ledger.text("by=workload")).get("rows")).hasSize(9002);

        var request = ReportRequest.parse(Map.of("by", List.of("workload")), ledger.zone, Factors.NONE, ledger.now);
        Writer hungUp = Writer.nullWriter();
        hungUp.close();
        try (Sql sql = ledger.database.snapshot()) {
            var writer = new ReportWriter(
                    new Report(sql, request.from(), request.to(), ledger.zone, ledger.now), request, ledger.zone);
            assertThatThrownBy(() -> writer.write(hungUp)).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aCancelEndsAQueryThatWouldRunForEver() throws Exception {
        try (Sql sql = ledger.database.snapshot()) {
            var query = new FutureTask<>(() ->
                    sql.number("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT COUNT(*) FROM n"));
            var thread = new Thread(query);
            thread.start();
            eventually(() -> assertThat(thread.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals("executeQuery")));

            assertTimeoutPreemptively(Duration.ofMinutes(3), sql::cancel);
            assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class);
        }
    }

    /** The agent's own split, on nodes whose pods come and go, with repeats, late deliveries and a change of zone. */
    @ParameterizedTest
    @CsvSource({
        "1, Europe/Berlin, 2026-03-24, Europe/Berlin", "2, Europe/Berlin, 2026-10-20, Europe/Berlin",
        "3, America/Santiago, 2026-04-01, America/Santiago", "4, Australia/Lord_Howe, 2026-09-29, Australia/Lord_Howe",
        "5, America/Havana, 2026-10-28, Asia/Kathmandu"
    })
    void rowsEqualTheMeteredEnergyToTheJoule(long seed, ZoneId zone, LocalDate first, ZoneId laterZone)
            throws Exception {
        var random = new Random(seed);
        ledger.zone = zone;
        ledger.now = first.atStartOfDay(zone).toInstant();
        List<ChurningNode> nodes = Stream.of("n1", "n2", "n3")
                .map(name -> new ChurningNode(name, ledger.now, random))
                .toList();
        int days = 12;
        for (int half = 0; half < 2 * days; half++) {
            ledger.now = ledger.now.plus(Duration.ofHours(12));
            ledger.zone = half < 15 ? zone : laterZone;
            for (ChurningNode node : nodes) {
                node.runUntil(ledger.now);
                // The last node is cut off for longer than quarter hours are kept.
                if (half == 2 * days - 1 || (random.nextBoolean() && !node.name.equals("n3"))) {
                    ledger.post(node.delivery());
                }
            }
            ledger.expire();
        }

        long metered = nodes.stream().mapToLong(ChurningNode::meteredJoules).sum();
        for (Dimension by : Dimension.values()) {
            for (String idle : List.of("apart", "shared")) {
                Table report = ledger.report(Page.ALL_TIME + "&by=" + by + "&idle=" + idle);
                assertThat(report.joules()).as("by %s, idle %s", by, idle).isEqualTo(metered);
                assertThat(report.sum("kwh")).isCloseTo(metered / 3.6e6, within(1e-6));
            }
        }
        long dayByDay = 0;
        for (LocalDate day = first.minusDays(1); day.isBefore(first.plusDays(days + 2)); day = day.plusDays(1)) {
            Table report;
            try {
                report = ledger.report("by=workload&from=" + day + "&to=" + day.plusDays(1));
            } catch (BadRequest noMidnightOfItsOwn) {
                assertThat(zone).isNotEqualTo(laterZone);
                continue;
            }
            if (!report.rows().isEmpty()) {
                Instant from =
                        OffsetDateTime.parse(report.column("from").get(0)).toInstant();
                Instant to = OffsetDateTime.parse(report.column("to").get(0)).toInstant();
                assertThat(report.joules())
                        .as("%s", day)
                        .isEqualTo(nodes.stream()
                                .mapToLong(node -> node.joulesBetween(from, to))
                                .sum());
                assertThat(!zone.equals(laterZone)
                                || from.equals(day.atStartOfDay(zone).toInstant()))
                        .isTrue();
            }
            dayByDay += report.joules();
        }
        assertThat(dayByDay).isEqualTo(metered);
    }
}
