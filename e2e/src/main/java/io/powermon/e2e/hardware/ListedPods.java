package io.powermon.e2e.hardware;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The load of the pods that {@code e2e/bin/simulated-kubelets} lists for a node. Each is a file named
 * {@code NAMESPACE_NAME_UID} that holds its CPU limit, a space, and 1 if it asks for the whole GPU or else 0.
 */
final class ListedPods {
    private final Path list;
    private final Path hardware;
    private final BusyPods busy;
    private @Nullable Gpu gpu;
    private Set<Path> running = Set.of();

    private record Gpu(SimulatedGpu device, PodResourcesServer holders, Set<Path> users) {}

    ListedPods(Path nodeFolder) throws IOException {
        list = Files.createDirectories(nodeFolder.resolve("pods"));
        hardware = nodeFolder.resolve("hardware");
        busy = new BusyPods(hardware);
    }

    /** The same two as a real node's. Pods get the first. */
    SimulatedGpus addGpus(Path nvmlStandIn) throws IOException {
        SimulatedGpus gpus = GpuNode.idleGpus(nvmlStandIn, hardware);
        gpu = new Gpu(gpus.get(0), new PodResourcesServer(hardware), new HashSet<>());
        return gpus;
    }

    double cpus() {
        return busy.cpus();
    }

    /** Starts and ends pods to match the list. */
    void refresh() throws IOException {
        Set<Path> listed;
        try (Stream<Path> files = Files.list(list)) {
            listed = files.collect(toSet());
        }
        for (Path pod : listed) {
            if (!running.contains(pod)) {
                String[] names = names(pod);
                String[] limits = Files.readString(pod).strip().split(" ", -1);
                busy.start(names[0], names[1], names[2], cpus(limits[0]));
                if (gpu != null && limits[1].equals("1")) {
                    gpu.users.add(pod);
                    gpu.holders.add(names[0], names[1], List.of(gpu.device.id()));
                }
            }
        }
        for (Path pod : running) {
            if (!listed.contains(pod)) {
                String[] names = names(pod);
                busy.end(names[2]);
                if (gpu != null && gpu.users.remove(pod)) {
                    gpu.holders.remove(names[0], names[1]);
                }
            }
        }
        if (gpu != null) {
            GpuNode.setBusy(gpu.device, !gpu.users.isEmpty());
        }
        running = listed;
    }

    private static String[] names(Path pod) {
        return pod.getFileName().toString().split("_", -1);
    }

    private static double cpus(String quantity) {
        return Double.parseDouble(quantity.replace("m", "e-3"));
    }
}
