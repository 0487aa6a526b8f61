package io.powermon.e2e.hardware;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.DoubleSupplier;

/** Power that follows what really runs on a node of the local cluster. */
public final class NodeLoad implements DoubleSupplier {
    private final Path cgroup;
    private final double idleWatts;
    private final double wattsPerCpu;
    private double lastCpuSeconds;
    private long lastNanos = System.nanoTime();

    public NodeLoad(Path clusterFolder, String node, double idleWatts, double wattsPerCpu) throws IOException {
        cgroup = Path.of(Files.readAllLines(clusterFolder.resolve("cgroups")).stream()
                .filter(path -> path.startsWith("/sys/fs/cgroup/cpuacct/") && path.endsWith("/" + node))
                .findFirst()
                .orElseThrow());
        this.idleWatts = idleWatts;
        this.wattsPerCpu = wattsPerCpu;
        lastCpuSeconds = cpuSeconds("");
    }

    /** Of a cgroup below the node's own. */
    public double cpuSeconds(String below) {
        try {
            return Long.parseLong(Files.readString(cgroup.resolve(below).resolve("cpuacct.usage"))
                            .strip())
                    / 1e9;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The mean since the last call. */
    @Override
    public double getAsDouble() {
        double cpuSeconds = cpuSeconds("");
        long now = System.nanoTime();
        double cpus = (cpuSeconds - lastCpuSeconds) / ((now - lastNanos) / 1e9);
        lastCpuSeconds = cpuSeconds;
        lastNanos = now;
        return idleWatts + wattsPerCpu * cpus;
    }
}
