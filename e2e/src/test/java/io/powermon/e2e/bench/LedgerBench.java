package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Shell;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The packaged operator with a heap of 256 MiB, on each database. {@code -Dbench.jobs} picks the numbers of jobs. */
@Tag("bench")
class LedgerBench {
    private static final int NODES = 5000;
    private static final int JOBS_PER_NODE = 600;
    private static final int DAYS_OF_UPSERTS = 8;
    private static final String HEAP = "-Xmx256m";

    private final Page page = new Page();
    private final YearMonth month = YearMonth.now(ZoneOffset.UTC).minusMonths(2);

    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void reports(Store.Kind kind) throws Exception {
        for (String jobs : System.getProperty("bench.jobs", "3000000").split(",", -1)) {
            reports(kind, Long.parseLong(jobs));
        }
    }

    private void reports(Store.Kind kind, long jobs) throws Exception {
        var fleet = new LabelledFleet((int) Math.min(NODES, jobs / JOBS_PER_NODE), false);
        long joules = fleet.joulesPerQuarter() * 4 * FilledMonth.HOURS;
        String title = "%s, %,d nodes, %,d jobs: ".formatted(kind, fleet.nodes(), jobs);
        try (var store = new Store(kind);
                ControlPlane kube = store.install(LabelledFleet.CHART_VALUES, "accounting.pue=1.4")) {
            FilledMonth.write(store, month, fleet, jobs);
            Figures.record(title + "size of 28 days", "%d MB", store.megabytes());
            try (Daemon operator = store.startOperator(kube, page, HEAP)) {
                eventually(() ->
                        assertThat(page.get("/api/v1/report").statusCode()).isEqualTo(200));
                for (String query : List.of(
                        "by=namespace",
                        "by=label:team",
                        "by=label:project",
                        "by=label:project&idle=reserved",
                        "by=label:team&idle=reserved&overhead=shared",
                        "by=label:project&idle=reserved&overhead=shared",
                        "by=namespace&idle=reserved&overhead=shared")) {
                    assertThat(time(title, query).joules()).isEqualTo(joules);
                }
                assertThat(time(title, "namespace=ns-7&step=day").rows()).hasSize(FilledMonth.DAYS);
                assertThat(time(title, "by=node-label:rack").joules()).isEqualTo(joules);

                String export = path("by=workload");
                long start = System.nanoTime();
                long lines = Long.parseLong(Shell.plain()
                        .run("sh", "-c", "curl --silent --noproxy '*' \"$0\" | wc -l", page.url(export))
                        .strip());
                assertThat(lines).as("with the header, idle and the system").isEqualTo(jobs + fleet.workloads() + 3);
                Figures.record(
                        title + "full export",
                        "%.1f s, operator's peak RSS %d MiB",
                        Figures.secondsSince(start),
                        operator.status("VmHWM") / 1024);
                hangUp(kind, jobs, operator, export);
            }
        }
    }

    private String path(String query) {
        return "/api/v1/report?format=csv&from=" + month.atDay(1) + "&to="
                + month.atDay(1).plusDays(FilledMonth.DAYS) + "&" + query;
    }

    private Table time(String title, String query) {
        double[] seconds = new double[5];
        String csv = "";
        for (int run = 0; run < seconds.length; run++) {
            long start = System.nanoTime();
            csv = page.get(path(query)).body();
            seconds[run] = Figures.secondsSince(start);
        }
        double first = seconds[0];
        Arrays.sort(seconds);
        Figures.record(title + query, "median %.2f s, first %.2f s", seconds[seconds.length / 2], first);
        Table report = Table.parse(csv);
        assertThat(report.sum("cost")).isPositive();
        return report;
    }

    private void hangUp(Store.Kind kind, long jobs, Daemon operator, String path) throws Exception {
        Shell.plain()
                .attempt(
                        "",
                        "curl",
                        "--silent",
                        "--noproxy",
                        "*",
                        "--max-time",
                        "0.5",
                        "--output",
                        "/dev/null",
                        page.url(path));
        double cpu = Figures.cpuSeconds(operator);
        TimeUnit.SECONDS.sleep(3);
        Figures.record(
                "%s, %,d jobs: operator's CPU in the 3 s after a client hangs up".formatted(kind, jobs),
                "%.2f s",
                Figures.cpuSeconds(operator) - cpu);
    }

