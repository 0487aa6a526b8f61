package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.playwright.Route;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.Browser;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Page;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The live views in a real browser, and the forwarded port as any client sees it. {@code LivePagesTest} checks what they say. */
@Tag("ledger")
class PageIT {
    private static final String LONG_NAME = "worker-fra1-r07-u12.gpu.example.org";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static final String DETAILS = """
            , source: dcmi, handles: {device: 0, total: 31, baseline: 30}, gpuWatts: 120,
            topPods: [{namespace: vision, name: notebook-0, watts: 210}, {namespace: web, name: portal-5d9c7b6f4-x2k8q, watts: 60}],
            sources: [{name: dcmi, state: Working, watts: 354}, {name: rapl, state: Denied, reason: 'run the agent as root'}],
            gpus: [{id: GPU-1, state: Working, watts: 120, holders: 1, holder: vision/notebook-0}, {id: GPU-2, state: Failing, reason: 'it fell off the bus'}]""";

    private final Page page = new Page();

    @Test
    void threeNodesWithAccountingOff() throws Exception {
        try (ControlPlane kube = ControlPlane.withChart();
                var agents = new FakeAgents(kube);
                var browser = new Browser(page.url("/"))) {
            Map.of(LONG_NAME, "a", "node2", "b", "node3", "b").forEach((node, rack) -> {
                kube.addNode(node, Map.of("rack", rack));
                agents.startPod("agent-" + node, node, "all");
            });
            kube.applyMonitor("all", "{}");
            kube.apply(Kube.resource("PowerBudget", "racks", "{perLabel: rack, limitWatts: 410, holdSeconds: 0}"));
            agents.report(LONG_NAME, FakeAgents.measuring(354, Scope.Node) + DETAILS);
            agents.report("node2", FakeAgents.measuring(74, Scope.CpuAndMemory));
            agents.report("node3", "state: Unmeasured, reason: 'no source works " + MARKUP + "'");
            Daemon operator = kube.startOperator("operator", page.jvmOption());
            eventually(() -> assertThat(page.get("/").statusCode()).isEqualTo(200));

            browser.tab.navigate(page.url("/"));
            browser.awaitText("#live", "428 W", "354 W of 410 W", "no source works " + MARKUP);
            assertThat(browser.text("#energy")).contains("Accounting is off");
            browser.photograph("three-nodes");
            theInstallCheckPassesWithThePagesFindings(kube, browser);
            aNodeIsReachedByKeyboard(browser);
            aGroupIsReachedFromTheBudgets(browser);
            aRefreshKeepsSelectedText(browser);
            theFirstRefreshKeepsTheFocus(browser);
            noShortNameBreaks(browser);

            agents.report(
                    LONG_NAME,
                    FakeAgents.measuring(500, Scope.Node)
                            + ", topPods: [{namespace: vision, name: train-0, watts: 420}]");
            eventually(() ->
                    assertThat(browser.text(".cards")).as("without a reload").contains("574 W", "Over"));
            theOverloadHasACulprit(browser);
            assertThat(kube.kubectl("get npow --field-selector status.scope=CpuAndMemory -o name"))
                    .containsOnlyOnce("/")
                    .contains("node2");
            assertThat(operator.metrics().sum("powermon_budget_node_info", "group=\"b\""))
                    .isEqualTo(2);
            assertThat(kube.monitor("all").condition("Accounting")).isEmpty();
            assertThat(kube.nodePower(LONG_NAME).getSpec().accounting()).isNull();
            assertThat(page.get("/api/v1/report").body()).contains("accounting is off");
            assertThat(page.get("/problems").body()).contains("node3", "no source works &lt;img");
            onlyItsOwnHostIsServed();

            pollingOutlivesAHungRequestAndAProxysError(browser);
            operator.kill();
            browser.awaitText(".banner:visible", "does not answer", " s old");
            browser.tab.setViewportSize(360, 800);
            assertThat(browser.tab.locator(".banner:visible").boundingBox().y)
                    .as("below the navigation")
                    .isGreaterThanOrEqualTo(browser.tab.locator("header").boundingBox().height);
        }
    }

    private static void theInstallCheckPassesWithThePagesFindings(ControlPlane kube, Browser browser) {
        kube.addNode("node4", Map.of("kubernetes.io/os", "windows"));
        browser.awaitText("#problems", "Unmonitored", "UnlabelledNodes", "racks/b");

        assertThat(kube.runInstallCheck())
                .contains(
                        "CpuAndMemoryOnly, 1 node: node2",
                        "Unmeasured, 1 node: node3",
                        "Unmonitored, 1 node: node4",
                        "GpuUnmeasured, 1 node: " + LONG_NAME,
                        "MissingReadings, 1 group: racks/b",
                        "UnlabelledNodes, 1 budget: racks",
                        "PASSED WITH 6 FINDINGS")
                .contains(browser.tab.locator("#problems td").allInnerTexts().stream()
                        .map(reasonAndMessage -> reasonAndMessage.replaceFirst("\\S+ ", ""))
                        .toList());
        assertThat(browser.text(".cards")).containsPattern("Findings\\s+6");
        kube.kubectl("delete node node4");
    }

