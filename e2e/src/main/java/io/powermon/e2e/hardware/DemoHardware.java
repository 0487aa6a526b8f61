package io.powermon.e2e.hardware;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The demo's nodes: node1 with DCMI and RAPL, node2 with RAPL only, and node3 with nothing. */
public final class DemoHardware {
    private DemoHardware() {}

    /** The argument is the cluster's folder. A file named {@code leak} in node1's makes its agent leak. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path node1 = Path.of(args[0], "node1");
        var bmc = new SimulatedBmc();
        try (var driver = new DriverStandIn(node1.resolve("hardware"), bmc);
                var rapl1 = new SimulatedRapl(node1.resolve("hardware"), 150);
                var rapl2 = new SimulatedRapl(Path.of(args[0], "node2", "hardware"), 74)) {
            for (int second = 0; ; second++) {
                double cpu = 150 + 60 * Math.sin(second / 20.0);
                rapl1.setWatts(cpu);
                bmc.setWatts((int) (190 + 1.1 * cpu));
                rapl2.setWatts(74 + 25 * Math.sin(second / 13.0));
                if (Files.deleteIfExists(node1.resolve("leak"))) {
                    driver.leak(DriverStandIn.Leak.DEVICE_HANDLES);
                }
                Thread.sleep(1000);
            }
        }
    }
}