    /** What a week of quarter hours adds: the growth over three more in one hour, which add no other rows. */
    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void quarterHours(Store.Kind kind) throws Exception {
        var fleet = new LabelledFleet(400, false);
        try (var store = new Store(kind);
                var ledger = new LedgerRig(
                        store.open(),
                        ZoneOffset.UTC,
                        month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant())) {
            fleet.start(ledger);
            fleet.deliverQuarter(ledger, 1);
            long before = store.compactBytes();
            for (int sequence = 2; sequence <= 4; sequence++) {
                fleet.deliverQuarter(ledger, sequence);
            }
            Figures.record(
                    kind + ", 400 nodes: size of a week of quarter hours",
                    "%d MB",
                    (store.compactBytes() - before) / 3 * 96 * 7 / 1_000_000);
        }
    }

    /**
     * A row of a day is updated 96 times, and PostgreSQL keeps room for the old versions. A month of that would take days at
     * full size, so this gives the factor from the second half of eight days of 20 nodes, with a vacuum after each day.
     */
    @Test
    void upserts() {
        var fleet = new LabelledFleet(20, false);
        try (var store = new Store(Store.Kind.POSTGRES);
                var ledger = new LedgerRig(
                        store.open(),
                        ZoneOffset.UTC,
                        month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant())) {
            fleet.start(ledger);
            ledger.change(sql -> sql.execute("UPDATE bounds SET quarters_since = ?", Long.MAX_VALUE));
            String sizes = "SELECT "
                    + Stream.of(EnergyTable.values())
                            .map("pg_total_relation_size('%s')"::formatted)
                            .collect(joining(" + "));
            long[] bytes = new long[DAYS_OF_UPSERTS];
            for (int day = 0; day < bytes.length; day++) {
                for (int quarter = 1; quarter <= 96; quarter++) {
                    fleet.deliverQuarter(ledger, 96L * day + quarter);
                }
                store.psql("VACUUM ANALYZE");
                bytes[day] = Long.parseLong(store.psql(sizes));
            }
            store.psql("VACUUM FULL");
            double compactDay = Double.parseDouble(store.psql(sizes)) / bytes.length;
            int half = bytes.length / 2;
            Figures.record(
                    "PostgreSQL: the energy tables' growth in a day of upserts",
                    "%.2f times that of rows which are written once",
                    (bytes[bytes.length - 1] - bytes[half - 1]) / compactDay / half);
        }
    }

    /** One quarter hour of a fleet in which every pod is a new Job's, which is the most work for the ledger. */
    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void ingest(Store.Kind kind) throws Exception {
        var fleet = new LabelledFleet(NODES, true);
        Instant quarter = Periods.quarterOf(Instant.now()).minus(EnergyRecordSpec.QUARTER);
        try (var store = new Store(kind);
                ControlPlane kube = store.install(LabelledFleet.CHART_VALUES);
                var ledger = new LedgerRig(store.open(), ZoneOffset.UTC, quarter)) {
            fleet.start(ledger);
            for (int node = 0; node < NODES; node++) {
                var offer = new EnergyRecord();
                offer.getMetadata().setName("n" + node);
                offer.setSpec(fleet.recordOf(node, 1, quarter).content());
                kube.client.resource(offer).create();
            }

            Daemon operator = store.startOperator(kube, page, HEAP);
            double seconds = Figures.timeUntil(() -> ledger.number("SELECT COUNT(*) FROM receipts") == NODES);
            assertThat(page.report("by=namespace").joules()).isEqualTo(fleet.joulesPerQuarter());
            Figures.record(
                    kind + ": a quarter hour of 5,000 nodes with 30 pods each, from the API server",
                    "%.0f s, %.1f times as fast as it arrives; peak RSS %d MiB; size %d MB",
                    seconds,
                    900 / seconds,
                    operator.status("VmHWM") / 1024,
                    store.megabytes());
        }
    }
}
