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
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The agent beside ipmi-exporter and node-exporter: the same simulated hardware, and a scrape of each every 5 s. Three such
 * sets run side by side, and a figure is their median.
 */
@Tag("bench")
class AgentBench {
    private static final int SETS = 3;
    private static final int WARM_UP_ROUNDS = Integer.getInteger("bench.warm-up", 120);
    private static final int ROUNDS = Integer.getInteger("bench.rounds", 36);

    @AutoClose
    final ControlPlane kube = ControlPlane.withChart();

    private String java;

    private record Result(
            double agentCpu,
            double peersCpu,
            long peak,
            long rss,
            long anonymous,
            long peersRss,
            int commands,
            double agentMillis,
            double peerMillis,
            double hungMillis,
            double diskMegabytes) {}

    @Test
    void besideThePeers() throws Exception {
        ShippedAgent image = ShippedAgent.unpackInto(kube.folder.resolve("image"));
        java = image.javaHome();
        Figures.record("What the agent's image adds to its base", "%.0f MB", image.megabytes());
        measureStarts(2);
        measureStarts(384);

        ExecutorService threads = Executors.newFixedThreadPool(SETS);
        List<Result> results = new ArrayList<>();
        for (Future<Result> run : threads.invokeAll(IntStream.range(0, SETS)
                .<Callable<Result>>mapToObj(set -> () -> run("n" + set))
                .toList())) {
            results.add(run.get());
        }
        threads.shutdown();
        Function<ToDoubleFunction<Result>, Double> median = figure ->
                Figures.median(results.stream().map(figure::applyAsDouble).toList());
        Figures.record(
                "CPU-seconds a minute",
                "agent %.3f, peers %.3f: %.2f times",
                median.apply(Result::agentCpu),
                median.apply(Result::peersCpu),
                median.apply(run -> run.agentCpu / run.peersCpu));
        Figures.record(
                "RSS",
                "agent %.0f MiB (peak %.0f, anonymous %.0f), peers %.0f MiB",
                median.apply(Result::rss) / 1024,
                median.apply(Result::peak) / 1024,
                median.apply(Result::anonymous) / 1024,
                median.apply(Result::peersRss) / 1024);
        Figures.record("BMC commands in " + ROUNDS + " intervals", "%.0f", median.apply(Result::commands));
        Figures.record(
                "Median scrape",
                "agent %.1f ms, and %.1f ms with a hung BMC; ipmi-exporter %.1f ms",
                median.apply(Result::agentMillis),
                median.apply(Result::hungMillis),
                median.apply(Result::peerMillis));
        Figures.record("Written to the node's disk", "%.0f MB a day", median.apply(Result::diskMegabytes));
    }

    private Daemon startAgent(String node, String... jvmOptions) {
        kube.addNode(node, Map.of());
        kube.apply(Kube.resource("NodePower", node, "{monitor: all, settings: {}}"));
        return kube.startAgent(node, java, jvmOptions);
    }

