package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.Browser;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The page in a real browser, and its port as any client sees it. */
@Tag("ledger")
class PageIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final int RACK = 40;

    private final Page page = new Page();

    @Test
    void threeNodesWithAccountingOff() throws Exception {
        try (ControlPlane kube = ControlPlane.withChart();
                var agents = new FakeAgents(kube);
                var browser = new Browser(page.url("/"))) {
            Map.of("node1", "a", "node2", "b", "node3", "b")
                    .forEach((node, rack) -> kube.addNode(node, Map.of("rack", rack)));
            kube.applyMonitor("all", "{}");
            kube.apply(Kube.resource("PowerBudget", "racks", "{perLabel: rack, limitWatts: 410, holdSeconds: 0}"));
            agents.report("node1", FakeAgents.measuring(354, Scope.Node));
            agents.report("node2", FakeAgents.measuring(74, Scope.CpuAndMemory));
            agents.report("node3", "state: Unmeasured, reason: 'no source works " + MARKUP + "'");
            Daemon operator = kube.startOperator("operator", page.jvmOption());
            eventually(() -> assertThat(page.get("/").statusCode()).isEqualTo(200));

            browser.tab.navigate(page.url("/"));
            eventually(() -> {
                assertThat(browser.text(".cards"))
                        .contains("428 W", "354 W whole nodes, 74 W CPU and memory only", "2 of 3");
                assertThat(browser.text("#budgets")).contains("354 W of 410 W", "at least 74 W of 410 W", "Unknown");
                assertThat(browser.text("#problems")).contains("node3", "no source works " + MARKUP);
            });
            assertThat(browser.text("#energy")).contains("Accounting is off");
            browser.photograph("three-nodes");

            agents.report("node1", FakeAgents.measuring(500, Scope.Node));
            eventually(() ->
                    assertThat(browser.text(".cards")).as("without a reload").contains("574 W", "Over"));
            assertThat(kube.monitor("all").condition("Accounting")).isEmpty();
            assertThat(kube.nodePower("node1").getSpec().accounting()).isNull();
            assertThat(page.get("/api/v1/report").body()).contains("accounting is off");
            assertThat(page.get("/problems").body()).contains("node3", "no source works &lt;img");
            onlyItsOwnHostIsServed();

            assertThat(browser.tab.locator(".stalled").isVisible()).isFalse();
            operator.kill();
            eventually(() -> assertThat(browser.tab.locator(".stalled").isVisible())
                    .as("old figures say that they are")
                    .isTrue());
        }
    }

    private void onlyItsOwnHostIsServed() throws IOException {
        for (String host : List.of("evil.example", "localhost.evil.example:8090", "127.0.0.1@evil.example", "")) {
            assertThat(raw("GET /live HTTP/1.1\r\nHost: " + host))
                    .as(host)
                    .startsWith("HTTP/1.1 403")
                    .doesNotContain("node1");
        }
        assertThat(raw("GET /live HTTP/1.0")).contains(" 403 ");
        assertThat(raw("GET /live HTTP/1.1\r\nHost: localhost:1234")).startsWith("HTTP/1.1 200");
        assertThat(raw("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0"))
                .startsWith("HTTP/1.1 405");
        assertThat(raw("GET /api/v1/report?by=%zz HTTP/1.1\r\nHost: localhost")).startsWith("HTTP/1.1 400");
        assertThatThrownBy(() -> new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), page.port()).close())
                .as("it listens on one address")
                .isInstanceOf(ConnectException.class);
    }

    private Socket ask(String head) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), page.port());
        socket.getOutputStream().write((head + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    private String raw(String head) throws IOException {
        try (var socket = ask(head)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void aFleetWithAccountingOn() throws Exception {
        int size = Project.length(5000, 2 * RACK);
        try (var store = new Store(Store.Kind.POSTGRES);
                ControlPlane kube = store.install("writesPerSecond=400", "accounting.timeZone=Europe/Berlin");
                var agents = new FakeAgents(kube);
                var browser = new Browser(page.url("/"))) {
            ZoneId zone = ZoneId.of("Europe/Berlin");
            long joules = fillTwoDays(store, zone, size);
            startFleet(kube, agents, size);
            store.startOperator(kube, page);
            eventually(
                    () -> assertThat(kube.monitor("all").nodes().wholeNode()).isEqualTo(size - (size / RACK + 2) / 3));

            browser.tab.navigate(page.url("/"));
            browser.tab.getByText("7 days").click();
            eventually(() ->
                    assertThat(browser.text("#rankings")).contains("climate", "ocean-model", "MPIJob in climate"));
            assertThat(browser.tab.locator(".dense i").count()).isEqualTo(size);
            assertThat(browser.tab.locator("#power rect").count()).isEqualTo(192);
            browser.photograph("fleet");

            browser.tab.selectOption("select", "workload");
            browser.tab.getByText("Share idle").click();
            Table download = Table.parse(Files.readString(browser.tab
                    .waitForDownload(() -> browser.tab.getByText("Download CSV").click())
                    .path()));
            assertThat(download.joules()).isEqualTo(joules);
            assertThat(download.workloads())
                    .contains("climate/MPIJob/ocean-model")
                    .doesNotContain("(idle)//(idle)");

            try (var ledger = new LedgerRig(store.open(), zone, Instant.now())) {
                ledger.ingest(Periods.recordOf(
                        "odd",
                        Periods.quarter(1, Periods.quarterOf(ledger.now), Periods.pod("odd", MARKUP, 50_000_000, 0))));
            }
            browser.tab.reload();
            eventually(() -> assertThat(browser.text("#rankings")).contains(MARKUP));

            browser.tab.fill("input[type=date][name=from]", "2025-01-02");
            browser.tab.fill("input[name=through]", "2025-01-01");
            browser.tab.getByText("Show").click();
            eventually(() -> assertThat(browser.text("#history")).isEqualTo("from: it is after the last day"));
            assertThat(page.get("/api/v1/report?to=soon"))
                    .satisfies(reply ->
                            assertThat(reply.statusCode() + " " + reply.body()).startsWith("400 to: \"soon\" is not"));
            aClientThatHangsUpFreesItsQuery(store);
        }
    }

    private static String name(int node) {
        return "n%04d".formatted(node);
    }

    /** One node in every third rack has no whole-node reading. */
    private static void startFleet(ControlPlane kube, FakeAgents agents, int size) {
        var random = new Random(1);
        IntStream.range(0, size)
                .parallel()
                .forEach(node -> kube.addNode(name(node), Map.of("rack", "r" + (node / RACK + 1))));
        for (int node = 0; node < size; node++) {
            int watts = (int) (330 + 120 * Math.sin(Math.floorDiv(node, RACK) * 1.7 + 1)) + random.nextInt(-70, 70);
            agents.report(
                    name(node),
                    node % (3 * RACK) != 17
                            ? FakeAgents.measuring(watts, Scope.Node)
                            : node / RACK % 9 == 0
                                    ? "state: Unmeasured, reason: 'the BMC did not answer within 6 s; reset it if this lasts'"
                                    : FakeAgents.measuring(watts / 4, Scope.CpuAndMemory));
        }
        kube.applyMonitor("all", "{reportIntervalSeconds: 120}");
        kube.apply(Kube.resource("PowerBudget", "racks", "{perLabel: rack, limitWatts: 17500, holdSeconds: 0}"));
    }

    /** Returns the joules. One node stands for twenty. */
    private static long fillTwoDays(Store store, ZoneId zone, int size) throws SQLException {
        List<String> workloads = List.of(
                "climate/MPIJob/ocean-model",
                "genomics/Job/align-batch-7",
                "vision/PyTorchJob/segmenter",
                "climate/CronJob/regrid",
                "web/Deployment/portal",
                "storage/StatefulSet/objects");
        Instant start = Periods.quarterOf(Instant.now()).minus(Duration.ofDays(2));
        int nodes = size / 20;
        long joules = 0;
        try (var ledger = new LedgerRig(store.open(), zone, start)) {
            for (int n = 0; n < workloads.size(); n++) {
                String[] names = workloads.get(n).split("/", 3);
                var noted = new Ownership(
                        names[0] + ".p" + n, names[0], "p", new Ownership.Controller("o" + n, names[1], names[2]));
                ledger.change(sql -> Owners.note(sql, List.of(noted), Instant.now()));
            }
            ledger.members(
                    start, IntStream.range(0, nodes).mapToObj(PageIT::name).toArray(String[]::new));
            ledger.now = Instant.now();
            var random = new Random(1);
            for (int node = 0; node < nodes; node++) {
                Period[] periods = IntStream.range(0, 192)
                        .mapToObj(quarter -> Periods.quarter(
                                quarter + 1,
                                start.plusSeconds(900L * quarter),
                                IntStream.range(0, workloads.size())
                                        .mapToObj(n -> Periods.pod(
                                                workloads.get(n).split("/", 2)[0],
                                                "p" + n,
                                                (long) (2
                                                        * RACK
                                                        * 14_000
                                                        * (1.2
                                                                + Math.sin(quarter / 15.0 + n * 0.4)
                                                                + random.nextDouble(0.4))
                                                        / (n + 1)),
                                                2 * RACK * 4500L))
                                        .toArray(PodShare[]::new)))
                        .toArray(Period[]::new);
                ledger.ingest(Periods.recordOf(name(node), periods));
                joules += Stream.of(periods)
                        .flatMap(Period::shares)
                        .mapToLong(Share::joules)
                        .sum();
            }
        }
        return joules;
    }

    /** A lock stands in for a query that takes long. */
    private void aClientThatHangsUpFreesItsQuery(Store store) throws Exception {
        String waiting =
                "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%CROSS JOIN%'";
        try (var blocker = new LedgerRig(store.open(), ZoneOffset.UTC, Instant.now());
                Sql lock = blocker.database.snapshot()) {
            lock.update("LOCK TABLE subjects");
            String request = "GET /api/v1/report HTTP/1.1\r\nHost: localhost";
            try (var first = ask(request);
                    var second = ask(request);
                    var third = ask(request)) {
                eventually(() -> assertThat(store.psql(waiting)).isEqualTo("3"));
                assertThat(raw(request)).startsWith("HTTP/1.1 429");
            }
            eventually(() -> assertThat(store.psql(waiting)).isEqualTo("0"));
        }
        eventually(() -> assertThat(page.get("/api/v1/report").statusCode()).isEqualTo(200));
    }
}
