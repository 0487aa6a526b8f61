package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.fabric8.kubernetes.api.model.VolumeMount;
import io.powermon.api.EnergyRecord;
import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.NodeHardware;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged operator and agent, with pod metrics on in the chart and no ledger. */
@Tag("api")
class PodMetricsIT extends Story {
    private static final String WATTS = "powermon_pod_power_watts";
    private static final String JOULES = "powermon_pod_energy_joules_total";
    private static final String BIG = "namespace=\"physics\",pod=\"big\"";
    private static final String SMALL = "namespace=\"biology\",pod=\"small\"";

    private ControlPlane kube;
    private NodeHardware hardware;
    private BusyPods pods;
    private Daemon agent;

    @BeforeAll
    void start() throws IOException {
        kube = ControlPlane.withChart("agent.podMetrics=true");
        hardware = new NodeHardware(kube.hostRoot("n1"));
        pods = new BusyPods(kube.hostRoot("n1"));
        kube.addNode("n1", Map.of());
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 1}");
        kube.applyMonitor("private", "{nodeSelector: {pool: private}, agent: {podMetrics: Disabled}}");
        kube.startOperator("operator");
    }

    @AfterAll
    void stop() throws IOException {
        try {
            pods.close();
            hardware.close();
        } finally {
            kube.close();
        }
    }

    @Test
    @Order(1)
    void aMonitorOverridesTheChartAndOnlyAgentsThatNeedPodNamesMountThem() {
        eventually(() -> {
            assertThat(kube.agentContainer("all").getVolumeMounts())
                    .map(VolumeMount::getMountPath)
                    .contains("/host/var/log/pods");
            assertThat(kube.agentContainer("private").toString())
                    .doesNotContain("POD_METRICS", "TENANT_METRICS", "/var/log/pods");
        });
    }

    @Test
    @Order(2)
    void podsShareTheNodeByCpuTimeAndAddUpToIt() throws IOException {
        pods.start("physics", "big", new UUID(1, 1).toString(), 3);
        pods.start("biology", "small", new UUID(1, 2).toString(), 1);
        agent = kube.startAgentOf("all", "n1");

        eventually(() -> {
            Metrics metrics = agent.metrics();
            assertThat(metrics.sum(WATTS, "component=\"node\"")).isCloseTo(NodeHardware.WATTS, within(0.01));
            assertThat(metrics.sum(WATTS, BIG) / metrics.sum(WATTS, SMALL)).isCloseTo(3, withinPercentage(1));
            assertThat(metrics.sum("powermon_node_energy_joules_total"))
                    .as("it is absent until the agent has read its NodePower")
                    .isNotNull();
        });
        double uncounted = uncountedIn(agent.metrics());
        kube.awaitReports("n1", 8);
        assertThat(uncountedIn(agent.metrics()))
                .as("but for one sample, since the pods' totals follow the node's")
                .isCloseTo(uncounted, within(2.0 * NodeHardware.WATTS));
        kube.shell.feed(agent.get("/metrics"), "promtool", "check", "metrics");
    }

    /** The node's energy that is in no pod's series. */
    private static double uncountedIn(Metrics metrics) {
        return metrics.sum("powermon_node_energy_joules_total") - metrics.sum(JOULES, "component=\"node\"");
    }

    @Test
    @Order(3)
    void anEndedPodKeepsItsTotalAndHasNoWatts() throws IOException {
        double before = agent.metrics().sum(JOULES, SMALL);
        pods.end(new UUID(1, 2).toString());

        eventually(() -> assertThat(agent.metrics().sum(WATTS, SMALL)).isNull());
        kube.awaitReports("n1", 3);
        assertThat(agent.metrics().sum(JOULES, SMALL)).isGreaterThanOrEqualTo(before);
    }

    @Test
    @Order(4)
    void nothingIsSpooledOrPublished() {
        assertThatThrownBy(() -> kube.savedAccounting("n1")).isInstanceOf(NoSuchElementException.class);
        assertThat(kube.client.resources(EnergyRecord.class).list().getItems()).isEmpty();
    }

    @Test
    @Order(5)
    void aRestartIsAnOrdinaryResetEvenIfTheCheckpointIsLost() throws IOException {
        agent.kill();
        long reported = kube.report("n1").energyJoules();
        Files.delete(kube.stateFolder("n1").resolve("state.log"));
        agent.start();

        eventually(() -> assertThat(agent.metrics().sum(JOULES, BIG)).isPositive());
        eventually(() -> assertThat(uncountedIn(agent.metrics())).isGreaterThan(0.9 * reported));
        assertThat(agent.metrics().sum(JOULES, SMALL)).isNull();
    }

    @Test
    @Order(6)
    void withNoSourceThereAreNoWattsAndTheTotalsStay() throws IOException {
        kube.applyMonitor(
                "all", "{sampleIntervalSeconds: 1, sources: {ipmi: {mode: Disabled}, rapl: {mode: Disabled}}}");

        eventually(() -> assertThat(agent.metrics().sum(WATTS)).isNull());
        assertThat(agent.metrics().sum(JOULES, BIG)).isPositive();
    }
}
