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
        cgroup = cgroup(clusterFolder, node);
        this.idleWatts = idleWatts;
        this.wattsPerCpu = wattsPerCpu;
        lastCpuSeconds = cpuSeconds("");
    }

    static Path cgroup(Path clusterFolder, String node) throws IOException {
        return Path.of(Files.readAllLines(clusterFolder.resolve("cgroups")).stream()
                .filter(path -> path.endsWith("/" + node) && (isV2(Path.of(path)) || path.contains("/cpuacct/")))
                .findFirst()
                .orElseThrow());
    }

    /** Of a cgroup below the node's own. */
    public double cpuSeconds(String below) {
        Path folder = cgroup.resolve(below);
        try {
            return isV2(folder)
                    ? firstNumber(folder.resolve("cpu.stat")) / 1e6
                    : firstNumber(folder.resolve("cpuacct.usage")) / 1e9;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isV2(Path cgroup) {
        return Files.exists(cgroup.resolve("cgroup.controllers"));
    }

    private static long firstNumber(Path file) throws IOException {
        return Long.parseLong(Files.readAllLines(file).get(0).replaceAll("\\D", ""));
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
