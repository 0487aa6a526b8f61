package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Shell;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.sql.SQLException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The packaged operator with a heap of 256 MiB, on each database. {@code -Dbench.jobs} picks the numbers of jobs. */
@Tag("bench")
class LedgerBench {
    private static final int NODES = 5000;
    private static final int PODS = 30;
    private static final int NAMESPACES = 200;
    private static final int DAYS = 28;
    private static final String HEAP = "-Xmx256m";

    private final Page page = new Page();

    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void reports(Store.Kind kind) throws Exception {
        YearMonth month = YearMonth.now(ZoneOffset.UTC).minusMonths(1);
        String path = "/api/v1/report?format=csv&from=" + month + "&to=" + month.plusMonths(1) + "&by=";
        try (var store = new Store(kind);
                ControlPlane kube = store.install()) {
            long filled = 0;
            for (String size :
                    System.getProperty("bench.jobs", "3000000,30000000").split(",", -1)) {
                long jobs = Long.parseLong(size);
                fill(store, month.atDay(1).atStartOfDay(ZoneOffset.UTC).toEpochSecond(), filled, jobs);
                filled = jobs;
                try (Daemon operator = store.startOperator(kube, page, HEAP)) {
                    eventually(() ->
                            assertThat(page.get("/api/v1/report").statusCode()).isEqualTo(200));
                    long start = System.nanoTime();
                    assertThat(Table.parse(page.get(path + "namespace").body()).joules())
                            .isEqualTo(jobs * 5000);
                    double byNamespace = Figures.secondsSince(start);

                    start = System.nanoTime();
                    long lines = Long.parseLong(Shell.plain()
                            .run("sh", "-c", "curl --silent --noproxy '*' \"$0\" | wc -l", page.url(path + "workload"))
                            .strip());
                    assertThat(lines).as("with the header and the idle row").isEqualTo(jobs + 2);
                    Figures.record(
                            "%s, %,d jobs".formatted(kind, jobs),
                            "by namespace %.2f s, full export %.1f s, operator's peak RSS %d MiB",
                            byNamespace,
                            Figures.secondsSince(start),
                            operator.status("VmHWM") / 1024);
                    hangUp(kind, jobs, operator, path + "workload");
                    Figures.record("%s, %,d jobs: size".formatted(kind, jobs), "%d MB", store.megabytes());
                }
            }
        }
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

    /** The rows that ingest would leave after a week, written directly. One job in ten runs over midnight. */
    private static void fill(Store store, long firstDay, long from, long to) throws SQLException {
        try (var ledger = new LedgerRig(store.open(), ZoneOffset.UTC, Instant.now())) {
            ledger.expire();
            long perDay = (to - from) / DAYS + 1;
            for (int day = 0; day < DAYS; day++) {
                long first = from + day * perDay;
                long last = Math.min(first + perDay, to) - 1;
                long starts = firstDay + 86_400L * day;
                long next = firstDay + 86_400L * ((day + 1) % DAYS);
                String jobs =
                        "WITH RECURSIVE jobs(i) AS (SELECT CAST(%d AS BIGINT) UNION ALL SELECT i + 1 FROM jobs WHERE i < %d) "
                                .formatted(first, last);
                String add =
                        " ON CONFLICT (series, starts, subject) DO UPDATE SET active = energy.active + excluded.active, idle = energy.idle + excluded.idle";
                ledger.change(sql -> {
                    sql.update(
                            jobs + "INSERT INTO subjects SELECT 1000 + i, '2\tteam-' || (i % " + NAMESPACES
                                    + ") || '\tJob\tsimulation-' || (100000000 + i), ? FROM jobs",
                            next);
                    sql.update(
                            jobs
                                    + "INSERT INTO energy SELECT 3, ?, 1000 + i, CASE WHEN i % 10 = 0 THEN 1000 ELSE 3000 END, 2000, 0, 1 FROM jobs",
                            starts);
                    sql.update(
                            jobs + "INSERT INTO energy SELECT 3, ?, 1000 + i, 2000, 0, 0, 1 FROM jobs WHERE i % 10 = 0",
                            next);
                    sql.update(
                            jobs + "INSERT INTO subjects SELECT DISTINCT i % " + NAMESPACES + ", '0\tteam-' || (i % "
                                    + NAMESPACES + "), ? FROM jobs WHERE true ON CONFLICT DO NOTHING",
                            next);
                    sql.update(
                            jobs + "INSERT INTO energy SELECT 1, ?, i % " + NAMESPACES
                                    + ", 3000 * COUNT(*), 2000 * COUNT(*), 0, 1 FROM jobs WHERE true GROUP BY 3" + add,
                            starts);
                    sql.update(
                            "INSERT INTO energy VALUES (7, ?, 999, ?, ?, 0, 1)" + add,
                            starts,
                            3000 * (last - first + 1),
                            2000 * (last - first + 1));
                });
            }
        }
        if (store.kind == Store.Kind.POSTGRES) {
            store.psql("VACUUM ANALYZE");
        }
        Shell.plain().run("sync");
    }

    /** One quarter hour of a fleet in which every pod is a new Job's, which is the most work for the ledger. */
    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void ingest(Store.Kind kind) throws Exception {
        try (var store = new Store(kind);
                ControlPlane kube = store.install();
                var ledger = new LedgerRig(store.open(), ZoneOffset.UTC, Instant.now())) {
            var random = new Random(1);
            for (int node = 0; node < NODES; node++) {
                List<Ownership> pods = new ArrayList<>();
                for (int pod = 0; pod < PODS; pod++) {
                    String job = "simulation-" + Long.toHexString(random.nextLong());
                    pods.add(new Ownership(
                            new UUID(random.nextLong(), 1).toString(),
                            "team-" + random.nextInt(NAMESPACES),
                            job + "-x7k2p",
                            new Ownership.Controller(new UUID(random.nextLong(), 2).toString(), "Job", job)));
                }
                ledger.change(sql -> Owners.note(sql, pods, ledger.now));
                var offer = new EnergyRecord();
                offer.getMetadata().setName("n" + node);
                offer.setSpec(Periods.recordOf(
                                "",
                                Periods.quarter(
                                        1,
                                        Periods.quarterOf(ledger.now),
                                        pods.stream()
                                                .map(pod -> new PodShare(
                                                        pod.uid(),
                                                        pod.namespace(),
                                                        pod.name(),
                                                        new Share(6000, 4000),
                                                        false,
                                                        true))
                                                .toArray(PodShare[]::new)))
                        .content());
                kube.client.resource(offer).create();
            }

            Daemon operator = store.startOperator(kube, page, HEAP);
            double seconds = Figures.timeUntil(() -> ledger.number("SELECT COUNT(*) FROM receipts") == NODES);
            assertThat(page.report("by=namespace").joules()).isEqualTo(NODES * (PODS * 10_000L + 30));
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
