package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.hardware.PodResourcesServer;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Two shipped agents side by side, with accounting, the same pods and a scrape every 5 s. One has 8 GPUs, each held by
 * a pod. The stand-in costs less than NVIDIA's library, so this measures only the agent's own part. With
 * {@code -Dnvml.library=PATH}, two more agents that have nothing but GPUs compare that library with the stand-in.
 */
@Tag("bench")
class GpusBench {
    private static final int WARM_UP_ROUNDS = Integer.getInteger("bench.warm-up", 120);
    private static final int ROUNDS = Integer.getInteger("bench.rounds", 60);
    private static final int GPUS = 8;
    private static final int PODS = 20;

    @Test
    void whatEightGpusAdd() throws Exception {
        try (var store = new Store(Store.Kind.SQLITE);
                ControlPlane kube = store.install();
                var plainHardware = new NodeHardware(kube.hostRoot("plain"));
                var plainPods = new BusyPods(kube.hostRoot("plain"));
                var gpuHardware = new NodeHardware(kube.hostRoot("gpus"));
                var gpuPods = new BusyPods(kube.hostRoot("gpus"));
                var kubelet = new PodResourcesServer(kube.hostRoot("gpus"))) {
            var gpus = new SimulatedGpus(Project.NVML_STAND_IN, kube.hostRoot("gpus"), "", GPUS);
            gpus.installDriver(SimulatedGpus.VERSION);
            gpuHardware.bmc.setWatts(NodeHardware.WATTS + (int) gpus.watts());
            for (int pod = 0; pod < PODS; pod++) {
                String name = "a-long-running-training-" + pod;
                plainPods.start("research", name, new UUID(1, pod).toString());
                gpuPods.start("research", name, new UUID(2, pod).toString());
                kubelet.add("research", name, pod < GPUS ? List.of(gpus.get(pod).id()) : List.of());
            }
            kube.addNode("plain", Map.of());
            kube.addNode("gpus", Map.of());
            kube.applyMonitor("all", "{}");
            var page = new Page();
            store.startOperator(kube, page);
            String java = ShippedAgent.unpackInto(kube.folder.resolve("image")).javaHome();
            Daemon without = kube.startAgent("plain", java);
            Daemon with = kube.startAgent("gpus", java);
            List<Daemon> onLibraries = startOnLibraries(kube, java);
            eventually(() ->
                    assertThat(with.metrics().sum("powermon_gpu_power_watts")).isCloseTo(gpus.watts(), within(4.0)));
            scrape(List.of(with, without), WARM_UP_ROUNDS);

            long sessions = gpus.sessions();
            int lists = kubelet.calls();
            double cpuWith = Figures.cpuSeconds(with);
            double cpuWithout = Figures.cpuSeconds(without);
            double cpuOfLibrary = onLibraries.isEmpty() ? 0 : cpuDifference(onLibraries);
            scrape(List.of(with, without), ROUNDS);
            cpuWith = (Figures.cpuSeconds(with) - cpuWith) * 12 / ROUNDS;
            cpuWithout = (Figures.cpuSeconds(without) - cpuWithout) * 12 / ROUNDS;

            Figures.record(
                    "CPU-seconds a minute that 8 GPUs add",
                    "%.3f: %.3f against %.3f",
                    cpuWith - cpuWithout,
                    cpuWith,
                    cpuWithout);
            double rssWith = with.status("VmRSS") / 1024.0;
            double rssWithout = without.status("VmRSS") / 1024.0;
            Figures.record(
                    "RSS that 8 GPUs add", "%.1f MiB: %.1f against %.1f", rssWith - rssWithout, rssWith, rssWithout);
            Figures.record(
                    "Calls in " + ROUNDS + " intervals",
                    "%d NVML sessions, %d to PodResources",
                    gpus.sessions() - sessions,
                    kubelet.calls() - lists);
            if (!onLibraries.isEmpty()) {
                Figures.record(
                        "What NVIDIA's library adds to the stand-in",
                        "%.1f MiB of anonymous memory, %.3f CPU-seconds a minute",
                        (onLibraries.get(1).status("RssAnon")
                                        - onLibraries.get(0).status("RssAnon"))
                                / 1024.0,
                        (cpuDifference(onLibraries) - cpuOfLibrary) * 12 / ROUNDS);
            }
            assertThat(plainHardware.bmc.powerReadings()).isGreaterThan(ROUNDS);
            assertThat(page.report("by=namespace")
                            .where("namespace", "research")
                            .sum("gpu_kwh"))
                    .isPositive();
        }
    }

    /** An agent on the stand-in and one on NVIDIA's library, or none. */
    private static List<Daemon> startOnLibraries(ControlPlane kube, String java) throws IOException {
        String nvidia = System.getProperty("nvml.library");
        List<Daemon> agents = new ArrayList<>();
        for (Path library : nvidia == null ? List.<Path>of() : List.of(Project.NVML_STAND_IN, Path.of(nvidia))) {
            String node = "library" + agents.size();
            new SimulatedGpus(library, kube.hostRoot(node), "", GPUS).installDriver(SimulatedGpus.VERSION);
            kube.addNode(node, Map.of());
            agents.add(kube.startAgent(node, java));
        }
        return agents;
    }

    private static double cpuDifference(List<Daemon> agents) throws IOException {
        return Figures.cpuSeconds(agents.get(1)) - Figures.cpuSeconds(agents.get(0));
    }

    private static void scrape(List<Daemon> agents, int rounds) throws IOException, InterruptedException {
        long first = System.nanoTime();
        for (int round = 1; round <= rounds; round++) {
            for (Daemon agent : agents) {
                agent.metrics();
            }
            TimeUnit.NANOSECONDS.sleep(first + TimeUnit.SECONDS.toNanos(5L * round) - System.nanoTime());
        }
    }
}
