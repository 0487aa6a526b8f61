package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.hardware.PodResourcesServer;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the ports without a token say of a tenant that holds a GPU and has energy in the ledger. */
@Tag("api")
class TenantMetricsIT extends Story {
    private static final String NAMESPACE = "optics";
    private static final String POD = "trainer";

    private final Page page = new Page();
    private Store store;
    private ControlPlane kube;
    private NodeHardware hardware;
    private BusyPods pods;
    private PodResourcesServer kubelet;

    @BeforeAll
    void start() throws Exception {
        store = new Store(Store.Kind.SQLITE);
        try (Database database = store.open()) {
            Instant quarter = Periods.quarterOf(Instant.now());
            var ledger = new LedgerRig(database, ZoneOffset.UTC, quarter);
            ledger.now = quarter.plusSeconds(900);
            ledger.ingest(Periods.recordOf("earlier", Periods.quarter(1, quarter, Periods.pod(NAMESPACE, POD, 70, 0))));
        }
        kube = store.install();
        kube.addNode("n1", Map.of());
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 1}");
        hardware = new NodeHardware(kube.hostRoot("n1"));
        var gpus = new SimulatedGpus(Project.NVML_STAND_IN, kube.hostRoot("n1"), SimulatedGpus.OPERATOR_ROOT, 1);
        gpus.installDriver(SimulatedGpus.VERSION);
        pods = new BusyPods(kube.hostRoot("n1"));
        pods.start(NAMESPACE, POD, new UUID(1, 1).toString(), 1);
        kubelet = new PodResourcesServer(kube.hostRoot("n1"));
        kubelet.add(NAMESPACE, POD, List.of(gpus.get(0).id()));
    }

    @AfterAll
    void stop() throws Exception {
        try {
            kubelet.close();
            pods.close();
            hardware.close();
        } finally {
            kube.close();
            store.close();
        }
    }

    /** From the chart's defaults, but for these values. */
    private Daemon startOperator(String values) {
        kube.shell.line("helm upgrade powermon %s -n %s --set defaultMonitor.enabled=false,accounting.enabled=true,%s"
                .formatted(Project.CHART, Project.NAMESPACE, values));
        kube.kubectl("-n " + Project.NAMESPACE + " delete daemonset --all");
        Daemon operator = store.startOperator(kube, page);
        eventually(() -> kube.agentContainer("all"));
        return operator;
    }

    @ParameterizedTest
    @ValueSource(strings = {"metrics.tenants=true", "agent.podMetrics=true"})
    @Order(1)
    void eitherValueNamesTenants(String value) {
        try (Daemon operator = startOperator(value);
                Daemon agent = kube.startAgentOf("all", "n1")) {
            eventually(() -> assertThat(agent.metrics().sum("powermon_gpu_held_ratio", NAMESPACE, POD))
                    .isOne());
            eventually(() -> assertThat(operator.metrics().sum("powermon_namespace_month_energy_joules", NAMESPACE))
                    .isPositive());
            operator.terminate();
        }
    }

    @Test
    @Order(2)
    void byDefaultNoPortNamesOne() throws IOException {
        try (Daemon operator = startOperator("logging.level=info");
                Daemon agent = kube.startAgentOf("all", "n1")) {
            eventually(() ->
                    assertThat(operator.metrics().sum("powermon_ledger_up")).isOne());
            eventually(() ->
                    assertThat(agent.metrics().sum("powermon_gpu_power_watts")).isPositive());
            kube.awaitReports("n1", 5);

            assertThat(List.of(agent.get("/metrics"), operator.get("/metrics"), operator.get("/q/health")))
                    .allSatisfy(text -> assertThat(text).doesNotContain(NAMESPACE, POD));
        }
    }
}
