package io.powermon.e2e.hardware;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.DoubleSupplier;

/** The demo's nodes: node1 with DCMI and RAPL, node2 with RAPL only, and node3 with nothing. */
public final class DemoHardware {
    private DemoHardware() {}

    /** The argument is the cluster's folder. A file named {@code leak} in node1's makes its agent leak. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path cluster = Path.of(args[0]);
        Path node1 = cluster.resolve("node1");
        var bmc = new SimulatedBmc();
        try (var driver = new DriverStandIn(node1.resolve("hardware"), bmc);
                var rapl1 = new SimulatedRapl(node1.resolve("hardware"), 110);
                var rapl2 = new SimulatedRapl(cluster.resolve("node2/hardware"), 50)) {
            rapl1.setPower(power(cluster, "node1", 110));
            rapl2.setPower(power(cluster, "node2", 50));
            while (true) {
                double joules = rapl1.joules();
                Thread.sleep(1000);
                bmc.setWatts((int) (190 + 1.1 * (rapl1.joules() - joules)));
                if (Files.deleteIfExists(node1.resolve("leak"))) {
                    driver.leak(DriverStandIn.Leak.DEVICE_HANDLES);
                }
            }
        }
    }

    /** Without real nodes there is no load to follow, so the power swings by itself. */
    private static DoubleSupplier power(Path cluster, String node, double idleWatts) throws IOException {
        return Files.exists(cluster.resolve("cgroups"))
                ? new NodeLoad(cluster, node, idleWatts, 160)
                : () -> idleWatts * (1.4 + 0.5 * Math.sin(System.nanoTime() / 20e9));
    }
}
