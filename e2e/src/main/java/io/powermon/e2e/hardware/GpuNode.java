package io.powermon.e2e.hardware;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Gives a node of the local cluster two GPUs, and offers them to its kubelet: one whole, and one as two time slices. A
 * GPU is busy while a process runs in a container that was given it.
 */
public final class GpuNode implements AutoCloseable {
    public static final String WHOLE = "nvidia.com/gpu";
    public static final String SHARED = "nvidia.com/gpu.shared";
    public static final int IDLE_WATTS = 20;
    public static final int BUSY_WATTS = 400;

    public final SimulatedGpus gpus;

    private final Path pods;
    private final List<DevicePlugin> plugins;
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final Map<SimulatedGpu, Double> joulesAtAllocation = new ConcurrentHashMap<>();
    private final Map<SimulatedGpu, Double> joulesAtLastUse = new ConcurrentHashMap<>();

    @SuppressWarnings("FutureReturnValueIgnored") // a test sees the watts stop following
    public GpuNode(Path standIn, Path clusterFolder, String node) throws IOException {
        pods = NodeLoad.cgroup(clusterFolder, node).resolve("kubepods");
        gpus = idleGpus(standIn, clusterFolder.resolve(node).resolve("hardware"));
        Path kubelet = clusterFolder.resolve(node).resolve("var/lib/kubelet");
        plugins = List.of(
                offer(kubelet, WHOLE, whole(), List.of(whole().id())),
                offer(kubelet, SHARED, shared(), List.of(shared().id() + "::0", shared().id() + "::1")));
        ticker.scheduleWithFixedDelay(this::followProcesses, 0, 200, TimeUnit.MILLISECONDS);
    }

    static SimulatedGpus idleGpus(Path standIn, Path hostRoot) throws IOException {
        var gpus = new SimulatedGpus(standIn, hostRoot, SimulatedGpus.OPERATOR_ROOT, 2);
        gpus.all().forEach(gpu -> setBusy(gpu, false));
        gpus.installDriver(SimulatedGpus.VERSION);
        return gpus;
    }

    static void setBusy(SimulatedGpu gpu, boolean busy) {
        gpu.setWatts(busy ? BUSY_WATTS : IDLE_WATTS);
        gpu.setUtilization(busy ? 97 : 0);
    }

    private DevicePlugin offer(Path kubelet, String resource, SimulatedGpu gpu, List<String> ids) throws IOException {
        return new DevicePlugin(kubelet, resource, ids, id -> joulesAtAllocation.putIfAbsent(gpu, gpu.joules()));
    }

    public SimulatedGpu whole() {
        return gpus.get(0);
    }

    public SimulatedGpu shared() {
        return gpus.get(1);
    }

    /** The GPU's true energy from its first allocation until its last process ended. */
    public double joulesWhileHeld(SimulatedGpu gpu) {
        return joulesAtLastUse.getOrDefault(gpu, Double.NaN) - joulesAtAllocation.getOrDefault(gpu, Double.NaN);
    }

    private void followProcesses() {
        if (joulesAtAllocation.isEmpty()) {
            return;
        }
        List<String> inUse = processesBelow(pods)
                .flatMap(pid -> Stream.of(read(Path.of("/proc", pid, "environ")).split("\0", -1)))
                .filter(variable -> variable.startsWith(DevicePlugin.VARIABLE + "="))
                .toList();
        for (SimulatedGpu gpu : gpus.all()) {
            if (gpu.watts() == BUSY_WATTS) {
                joulesAtLastUse.put(gpu, gpu.joules());
            }
            setBusy(gpu, inUse.stream().anyMatch(variable -> variable.contains(gpu.id())));
        }
    }

    /** Cgroups and processes may end during the walk, and then count as empty. */
    private static Stream<String> processesBelow(Path cgroup) {
        var children = cgroup.toFile().listFiles(child -> child.isDirectory());
        return Stream.concat(
                read(cgroup.resolve("cgroup.procs")).lines(),
                children == null
                        ? Stream.empty()
                        : Stream.of(children).flatMap(child -> processesBelow(child.toPath())));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException ended) {
            return "";
        }
    }

    @Override
    public void close() {
        ticker.shutdown();
        plugins.forEach(DevicePlugin::close);
    }
}