    private Result run(String node) throws IOException, InterruptedException {
        String peers = node + "-peers";
        try (var ours = new NodeHardware(kube.hostRoot(node));
                var theirs = new NodeHardware(kube.hostRoot(peers));
                var disk = new LoopDisk(kube.stateFolder(node));
                Daemon agent = startAgent(node);
                Daemon ipmi = ipmiExporter(peers);
                Daemon rapl = nodeExporter(peers)) {
            kube.awaitReports(node, 1);
            eventually(() -> assertThat(ipmi.metrics().sum("ipmi_dcmi_power_consumption_watts"))
                    .isEqualTo(NodeHardware.WATTS));
            eventually(() -> assertThat(rapl.metrics().sum("node_rapl_package_joules_total"))
                    .isPositive());
            List<Daemon> all = List.of(agent, ipmi, rapl);
            scrape(all, WARM_UP_ROUNDS);

            disk.startCounting();
            double agentCpu = Figures.cpuSeconds(agent);
            double peersCpu = Figures.cpuSeconds(ipmi) + Figures.cpuSeconds(rapl);
            int commands = commands(ours);
            ThreadTimes threads = ThreadTimes.of(agent);
            List<List<Double>> millis = scrape(all, ROUNDS);
            agentCpu = (Figures.cpuSeconds(agent) - agentCpu) * 12 / ROUNDS;
            peersCpu = (Figures.cpuSeconds(ipmi) + Figures.cpuSeconds(rapl) - peersCpu) * 12 / ROUNDS;
            commands = commands(ours) - commands;
            Figures.record(
                    node + ": steady CPU by thread",
                    "%s",
                    ThreadTimes.of(agent).since(threads).shares());
            assertThat(theirs.bmc.powerReadings()).isGreaterThan(ROUNDS);

            ours.bmc.setPower(() -> SimulatedBmc.Answer.SILENCE);
            double hungMillis = Figures.median(scrape(List.of(agent), 5).get(0));
            return new Result(
                    agentCpu,
                    peersCpu,
                    agent.status("VmHWM"),
                    agent.status("VmRSS"),
                    agent.status("RssAnon"),
                    ipmi.status("VmRSS") + rapl.status("VmRSS"),
                    commands,
                    Figures.median(millis.get(0)),
                    Figures.median(millis.get(1)),
                    hungMillis,
                    disk.megabytesPerDay());
        }
    }

    private static int commands(NodeHardware hardware) {
        return hardware.bmc.requests().values().stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    private void measureStarts(int cpus) throws IOException {
        String node = "cpus-" + cpus;
        List<Double> seconds = new ArrayList<>();
        List<Double> cpuSeconds = new ArrayList<>();
        try (var hardware = new NodeHardware(kube.hostRoot(node));
                Daemon agent = startAgent(node, "-XX:ActiveProcessorCount=" + cpus)) {
            kube.awaitReports(node, 1);
            for (int start = 0; start < 5; start++) {
                agent.kill();
                long sequence = kube.report(node).sequence();
                agent.start();
                seconds.add(Figures.timeUntil(() -> kube.report(node).sequence() > sequence));
                cpuSeconds.add(Figures.cpuSeconds(agent));
                assertThat(kube.report(node).watts()).isEqualTo(NodeHardware.WATTS);
            }
            Figures.record(
                    "The start's CPU by thread, on " + cpus + " CPUs",
                    "%s",
                    ThreadTimes.of(agent).shares());
        }
        Figures.record(
                "Process start to first report, on " + cpus + " CPUs",
                "%.1f s, and %.2f CPU-seconds",
                Figures.median(seconds),
                Figures.median(cpuSeconds));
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

    private Daemon ipmiExporter(String node) throws IOException {
        // Without these arguments FreeIPMI would probe this machine's own hardware.
        Path config = Files.writeString(
                kube.folder.resolve(node + "-ipmi.yml"),
                "modules: {default: {collectors: [dcmi], custom_args: {dcmi: [-D, OPENIPMI, --disable-auto-probe, --driver-device=/dev/ipmi0]}}}");
        Shell shell = Shell.plain()
                .with("LD_PRELOAD", Project.STAND_IN)
                .with("IPMI_STAND_IN", kube.hostRoot(node).resolve("dev/ipmi/0"));
        return new Daemon(
                kube.folder.resolve(node + "-ipmi-exporter.log"),
                port -> shell.builder(
                        "prometheus-ipmi-exporter",
                        "--config.file=" + config,
                        "--web.listen-address=127.0.0.1:" + port));
    }

    private Daemon nodeExporter(String node) {
        return new Daemon(
                kube.folder.resolve(node + "-node-exporter.log"),
                port -> Shell.plain()
                        .builder(
                                "prometheus-node-exporter",
                                "--collector.disable-defaults",
                                "--collector.rapl",
                                "--path.sysfs=" + kube.hostRoot(node).resolve("sys"),
                                "--web.listen-address=127.0.0.1:" + port));
    }
}
