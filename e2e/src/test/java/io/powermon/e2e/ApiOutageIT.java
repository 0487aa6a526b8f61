package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.powermon.api.NodePowerStatus;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Agent and operator together, while the API server is away for longer than it takes a node to turn stale. */
@Tag("api")
class ApiOutageIT {
    @AutoClose
    final ControlPlane kube = ControlPlane.withChart();

    @Test
    void anOperatorThatStartsDuringAnOutageWaitsForItsEnd() throws IOException {
        kube.addNode("n1", Map.of());
        Daemon operator = kube.startOperator("operator");
        operator.kill();
        kube.applyMonitor("all", "{}");
        kube.control("stop-api");
        operator.start();
        eventually(() ->
                assertThat(operator.log()).contains("listSyncAndWatch failed for powermon.io/v1alpha1/powermonitors"));

        kube.control("start-api");
        eventually(() -> assertThat(kube.monitor("all").nodes().total()).isEqualTo(1));
    }

    @Test
    void nothingRestartsNoEnergyIsLostAndNoNodeTurnsStale() throws IOException {
        kube.addNode("n1", Map.of());
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 2}");
        try (var hardware = new NodeHardware(kube.hostRoot("n1"))) {
            Daemon operator = kube.startOperator("operator");
            Daemon agent = kube.startAgent("n1");
            eventually(() -> assertThat(kube.monitor("all").watts()).isEqualTo(NodeHardware.WATTS));
            NodePowerStatus before = kube.report("n1");
            long handles = agent.handles();

            kube.control("stop-api");
            int samples = hardware.bmc.powerReadings() + Project.length(600, 20);
            await().atMost(Duration.ofMinutes(20)).until(() -> hardware.bmc.powerReadings() >= samples);
            assertThat(agent.get("/livez") + agent.get("/readyz")).isEqualTo("ok\nok\n");
            assertThat(operator.get("/q/health/live")).contains("UP");
            eventually(() -> assertThat(operator.metrics().sum("powermon_monitor_power_watts"))
                    .as("unknown while it is blind")
                    .isNull());
            kube.control("start-api");

            hardware.bmc.setWatts(400);
            eventually(() -> assertThat(kube.monitor("all").watts()).isEqualTo(400));
            NodePowerStatus after = kube.report("n1");
            assertThat(after.agent()).isEqualTo(before.agent());
            assertThat(after.energy().nodeGapSeconds())
                    .isEqualTo(before.energy().nodeGapSeconds());
            assertThat(after.energyJoules() - before.energyJoules())
                    .isGreaterThan((long) NodeHardware.WATTS * (Project.length(600, 20) - 1));
            assertThat(agent.handles()).as("after many reconnects").isLessThan(handles + 8);
            assertThat(agent.log()).doesNotContain("handle drift");
            assertThat(new Metrics(kube.client.raw("/metrics"))
                            .sum("apiserver_request_total", "nodepowers", "verb=\"PATCH\""))
                    .as("Stale marks")
                    .isNull();
        }
    }
}