    private static void aNodeIsReachedByKeyboard(Browser browser) {
        browser.tabTo("#nodes a[href$='" + LONG_NAME + "']");
        browser.tab.keyboard().press("Enter");
        browser.awaitText("#sources", "run the agent as root");
        assertThat(browser.text("#gpus")).contains("held by vision/notebook-0");
        browser.photograph("three-nodes-node");

        browser.tab.click("nav a[href=nodes]");
        browser.tab.fill("input[name=q]", "UNMEAS");
        browser.tab.keyboard().press("Enter");
        eventually(() ->
                assertThat(browser.text("#node-list")).contains("node3", MARKUP).doesNotContain("node2"));
        browser.photograph("three-nodes-search");
    }

    private static void aGroupIsReachedFromTheBudgets(Browser browser) {
        browser.tab.click("nav a[href=budgets]");
        browser.awaitText("#budgets", "rack=a", "rack=b");
        browser.photograph("three-nodes-budgets");
        browser.tab.getByText("rack=b").click();
        browser.awaitText("#node-list", "node2", "node3");
        noShortNameBreaks(browser);
        browser.photograph("three-nodes-group");
        browser.tab.click("nav a[href='./']");
    }

    private static void awaitRefresh(Browser browser) {
        String time = browser.text("#live > .footnote");
        eventually(() -> assertThat(browser.text("#live > .footnote")).isNotEqualTo(time));
    }

    private static void aRefreshKeepsSelectedText(Browser browser) {
        browser.tab.locator("#problems tr:has-text('node3') td").selectText();
        awaitRefresh(browser);
        assertThat(browser.tab.evaluate("String(getSelection())")).asString().contains("no source works");
    }

    private void theFirstRefreshKeepsTheFocus(Browser browser) {
        browser.tab.navigate(page.url("/"));
        browser.tabTo("#nodes a[href$='" + LONG_NAME + "']");
        browser.tab.keyboard().press("ArrowRight");
        awaitRefresh(browser);
        assertThat(browser.text(":focus")).as("the first node of the next rack").startsWith("node2");
    }

    private static void noShortNameBreaks(Browser browser) {
        for (int width : List.of(768, 1024, 1280)) {
            browser.tab.setViewportSize(width, 800);
            assertThat(
                            browser.tab.evaluate(
                                    "[...document.querySelectorAll('.name')].filter(name => name.innerText.length < 20 && name.offsetHeight > 30).map(name => name.innerText)"))
                    .isEqualTo(List.of());
            assertThat(browser.tab.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                    .isEqualTo(true);
        }
    }

    private static void theOverloadHasACulprit(Browser browser) {
        browser.tab.getByText("rack=a").click();
        browser.awaitText("#workloads", "Pod/train-0", "420 W");
        browser.awaitText("#incidents", "500 W of 410 W", "vision/train-0");
        noShortNameBreaks(browser);
        browser.photograph("three-nodes-incident");
        browser.tab.click("nav a[href=pods]");
        browser.awaitText("#pods", "vision/train-0", "420 W");
        browser.photograph("three-nodes-pods");
        browser.tab.click("nav a[href='./']");
    }

    private static void pollingOutlivesAHungRequestAndAProxysError(Browser browser) {
        var requests = new AtomicInteger();
        browser.tab.route("**/live", route -> {
            if (requests.incrementAndGet() > 2) {
                route.resume();
            }
        });
        browser.awaitText(".banner:visible", "These figures are");
        eventually(
                () -> assertThat(browser.tab.locator(".banner:visible").count()).isZero());

        browser.tab.route(
                "**/live",
                route -> route.fulfill(new Route.FulfillOptions().setStatus(502).setBody("")));
        browser.awaitText(".banner:visible", "A proxy answered in place of powermon, with status 502");
        assertThat(browser.text(".cards")).contains("574 W");
        browser.tab.unrouteAll();
    }

    private void onlyItsOwnHostIsServed() throws IOException {
        for (String host : List.of("evil.example", "localhost.evil.example:8090", "127.0.0.1@evil.example", "")) {
            assertThat(page.raw("GET /live HTTP/1.1\r\nHost: " + host))
                    .as(host)
                    .matches("(?s)HTTP/1.1 40[03].*")
                    .doesNotContain(LONG_NAME);
        }
        assertThat(page.raw("GET /live HTTP/1.0")).containsPattern(" 40[03] ");
        assertThat(page.raw("GET /live HTTP/1.1\r\nHost: localhost:1234")).startsWith("HTTP/1.1 200");
        assertThat(page.raw("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0"))
                .startsWith("HTTP/1.1 405");
        assertThat(page.raw("GET /api/v1/report?by=%zz HTTP/1.1\r\nHost: localhost"))
                .startsWith("HTTP/1.1 400")
                .contains("{\"status\":400,");
        assertThatThrownBy(() -> new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), page.port()).close())
                .as("it listens on one address")
                .isInstanceOf(ConnectException.class);
    }
}
