package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The agent beside ipmi-exporter and node-exporter: the same simulated hardware, and a scrape of each every 5 s. */
@Tag("bench")
class AgentBench {
    private static final int WARM_UP_ROUNDS = Integer.getInteger("bench.warm-up", 120);
    private static final int ROUNDS = Integer.getInteger("bench.rounds", 36);

    @AutoClose
    final ControlPlane kube = ControlPlane.withChart();

    @Test
    void besideThePeers() throws Exception {
        ShippedAgent image = ShippedAgent.unpackInto(kube.folder.resolve("image"));
        Figures.record("What the agent's image adds to its base", "%.0f MB", image.megabytes());
        kube.addNode("n1", Map.of());
        kube.apply(Kube.resource("NodePower", "n1", "{monitor: all, settings: {}}"));
        try (var ours = new NodeHardware(kube.hostRoot("n1"));
                var theirs = new NodeHardware(kube.hostRoot("peers"));
                Daemon agent = kube.startAgent("n1", image.javaHome())) {
            measureStarts(agent);
            try (Daemon ipmi = ipmiExporter();
                    Daemon rapl = nodeExporter()) {
                eventually(() -> assertThat(ipmi.metrics().sum("ipmi_dcmi_power_consumption_watts"))
                        .isEqualTo(NodeHardware.WATTS));
                eventually(() -> assertThat(rapl.metrics().sum("node_rapl_package_joules_total"))
                        .isPositive());
                List<Daemon> all = List.of(agent, ipmi, rapl);
                scrape(all, WARM_UP_ROUNDS);

                double agentCpu = Figures.cpuSeconds(agent);
                double peersCpu = Figures.cpuSeconds(ipmi) + Figures.cpuSeconds(rapl);
                int commands = commands(ours);
                List<List<Double>> millis = scrape(all, ROUNDS);
                agentCpu = (Figures.cpuSeconds(agent) - agentCpu) * 12 / ROUNDS;
                peersCpu = (Figures.cpuSeconds(ipmi) + Figures.cpuSeconds(rapl) - peersCpu) * 12 / ROUNDS;
                Figures.record(
                        "CPU-seconds a minute",
                        "agent %.3f, peers %.3f: %.2f times",
                        agentCpu,
                        peersCpu,
                        agentCpu / peersCpu);
                Figures.record(
                        "RSS",
                        "agent %d MiB (peak %d), peers %d MiB",
                        agent.status("VmRSS") / 1024,
                        agent.status("VmHWM") / 1024,
                        (ipmi.status("VmRSS") + rapl.status("VmRSS")) / 1024);
                Figures.record("BMC commands in " + ROUNDS + " intervals", "%d", commands(ours) - commands);
                Figures.record(
                        "Median scrape, healthy BMC",
                        "agent %.1f ms, ipmi-exporter %.1f ms",
                        Figures.median(millis.get(0)),
                        Figures.median(millis.get(1)));
                assertThat(theirs.bmc.powerReadings()).isGreaterThan(ROUNDS);
            }
            ours.bmc.setPower(() -> SimulatedBmc.Answer.SILENCE);
            Figures.record(
                    "Median scrape, hung BMC",
                    "agent %.1f ms",
                    Figures.median(scrape(List.of(agent), 5).get(0)));
        }
    }

    private static int commands(NodeHardware hardware) {
        return hardware.bmc.requests().values().stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    private void measureStarts(Daemon agent) {
        List<Double> seconds = new ArrayList<>();
        kube.awaitReports("n1", 1);
        for (int start = 0; start < 5; start++) {
            agent.kill();
            long sequence = kube.report("n1").sequence();
            agent.start();
            seconds.add(Figures.timeUntil(() -> kube.report("n1").sequence() > sequence));
            assertThat(kube.report("n1").watts()).isEqualTo(NodeHardware.WATTS);
        }
        Figures.record(
                "Process start to first report",
                "median %.1f s, worst %.1f s",
                Figures.median(seconds),
                Collections.max(seconds));
    }

    /** Returns each daemon's latencies in milliseconds. */
    private static List<List<Double>> scrape(List<Daemon> daemons, int rounds)
            throws IOException, InterruptedException {
        List<List<Double>> millis =
                daemons.stream().<List<Double>>map(daemon -> new ArrayList<>()).toList();
        long first = System.nanoTime();
        for (int round = 1; round <= rounds; round++) {
            for (int i = 0; i < daemons.size(); i++) {
                long start = System.nanoTime();
                daemons.get(i).get("/metrics");
                millis.get(i).add(Figures.secondsSince(start) * 1000);
            }
            TimeUnit.NANOSECONDS.sleep(first + TimeUnit.SECONDS.toNanos(5L * round) - System.nanoTime());
        }
        return millis;
    }

    private Daemon ipmiExporter() throws IOException {
        // Without these arguments FreeIPMI would probe this machine's own hardware.
        Path config = Files.writeString(
                kube.folder.resolve("ipmi.yml"),
                "modules: {default: {collectors: [dcmi], custom_args: {dcmi: [-D, OPENIPMI, --disable-auto-probe, --driver-device=/dev/ipmi0]}}}");
        Shell shell = Shell.plain()
                .with("LD_PRELOAD", Project.STAND_IN)
                .with("IPMI_STAND_IN", kube.hostRoot("peers").resolve("dev/ipmi/0"));
        return new Daemon(
                kube.folder.resolve("ipmi-exporter.log"),
                port -> shell.builder(
                        "prometheus-ipmi-exporter",
                        "--config.file=" + config,
                        "--web.listen-address=127.0.0.1:" + port));
    }

    private Daemon nodeExporter() {
        return new Daemon(
                kube.folder.resolve("node-exporter.log"),
                port -> Shell.plain()
                        .builder(
                                "prometheus-node-exporter",
                                "--collector.disable-defaults",
                                "--collector.rapl",
                                "--path.sysfs=" + kube.hostRoot("peers").resolve("sys"),
                                "--web.listen-address=127.0.0.1:" + port));
    }
}
