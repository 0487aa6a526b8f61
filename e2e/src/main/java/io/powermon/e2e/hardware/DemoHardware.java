package io.powermon.e2e.hardware;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** The demo's nodes: node1 with DCMI, RAPL and two GPUs, node2 with RAPL only, and node3 with nothing. */
public final class DemoHardware {
    private static final double WATTS_PER_CPU = 160;

    private final Path cluster;
    private final Map<String, ListedPods> simulatedLoads = new HashMap<>();

    private DemoHardware(Path cluster) throws IOException {
        this.cluster = cluster;
        boolean realNodes = Files.exists(cluster.resolve("cgroups"));
        if (!realNodes) {
            for (String node : List.of("node1", "node2", "node3")) {
                simulatedLoads.put(node, new ListedPods(cluster.resolve(node)));
            }
        }
    }

    /**
     * The arguments are the cluster's folder and the NVML stand-in. A file named {@code leak} in node1's folder makes
     * its agent leak.
     */
    public static void main(String[] args) throws IOException, InterruptedException {
        new DemoHardware(Path.of(args[0])).run(Path.of(args[1]));
    }

    private void run(Path nvmlStandIn) throws IOException, InterruptedException {
        Path node1 = cluster.resolve("node1");
        var bmc = new SimulatedBmc();
        ListedPods listed = simulatedLoads.get("node1");
        SimulatedGpus gpus =
                listed == null ? new GpuNode(nvmlStandIn, cluster, "node1").gpus : listed.addGpus(nvmlStandIn);
        try (var driver = new DriverStandIn(node1.resolve("hardware"), bmc);
                var rapl1 = new SimulatedRapl(node1.resolve("hardware"), 110);
                var rapl2 = new SimulatedRapl(cluster.resolve("node2/hardware"), 50)) {
            rapl1.setPower(power("node1", 110));
            rapl2.setPower(power("node2", 50));
            while (true) {
                double joules = rapl1.joules();
                Thread.sleep(1000);
                bmc.setWatts((int) (190 + 1.1 * (rapl1.joules() - joules) + gpus.watts()));
                for (ListedPods pods : simulatedLoads.values()) {
                    pods.refresh();
                }
                if (Files.deleteIfExists(node1.resolve("leak"))) {
                    driver.leak(DriverStandIn.Leak.DEVICE_HANDLES);
                }
            }
        }
    }

    /** It follows the node's load. */
    private DoubleSupplier power(String node, double idleWatts) throws IOException {
        ListedPods pods = simulatedLoads.get(node);
        return pods == null
                ? new NodeLoad(cluster, node, idleWatts, WATTS_PER_CPU)
                : () -> idleWatts + WATTS_PER_CPU * pods.cpus();
    }
}
