package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page.RouteOptions;
import com.microsoft.playwright.Route;
import io.powermon.e2e.rig.Browser;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every view in a real browser, on a fleet with three days in the ledger. {@code LedgerViewsTest} checks what they say. */
@Tag("ledger")
@Order(5)
class PageFleetIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private final Page page = new Page();
    private final PageFleet fleet = new PageFleet(Project.length(5000, 2 * PageFleet.RACK), "n%04d");

    @AutoClose
    final Store store = new Store(Store.Kind.POSTGRES);

    @AutoClose
    final Browser browser = new Browser(page.url("/"));

    @Test
    void everyViewAnswersItsQuestion() throws Exception {
        try (ControlPlane kube = store.install(PageFleet.CHART_VALUES);
                var agents = new FakeAgents(kube, 10)) {
            long joules = fleet.fill(store);
            fleet.start(kube, agents);
            store.startOperator(kube, page);
            eventually(() -> assertThat(kube.monitor("all").nodes().wholeNode()).isEqualTo(fleet.measuredNodes()));

            theOverview();
            aDownloadHasTheDatesTyped(joules);
            aNodeByKeyboard();
            aGroupAgainstItsLimit();
            workloadsBySearchPageAndLabel();
            waste();
            aBarAndANodeByTouch();
            theEnergySectionIsNeverSilentlyOld();
            aClientThatHangsUpFreesItsQuery();
        }
    }

    private void openWeek(String path) {
        browser.tab.navigate(page.url(path));
        browser.tab.getByText("7 days").click();
        browser.tab.waitForURL("**through=**");
    }

    private void theOverview() {
        openWeek("/");
        browser.awaitText("#rankings", "ocean-model");
        assertThat(browser.tab.locator(".dense a[title]").count()).isEqualTo(fleet.size());
        assertThat(browser.text("#history")).contains("Asia/Kolkata");
        browser.photograph("fleet");
    }

    private Download download() {
        return browser.tab.waitForDownload(
                () -> browser.tab.getByText("Download CSV").click());
    }

    private void aDownloadHasTheDatesTyped(long joules) throws IOException {
        browser.tab.selectOption("select[name=by]", "workload");
        browser.tab.selectOption("select[name=idle]", "shared");
        Table week = Table.parse(Files.readString(download().path()));
        assertThat(week.joules()).isEqualTo(joules);
        assertThat(week.workloads()).contains("climate/MPIJob/ocean-model").doesNotContain("(idle)//(idle)");

        String yesterday = LocalDate.now(PageFleet.ZONE).minusDays(1).toString();
        pick(yesterday, yesterday);
        Download day = download();
        assertThat(day.suggestedFilename())
                .isEqualTo("energy-by-workload-idle-shared-%1$s-through-%1$s.csv".formatted(yesterday));
        assertThat(Table.parse(Files.readString(day.path())).column("from"))
                .containsOnly(yesterday + "T00:00:00+05:30");

        pick(yesterday, "2025-01-01");
        browser.tab.getByText("Download CSV").click();
        browser.awaitText("form output", "No file. Last day: 2025-01-01 is before the first day, " + yesterday);
        assertThat(browser.text("#rankings")).contains("climate");
    }

    private void pick(String from, String through) {
        browser.tab.fill("input[name=from]", from);
        browser.tab.fill("input[name=through]", through);
    }

    private void aNodeByKeyboard() {
        browser.tab.navigate(page.url("/"));
        browser.tabTo(".dense a[href$=n0000]");
        browser.tab.keyboard().press("ArrowRight");
        browser.tab.keyboard().press("ArrowRight");
        assertThat(browser.text("#nodes output")).matches("n0002: \\d+ W dcmi");
        browser.tab.keyboard().press("Enter");
        browser.tab.waitForURL("**name=n0002");
        browser.awaitText("#history", "Energy");
        browser.tabTo(".chart > svg");
        browser.tab.keyboard().press("ArrowLeft");
        assertThat(browser.text("#power output")).endsWith(" W from 1 node");
        browser.photograph("fleet-node");

        browser.tab.click("nav a[href=nodes]");
        browser.tab.getByText("Next").click();
        browser.awaitText("#node-list", "n0050", "n0079");
        browser.photograph("fleet-nodes");
    }

    private void aGroupAgainstItsLimit() throws IOException {
        browser.tab.click("nav a[href=budgets]");
        browser.awaitText("#budgets", "n0017 has no reliable whole-node reading");
        browser.photograph("fleet-budgets");
        browser.tab.click("#budgets a[href$='name=r1']");
        browser.awaitText("#power", "the limit then");
        assertThat(browser.text("#history"))
                .contains("1,410 W over the limit of 17.5 kW", "vision/segmenter-worker-0", "there is no figure");
        browser.photograph("fleet-group");

        browser.tab
                .locator("rect:has-text('highest 18.9 kW')")
                .first()
                .click(new Locator.ClickOptions().setForce(true));
        browser.awaitText("#power", "Power in each minute");
        assertThat(browser.tab.locator("rect:has-text('highest 18.9 kW')").count())
                .isEqualTo(12);
        browser.photograph("fleet-group-zoomed");
        assertThat(Table.parse(Files.readString(download().path())).rows()).hasSize(120);
        browser.tab.getByText("Zoom out").click();
        browser.awaitText("#power", "Power in each 15 minutes");
    }

    private void workloadsBySearchPageAndLabel() throws IOException {
        openWeek("/workloads");
        browser.awaitText("#workloads", "segmenter");
        browser.photograph("fleet-workloads");
        browser.tabTo("a[rel=next]");
        browser.tab.keyboard().press("Enter");
        browser.awaitText(".pager", "51 to " + (PageFleet.SHORT_JOBS + 6 + 1));

        browser.tab.selectOption("select[name=by]", "label:team");
        browser.tab.getByText("Show").click();
        Table earth = page.report("by=label:team&idle=shared").where("label:team", "earth");
        browser.awaitText("#workloads tr:has-text('earth')", String.format(Locale.ROOT, "%,.2f", earth.sum("cost")));
        browser.tab.click("#workloads a:has-text('earth')");
        browser.awaitText("#history .cards", String.format(Locale.ROOT, "%,.2f", earth.sum("cost")));
        browser.awaitText("#power", "Energy in each day");
        browser.photograph("fleet-team");
        Table days = Table.parse(Files.readString(browser.tab
                .waitForDownload(() -> browser.tab.getByText("Download by day").click())
                .path()));
        assertThat(days.joules()).isEqualTo(earth.joules());
        assertThat(Set.copyOf(days.column("from"))).hasSizeGreaterThan(2);
        browser.tab.goBack();

        browser.tab.selectOption("select[name=by]", "workload");
        browser.tab.fill("input[name=q]", "ALIGN");
        browser.tab.keyboard().press("Enter");
        browser.awaitText("#history", " in 1 row;");
        browser.tab.getByText("align-batch-7").click();
        browser.awaitText("#history .cards", "Latest run");
        browser.photograph("fleet-workload");
        assertThat(page.get("/sections/workloads?namespace=climate&idle=apart&from=2020-01-01")
                        .body())
                .contains("Idle energy is left out");
        assertThat(page.get("/sections/workload?namespace=climate&kind=Job&name=%00")
                        .statusCode())
                .isEqualTo(400);
        assertThat(page.get("/api/v1/report?by=" + "x".repeat(9000)).body()).startsWith("{\"status\":400");
    }

    private void waste() {
        browser.tab.click("nav a[href=waste]");
        browser.awaitText("#outliers", "n0002", "r650");
        browser.photograph("fleet-waste");
    }

    private void aBarAndANodeByTouch() {
        try (var phone = new Browser(page.url("/"), true)) {
            phone.tab.setViewportSize(360, 800);
            phone.tab.navigate(page.url("/"));
            phone.tab.tap(".dense a[href$=n0041]");
            phone.tab.waitForURL("**name=n0041");
            phone.tab.tap(".chart");
            assertThat(phone.text("#power output")).endsWith(" W from 1 node");
        }
    }

    private void theEnergySectionIsNeverSilentlyOld() {
        openWeek("/");
        browser.awaitText("#rankings", "climate");
        try (var ledger = new LedgerRig(store.open(), PageFleet.ZONE, Instant.now())) {
            ledger.ingest(Periods.recordOf(
                    "odd",
                    Periods.quarter(1, Periods.quarterOf(ledger.now), Periods.pod("odd", MARKUP, 20_000_000, 0))));
        }
        browser.tab.getByText("Show").click();
        browser.awaitText("#rankings", MARKUP);

        String from = browser.tab.inputValue("input[name=from]");
        pick("2025-01-02", "2025-01-01");
        browser.tab.getByText("Show").click();
        browser.awaitText(".banner:visible", "Last day: 2025-01-01 is before the first day, 2025-01-02");
        browser.tab.goBack();
        eventually(() -> assertThat(browser.tab.inputValue("input[name=from]")).isEqualTo(from));

        browser.tab.route("**/history?*", Route::abort, new RouteOptions().setTimes(1));
        browser.tab.reload();
        browser.awaitText(".banner:visible", "does not answer");
        browser.awaitText("#rankings", "climate");
        assertThat(page.get("/api/v1/report?to=soon").body())
                .startsWith("{\"status\":400,\"error\":\"to: \\\"soon\\\" is not");
        browser.tab.close();
    }

    /** A lock stands in for a query that takes long. */
    private void aClientThatHangsUpFreesItsQuery() throws Exception {
        String waiting =
                "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%FROM node_states%'";
        try (var blocker = new LedgerRig(store.open(), ZoneOffset.UTC, Instant.now());
                LedgerSnapshot lock = blocker.database.snapshot()) {
            lock.sql().execute("LOCK TABLE node_states");
            String request = "GET /api/v1/report HTTP/1.1\r\nHost: localhost";
            try (var first = page.ask(request);
                    var second = page.ask(request);
                    var third = page.ask(request)) {
                eventually(() -> assertThat(store.psql(waiting)).isEqualTo("3"));
                assertThat(page.raw(request)).startsWith("HTTP/1.1 429");
            }
            eventually(() -> assertThat(store.psql(waiting)).isEqualTo("0"));
        }
        eventually(() -> assertThat(page.get("/api/v1/report").statusCode()).isEqualTo(200));
    }
}
