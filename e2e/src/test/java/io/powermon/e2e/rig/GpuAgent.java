package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.NodePowerStatus;
import io.powermon.e2e.hardware.SimulatedGpu;
import io.powermon.e2e.hardware.SimulatedGpus;
import java.io.IOException;
import java.util.Map;

/** A node with simulated GPUs and no driver yet, and its agent, which samples and reports each second. */
public final class GpuAgent implements AutoCloseable {
    public final String node;
    public final NodeHardware hardware;
    public final SimulatedGpus gpus;
    public final Daemon process;

    private final ControlPlane kube;

    public GpuAgent(ControlPlane kube, String node, int gpuCount) throws IOException {
        this.kube = kube;
        this.node = node;
        kube.addNode(node, Map.of());
        kube.apply(Kube.resource(
                "NodePower", node, "{monitor: all, settings: {sampleIntervalSeconds: 1, reportIntervalSeconds: 1}}"));
        hardware = new NodeHardware(kube.hostRoot(node));
        gpus = new SimulatedGpus(Project.NVML_STAND_IN, kube.hostRoot(node), SimulatedGpus.OPERATOR_ROOT, gpuCount);
        process = kube.startAgentNamingTenants(node);
    }

    public NodePowerStatus report() {
        return kube.report(node);
    }

    public NodePowerStatus.Gpu reportOf(SimulatedGpu gpu) {
        return report().gpus().stream()
                .filter(each -> each.id().equals(gpu.id()))
                .findFirst()
                .orElseThrow();
    }

    public Double metric(String name, SimulatedGpu gpu) throws IOException {
        return process.metrics().sum("powermon_gpu_" + name, gpu.id());
    }

    /** Until the report has each GPU's true watts under its own UUID. */
    public void awaitTrueWatts() {
        eventually(() -> {
            NodePowerStatus report = report();
            assertThat(report.gpus()).hasSameSizeAs(gpus.all());
            for (SimulatedGpu gpu : gpus.all()) {
                assertThat(report.gpus().get(gpu.minor()))
                        .extracting("id", "state", "watts")
                        .containsExactly(gpu.id(), NodePowerStatus.SourceState.Working, (int) gpu.watts());
            }
        });
    }

    /** Until every GPU has no watts, for a reason that holds these words. */
    public void awaitNoWatts(String reason) {
        eventually(() -> {
            NodePowerStatus report = report();
            assertThat(report.gpus().get(0).reason()).contains(reason);
            assertThat(report.gpuWatts()).isNull();
            assertThat(report.gpusMeasured()).isEqualTo("0/" + gpus.all().size());
        });
    }

    /** The node's own reading still follows its BMC. */
    public void assertMonitorsNode() {
        int watts = report().watts() + 1;
        hardware.bmc.setWatts(watts);
        eventually(() -> assertThat(report().watts()).isEqualTo(watts));
    }

    @Override
    public void close() throws IOException {
        process.kill();
        hardware.close();
    }
}
