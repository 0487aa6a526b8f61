package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.LocalPortForward;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerMonitor;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.net.InetAddress;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The last release's chart and images, unchanged and with accounting on, upgraded to the working tree's. */
@Order(1)
class UpgradeIT extends ClusterStory {
    private static final List<String> MEASURED = List.of("node1", "node2");
    private static final int PAGE_PORT = 8090;

    private final Instant thisQuarter = Periods.quarterOf(Instant.now());
    private final Instant anHourAgo = thisQuarter.minus(Duration.ofHours(1));
    private List<Map<String, String>> oldReports;
    private long raplGapSeconds;

    private void helm(String words) {
        cluster.shell.line("helm -n " + Project.NAMESPACE + " " + words);
    }

    private void setSources(String mode) {
        cluster.patch(
                PowerMonitor.class,
                MONITOR,
                "{spec: {sources: {ipmi: {mode: %1$s}, rapl: {mode: %1$s}}}}".formatted(mode));
    }

    private void awaitPodsOf(Build build, String component, int count) {
        eventually(() -> assertThat(cluster.pods(component))
                .hasSize(count)
                .map(pod -> pod.getSpec().getContainers().get(0).getImage())
                .containsOnly(build.image(component)));
    }

    private Table report(String query) throws IOException {
        try (LocalPortForward forward = cluster.client
                .pods()
                .resource(cluster.pods("operator").get(0))
                .portForward(PAGE_PORT, InetAddress.getLoopbackAddress(), 0)) {
            HttpResponse<String> reply = new Page(forward.getLocalPort()).get("/api/v1/report?format=csv&" + query);
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
            return Table.parse(reply.body());
        }
    }

    private long ledgerJoules(String node) throws IOException {
        return report("by=node&" + Page.ALL_TIME).where("node", node).joules();
    }

    /** The rows of every report on the time before the install. */
    private List<Map<String, String>> reportsOfThePast() throws IOException {
        List<Map<String, String>> rows = new ArrayList<>();
        for (String by : List.of("namespace", "workload", "node", "monitor")) {
            for (String idle : List.of("apart", "shared")) {
                rows.addAll(report("by=%s&idle=%s&from=%s&to=%s&pue=1.4&price=0.3&co2=400"
                                .formatted(by, idle, anHourAgo, thisQuarter))
                        .rows());
            }
        }
        return rows;
    }

    /** A later version may add columns. */
    private void assertOldReportsAreTheSame() throws IOException {
        assertThat(reportsOfThePast())
                .zipSatisfy(oldReports, (row, old) -> assertThat(row).containsAllEntriesOf(old));
    }

    @Test
    @Order(1)
    void theReleaseInstallsAndKeepsALedger() {
        Build released = Build.lastRelease().buildWithImages();
        cluster.loadImages(released);
        helm("install powermon " + released.chart() + " --create-namespace --set accounting.enabled=true " + QUICK);
        startAudits();
        // The meters stand still at the start and at the end, so that their whole totals must be in the ledger.
        setSources("Disabled");
        cluster.shell.run("cluster", "volume", cluster.folder.toString(), "node3");
        cluster.applyRecordInFormat1(
                "retired",
                Periods.recordOf("retired", quarter(1, anHourAgo, pod("lab", "a", 7000, 900), pod("ops", "b", 70, 3)))
                        .content());
        eventually(() -> assertThat(MEASURED)
                .allSatisfy(node -> assertThat(cluster.folder.resolve(node + "/var/lib/powermon/accounting/books.json"))
                        .exists()));
        setSources("Auto");

        awaitPodsOf(released, "agent", 3);
        awaitHealthy();
        eventually(() -> {
            assertThat(ledgerJoules("retired")).isEqualTo(8003);
            oldReports = reportsOfThePast();
        });
        cluster.kubectl("delete energyrecord retired");
        cluster.applyBudget("node1", "{nodeSelector: {kubernetes.io/hostname: node1}, limitWatts: 300}");
        node1.bmc.setWatts(500);
        eventually(() -> assertThat(cluster.budget("node1").watts()).isEqualTo(500));
        raplGapSeconds = cluster.report("node2").energy().cpuAndMemoryGapSeconds();
    }

    @Test
    @Order(2)
    void withTheOldCrdsTheNewOperatorKeepsTheOldAgents() {
        Set<String> agents = cluster.agentProcesses();
        helm("upgrade powermon " + Project.CHART + " --reset-then-reuse-values");

        awaitPodsOf(Build.CURRENT, "operator", 1);
        eventually(() -> assertThat(cluster.condition(MONITOR, "Ready"))
                .startsWith("False CrdsOutdated")
                .contains("kubectl apply --server-side --force-conflicts -f crds/"));
        node1.bmc.setWatts(400);
        eventually(() ->
                assertThat(cluster.monitor(MONITOR).topNodes().get(0).watts()).isEqualTo(400));
        assertThat(cluster.agentProcesses()).isEqualTo(agents);
    }

    @Test
    @Order(3)
    void withTheNewCrdsTheAgentsRollAndTheOldReportsStay() throws IOException {
        long metered = cluster.report("node1").energyJoules();
        cluster.applyCrds(Build.CURRENT);

        awaitPodsOf(Build.CURRENT, "agent", 3);
        awaitHealthy();
        assertEnergyContinues();
        // The end of the old agent's pod closes a period.
        eventually(() -> assertThat(ledgerJoules("node1")).isGreaterThanOrEqualTo(metered));
        assertOldReportsAreTheSame();
        assertThat(cluster.report("node2").energy().cpuAndMemoryGapSeconds())
                .as("RAPL is bridged")
                .isLessThanOrEqualTo(raplGapSeconds + 2);
        eventually(() -> assertThat(cluster.budget("node1").groups().get(0))
                .extracting("state", "meanWatts", "peakWatts", "recentPeaks.dayWatts")
                .containsExactly(State.Over, 400L, 500L, 500L));
    }

    @Test
    @Order(4)
    void everyMeteredJouleIsInTheLedger() {
        setSources("Disabled");
        eventually(
                () -> assertThat(MEASURED).allMatch(node -> cluster.report(node).watts() == null));
        // An agent whose node leaves its monitor hands over all that it has.
        cluster.patch(PowerMonitor.class, MONITOR, "{spec: {nodeSelector: {pool: none}}}");

        for (String node : MEASURED) {
            eventually(() -> assertThat(ledgerJoules(node))
                    .as(node)
                    .isEqualTo(cluster.report(node).energyJoules()));
        }
    }
}
