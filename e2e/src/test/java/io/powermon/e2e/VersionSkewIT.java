package io.powermon.e2e;

import static io.powermon.e2e.rig.FakeAgents.measuring;
import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.api.Scope;
import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rollout from the last release's operator and agent to the working tree's, as local processes on one ledger. */
@Tag("ledger")
@Order(3)
class VersionSkewIT extends Story {
    private static final String NODE = "n1";
    private static final int FAKE_WATTS = 100;

    private final Page page = new Page();
    private final Set<String> releasedMetrics = new TreeSet<>();
    private Build released;
    private Store store;
    private ControlPlane kube;
    private NodeHardware hardware;
    private BusyPods pods;
    private FakeAgents fakeAgents;
    private Daemon operator;
    private Daemon agent;

    @BeforeAll
    void installTheRelease() throws IOException {
        released = Build.lastRelease().build();
        store = new Store(Store.Kind.SQLITE);
        kube = ControlPlane.withChart(released, "accounting.enabled=true");
        hardware = new NodeHardware(kube.hostRoot(NODE));
        hardware.bmc.setPower(this::flaggedReading);
        pods = new BusyPods(kube.hostRoot(NODE));
        fakeAgents = new FakeAgents(kube);
        kube.addNode(NODE, Map.of("rack", "a"));
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 1}");
        kube.applyBudget("racks", "{perLabel: rack, limitWatts: 1000}");
        operator = store.startOperator(kube, page);
    }

    @AfterAll
    void stop() throws IOException {
        fakeAgents.close();
        pods.close();
        hardware.close();
        kube.close();
        store.close();
    }

    /** The BMC says that it is not measuring, so the agent has a flag to export. It varies, so that is the only flag. */
    private SimulatedBmc.Answer flaggedReading() {
        byte[] reply = SimulatedBmc.Answer.watts(NodeHardware.WATTS + hardware.bmc.powerReadings() % 2)
                .reply();
        reply[reply.length - 1] = 0;
        return SimulatedBmc.Answer.of(reply);
    }

    /** The pod's end closes a period, which must reach the ledger and leave the spool. */
    private void assertWattsAndEnergyArrive(String pod) throws IOException {
        runPod(pod);
        assertArrives(pod);
    }

    private void runPod(String pod) throws IOException {
        String uid = UUID.randomUUID().toString();
        pods.start("default", pod, uid);
        kube.awaitPodInBooks(NODE, uid);
        kube.awaitReports(NODE, 2);
        pods.end(uid);
    }

    private void awaitFileInSpool() {
        eventually(() ->
                assertThat(kube.stateFolder(NODE).resolve("accounting/spool")).isNotEmptyDirectory());
    }

    private void assertArrives(String pod) {
        eventually(() -> assertThat(page.report("by=workload&idle=shared")
                        .where("workload", pod)
                        .joules())
                .isPositive());
        kube.awaitEmptySpool(NODE);
        eventually(() -> assertThat(operator.metrics().sum("powermon_budget_power_watts", "\"racks\""))
                .isCloseTo(NodeHardware.WATTS, within(1.0)));
    }

    /** Each metric's name, type and labels, as both processes export them now. */
    private Set<String> metrics() throws IOException {
        Set<String> facts = new TreeSet<>();
        for (String line : (operator.get("/metrics") + agent.get("/metrics")).split("\n", -1)) {
            if (line.startsWith("# TYPE powermon_")) {
                facts.add(line);
            } else if (line.startsWith("powermon_")) {
                String name = line.split("[{ ]", 2)[0];
                facts.add(name);
                // An info metric's values change with each release.
                matches(name.endsWith("_info") ? "\\w+=" : "\\w+=\"[^\"]*\"", line)
                        .forEach(label -> facts.add(name + " " + label));
            }
        }
        return facts;
    }

    private static Set<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .collect(toSet());
    }

    @Test
    @Order(1)
    void theReleaseExportsItsMetrics() throws IOException {
        agent = kube.startAgent(NODE, released);
        assertWattsAndEnergyArrive("old-old");

        eventually(() -> assertThat(metrics())
                .contains(
                        "powermon_source_flag",
                        "powermon_agent_handle_drift",
                        "powermon_namespace_month_energy_joules"));
        releasedMetrics.addAll(metrics());
    }

    @Test
    @Order(2)
    void theReleasedAgentsSpoolDrainsIntoTheNewOperator() throws IOException {
        kube.applyCrds(Build.CURRENT);
        operator.terminate();
        runPod("spooled");
        awaitFileInSpool();
        kube.switchChart(Build.CURRENT, "metrics.tenants=true");
        operator = store.startOperator(kube, page);

        assertArrives("spooled");
        assertWattsAndEnergyArrive("old-agent");
    }

    @Test
    @Order(3)
    void theNewAgentGoesOnFromWhatAKilledReleasedOneLeft() throws IOException {
        operator.terminate();
        runPod("left-in-spool");
        awaitFileInSpool();
        runPod("left-open");
        agent.kill();
        String epoch = kube.savedAccounting(NODE).epoch();

        agent = kube.startAgent(NODE, Build.CURRENT);
        operator = store.startOperator(kube, page);

        assertArrives("left-in-spool");
        assertArrives("left-open");
        assertThat(kube.savedAccounting(NODE).epoch()).isEqualTo(epoch);
        assertThat(kube.stateFolder(NODE).resolve("checkpoint.json")).doesNotExist();
    }

    @Test
    @Order(4)
    void everyReleasedMetricStays() {

        eventually(() -> {
            Set<String> current = metrics();
            assertThat(releasedMetrics)
                    .as("metrics that the release had, and that are gone")
                    .filteredOn(fact -> !current.contains(fact))
                    .isEmpty();
        });
    }

    @Test
    @Order(5)
    void theNewOperatorNamesANodeWhoseRecordHasALaterFormat() {
        addLaterFormatToTheCrd();
        offerLaterFormat("later");

        eventually(() -> assertThat(kube.condition("all", "Accounting")).contains("later", "format version 4"));
        assertThat(kube.nodePower("later").getSpec().receipt()).isNull();
    }

    /** As a later release would. */
    private void addLaterFormatToTheCrd() {
        kube.shell.run("kubectl", "patch", "crd", "energyrecords.powermon.io", "--type=json", "-p", """
                [{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/laterPeriods",
                  "value": {"x-kubernetes-preserve-unknown-fields": true}}]""");
    }

    private void offerLaterFormat(String node) {
        kube.addNode(node, Map.of("name", node));
        fakeAgents.report(node, measuring(FAKE_WATTS, Scope.Node));
        eventually(() -> kube.apply(Kube.resource(
                "EnergyRecord", node, "{epoch: e, formatVersion: 4, laterPeriods: [{sequence: 1, gpuJoules: 7}]}")));
    }
}
