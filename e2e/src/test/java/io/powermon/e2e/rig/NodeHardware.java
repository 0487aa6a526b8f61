package io.powermon.e2e.rig;

import io.powermon.e2e.hardware.DriverStandIn;
import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.hardware.SimulatedRapl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server that draws 354 W, of which RAPL sees 120 W. */
public final class NodeHardware implements AutoCloseable {
    public static final int WATTS = 354;
    public static final int RAPL_WATTS = 120;

    public final SimulatedBmc bmc = new SimulatedBmc();
    public final DriverStandIn driver;
    public final SimulatedRapl rapl;

    public NodeHardware(Path root) throws IOException {
        driver = new DriverStandIn(root, bmc);
        rapl = new SimulatedRapl(root, RAPL_WATTS);
        Files.writeString(
                Files.createDirectories(root.resolve("proc/sys/kernel/random")).resolve("boot_id"), "boot-1\n");
    }

    @Override
    public void close() throws IOException {
        driver.close();
        rapl.close();
    }
}
