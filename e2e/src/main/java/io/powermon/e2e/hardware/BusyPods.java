package io.powermon.e2e.hardware;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The cgroup v2 files and log folders of busy pods, for an agent that runs with no kubelet. */
public final class BusyPods implements AutoCloseable {
    private final Path root;
    private final Map<String, Double> cpusByUid = new HashMap<>();
    private final Map<String, Long> microsByUid = new HashMap<>();
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private long allMicros;

    @SuppressWarnings("FutureReturnValueIgnored") // a test sees the counters stop
    public BusyPods(Path hostRoot) throws IOException {
        root = hostRoot;
        Files.writeString(
                Files.createDirectories(root.resolve("sys/fs/cgroup")).resolve("cgroup.controllers"), "cpu\n");
        tick();
        ticker.scheduleWithFixedDelay(this::tick, 0, 500, TimeUnit.MILLISECONDS);
    }

    private Path cgroup(String uid) {
        return root.resolve("sys/fs/cgroup/kubepods.slice/kubepods-pod" + uid.replace('-', '_') + ".slice");
    }

    /** It keeps one CPU busy. */
    public void start(String namespace, String name, String uid) throws IOException {
        start(namespace, name, uid, 1);
    }

    public synchronized void start(String namespace, String name, String uid, double cpus) throws IOException {
        Files.createDirectories(root.resolve("var/log/pods/" + namespace + "_" + name + "_" + uid));
        cpusByUid.put(uid, cpus);
    }

    public synchronized void end(String uid) throws IOException {
        cpusByUid.remove(uid);
        microsByUid.remove(uid);
        Files.deleteIfExists(cgroup(uid).resolve("cpu.stat"));
        Files.deleteIfExists(cgroup(uid));
    }

    /** How many CPUs the pods keep busy now. */
    public synchronized double cpus() {
        return cpusByUid.values().stream().mapToDouble(cpus -> cpus).sum();
    }

    private synchronized void tick() {
        // A tick that waited for close() must not write into a folder that is being removed.
        if (ticker.isShutdown()) {
            return;
        }
        cpusByUid.forEach((uid, cpus) -> {
            long micros = Math.round(500_000 * cpus);
            allMicros += micros;
            write(cgroup(uid), microsByUid.merge(uid, micros, Long::sum));
        });
        write(root.resolve("sys/fs/cgroup/kubepods.slice"), allMicros);
        write(root.resolve("sys/fs/cgroup"), allMicros + System.nanoTime() / 20_000);
    }

    private static void write(Path cgroup, long micros) {
        try {
            Path draft =
                    Files.writeString(Files.createDirectories(cgroup).resolve("draft"), "usage_usec " + micros + "\n");
            Files.move(draft, cgroup.resolve("cpu.stat"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        ticker.shutdown();
    }
}
