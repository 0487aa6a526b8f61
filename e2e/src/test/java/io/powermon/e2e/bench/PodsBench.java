package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.BusyPods;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shipped agent with accounting on, on a node with 110 pods of which one is replaced every 5 s. */
@Tag("bench")
class PodsBench {
    private static final int PODS = 110;
    private static final int REPLACEMENTS = 120;

    @Test
    void memoryWithAFullNode() throws Exception {
        var page = new Page();
        try (var store = new Store(Store.Kind.SQLITE);
                ControlPlane kube = store.install();
                var hardware = new NodeHardware(kube.hostRoot("n1"));
                var pods = new BusyPods(kube.hostRoot("n1"));
                var disk = new LoopDisk(kube.stateFolder("n1"))) {
            kube.addNode("n1", Map.of());
            kube.applyMonitor("all", "{}");
            store.startOperator(kube, page);
            Daemon agent = kube.startAgent(
                    "n1", ShippedAgent.unpackInto(kube.folder.resolve("image")).javaHome());
            eventually(agent::metrics);
            double cpu = 0;
            ThreadTimes threads = null;
            for (int pod = 0; pod < PODS + REPLACEMENTS; pod++) {
                pods.start("some-research-group", "a-long-running-simulation-" + pod, new UUID(1, pod).toString());
                if (pod == 0) {
                    // A pod that ends before accounting has begun would be in no report.
                    kube.awaitPodInBooks("n1", new UUID(1, pod).toString());
                }
                if (pod >= PODS) {
                    pods.end(new UUID(1, pod - PODS).toString());
                    TimeUnit.SECONDS.sleep(5);
                    agent.metrics();
                }
                if (pod == PODS + REPLACEMENTS - 25) {
                    cpu = Figures.cpuSeconds(agent);
                    threads = ThreadTimes.of(agent);
                    disk.startCounting();
                }
            }

            assertThat(page.report("by=workload").rows()).hasSizeGreaterThan(PODS + REPLACEMENTS - 15);
            Figures.record(
                    "Agent with accounting and 110 pods, after 10 minutes",
                    "RSS %d MiB (peak %d, anonymous %d), %.2f CPU-seconds a minute, %.0f MB a day to the disk",
                    agent.status("VmRSS") / 1024,
                    agent.status("VmHWM") / 1024,
                    agent.status("RssAnon") / 1024,
                    (Figures.cpuSeconds(agent) - cpu) / 2,
                    disk.megabytesPerDay());
            Figures.record(
                    "Its CPU by thread",
                    "%s",
                    ThreadTimes.of(agent).since(threads).shares());
        }
    }
}
