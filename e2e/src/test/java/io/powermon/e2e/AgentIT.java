package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.e2e.hardware.DriverStandIn;
import io.powermon.e2e.hardware.SimulatedBmc.Answer;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.EnergyAudit;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Scrapers;
import io.powermon.e2e.rig.TcpRelay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shipped agent as a process, against a real API server and with no operator. Each test has a node of its own. */
@Tag("api")
@Order(2)
class AgentIT {
    private static final AtomicInteger NODES = new AtomicInteger();

    @AutoClose
    static ControlPlane kube;

    private final String node = "n" + NODES.incrementAndGet();
    private NodeHardware hardware;
    private EnergyAudit audit;
    private Daemon agent;

    @BeforeAll
    static void install() {
        kube = ControlPlane.withChart();
    }

    @BeforeEach
    void start() throws IOException {
        kube.addNode(node, Map.of());
        kube.apply(Kube.resource(
                "NodePower", node, "{monitor: all, settings: {sampleIntervalSeconds: 1, reportIntervalSeconds: 1}}"));
        hardware = new NodeHardware(kube.hostRoot(node));
        audit = new EnergyAudit(kube, node, NodeHardware.WATTS);
        agent = kube.startAgent(node);
        eventually(() -> assertThat(kube.report(node).watts()).isEqualTo(NodeHardware.WATTS));
    }

    @AfterEach
    void stop() throws IOException {
        agent.kill();
        audit.close();
        hardware.close();
    }

    private void setSettings(String yaml) {
        kube.patch(NodePower.class, node, "{spec: {settings: " + yaml + "}}");
    }

    private Path checkpoint() {
        return kube.stateFolder(node).resolve("state.log");
    }

    @Test
    void aLeakStopsAtTheLimitWithNoOperator() throws IOException {
        hardware.driver.leak(DriverStandIn.Leak.DEVICE_HANDLES);

        NodePowerStatus first = await().atMost(Duration.ofMinutes(10))
                .until(() -> kube.report(node), report -> report.reason().contains("leaked 3 handles"));
        assertThat(hardware.driver.mostUsers()).isEqualTo(3);
        assertThat(first.handles().device()).isEqualTo(3);
        eventually(() -> assertThat(kube.report(node).reason()).contains("CPU and memory only", "leaked 3 handles"));
        assertThat(agent.log()).contains("dcmi is Busy").doesNotContain("dcmi is Failing");
        audit.assertContinues();
    }

    @Test
    void aBmcWithoutDcmiCostsOneLogLineAndOneProbe() throws IOException {
        agent.kill();
        hardware.bmc.setPower(() -> Answer.hex("c1"));
        int before = hardware.bmc.powerReadings();
        agent.start();

        assertThat(kube.awaitReports(node, 6).source()).isEqualTo("rapl");
        assertThat(agent.log().lines())
                .filteredOn(line -> line.contains("dcmi is Unsupported"))
                .hasSize(1);
        assertThat(hardware.bmc.powerReadings() - before).isEqualTo(1);
    }

    @Test
    void aThousandIdleConnectionsAndAStormOfEditsAndScrapesLeaveItFlat() throws Exception {
        kube.awaitReports(node, 2);
        long threads = agent.status("Threads");
        long handles = agent.handles();
        List<Socket> idle = new ArrayList<>();
        try {
            for (int i = 0; i < 1000; i++) {
                idle.add(new Socket(InetAddress.getLoopbackAddress(), agent.port));
                idle.get(i).getOutputStream().write((i % 2 == 0 ? "" : "GET /met").getBytes(US_ASCII));
            }
            assertThat(agent.get("/livez")).isEqualTo("ok\n");
            assertThat(agent.handles()).isLessThan(handles + 32);
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }

        var random = new Random(1);
        hardware.bmc.setPower(() -> random.nextInt(4) == 0 ? Answer.hex("ff") : Answer.watts(NodeHardware.WATTS));
        try (var scrapers = new Scrapers(agent)) {
            for (int edit = 0; edit < Project.length(1000, 100); edit++) {
                setSettings("{sources: {ipmi: {mode: %s}, rapl: {mode: %s}}}"
                        .formatted(
                                List.of("Dcmi", "Sensors", "Disabled", "Auto").get(edit % 4),
                                edit % 2 == 0 ? "Disabled" : "Auto"));
            }
            kube.awaitReports(node, 2);
            assertThat(scrapers.wattsSeen()).containsOnly((double) NodeHardware.WATTS);
        }
        assertThat(agent.status("Threads")).isLessThan(threads + 16);
        assertThat(agent.status("VmRSS")).isLessThan(128 * 1024);
        assertThat(hardware.driver.mostUsers()).isEqualTo(1);
        assertThat(agent.log()).doesNotContain("handle drift");
        audit.assertContinues();
    }

    @Test
    void stopsAndKillsAtAnyMomentCauseNoCrashNoFalseReadingAndNoDoubling() throws Exception {
        var random = new Random(2);
        try (var scrapers = new Scrapers(agent)) {
            for (int restart = 0; restart < Project.length(300, 6); restart++) {
                setSettings("{drift: {maxHandleGrowth: " + (64 + restart) + "}}");
                if (restart % 2 == 0) {
                    agent.kill();
                } else {
                    // A JVM that is stopped as it boots may fail with an error of its own. The kills cover that time.
                    eventually(() -> agent.get("/livez"));
                    assertThat(agent.terminate()).isZero();
                }
                agent.start();
                Thread.sleep(random.nextInt(4000)); // picks the moment; nothing is waited for
                assertThat(agent.isAlive()).isTrue();
            }
            kube.awaitReports(node, 2);
            assertThat(scrapers.wattsSeen()).containsOnly((double) NodeHardware.WATTS);
            assertThat(scrapers.sawEnergyFall()).isFalse();
        }
        assertThat(agent.log()).doesNotContain("SEVERE", "Exception", "cannot use");
        audit.assertContinues();
        NodePowerStatus.Energy energy = kube.report(node).energy();
        assertThat(energy.nodeGapSeconds()).isPositive();
        assertThat((double) energy.cpuAndMemoryJoules()).isLessThanOrEqualTo(hardware.rapl.joules());
    }

    @Test
    void theStatusCarriesTheTotalsOverADamagedCheckpointAndAFullDisk() throws IOException {
        agent.kill();
        Files.writeString(checkpoint(), "damaged");
        long gap = kube.report(node).energy().gapSeconds();
        agent.start();
        assertThat(kube.awaitReports(node, 1).energy().gapSeconds()).isGreaterThanOrEqualTo(gap);
        audit.assertContinues();

        agent.kill();
        Files.delete(checkpoint()); // a log that is there needs no free space
        Path draft = Path.of(checkpoint() + ".new");
        Files.deleteIfExists(draft);
        Files.createSymbolicLink(draft, Path.of("/dev/full"));
        agent.start();
        assertThat(kube.awaitReports(node, 3).agent().checkpointProblem()).contains("No space left on device");

        agent.kill();
        agent.start();
        kube.awaitReports(node, 1);
        audit.assertContinues();
    }

    @Test
    void reportsGoOnFromAHigherSequenceThatWasRestoredMeanwhile() {
        kube.kubectl(
                "patch nodepower " + node + " --subresource status --type merge -p {\"status\":{\"sequence\":90000}}");

        assertThat(kube.awaitReports(node, 1).sequence()).isGreaterThan(90_000);
    }

    @Test
    void aSpecFromANewerOperatorBlocksNothing() {
        kube.changeNodePowerSchema("""
                {op: add, path: ROOT/spec/properties/settings/properties/sources/properties/ipmi/properties/mode/enum/-, value: Redfish},
                {op: add, path: ROOT/spec/properties/later, value: {type: integer}},
                {op: replace, path: ROOT/spec/properties/express, value: {type: string}}""");
        eventually(() -> setSettings("{calibrationPermille: 2000, sources: {ipmi: {mode: Redfish}}}"));
        eventually(() -> assertThat(kube.report(node).watts()).isEqualTo(2 * NodeHardware.WATTS));

        kube.patch(NodePower.class, node, "{spec: {later: 1, express: sometimes}}");
        assertThat(kube.awaitReports(node, 3))
                .as("the last spec that could be read")
                .extracting("watts", "rawWatts")
                .containsExactly(2 * NodeHardware.WATTS, NodeHardware.WATTS);
    }

    @Test
    void aSecondAgentWaitsForTheLock() throws IOException {
        try (Daemon second = kube.startAgent(node)) {
            eventually(() -> assertThat(second.log()).contains("another agent holds"));
            assertThat(second.get("/livez")).isEqualTo("ok\n");
            assertThat(second.metrics().sum("powermon_node_power_watts")).isNull();

            agent.kill();
            eventually(() -> second.get("/readyz"));
            audit.assertContinues();
        }
    }

    @Test
    void aWatchThatFreezesWhileThereIsNothingToReportIsReplaced() throws IOException {
        agent.kill();
        try (var relay = new TcpRelay(kube.client.getMasterUrl().getPort());
                Daemon relayed = startAgentAt("127.0.0.1:" + relay.port(), kube.credentialsOf(node))) {
            eventually(() -> relayed.get("/readyz"));
            kube.patch(NodePower.class, node, "{spec: {monitor: null}}");
            eventually(() -> assertThat(relayed.log()).contains("has not assigned this node"));

            relay.freeze();
            kube.patch(NodePower.class, node, "{spec: {monitor: all, settings: {calibrationPermille: 2000}}}");

            eventually(() -> assertThat(kube.report(node).watts()).isEqualTo(2 * NodeHardware.WATTS));
        }
    }

    @Test
    void aNewCaIsTrustedWithoutARestart() throws IOException {
        agent.kill();
        Path credentials = kube.credentialsOf(node);
        Path trusted = credentials.resolve("ca.crt");
        Files.write(trusted, Files.readAllBytes(kube.folder.resolve("sa.crt")));
        try (Daemon distrustful = startAgentAt(kube.client.getMasterUrl().getAuthority(), credentials)) {
            eventually(() -> assertThat(distrustful.log()).contains("SSLHandshakeException"));

            Files.write(trusted, Files.readAllBytes(kube.folder.resolve("ca.crt")));
            eventually(() -> assertThat(distrustful.get("/readyz")).isEqualTo("ok\n"));
        }
    }

    @Test
    void aCertificateForAnotherNameIsRefused() {
        agent.kill();
        try (Daemon misled =
                startAgentAt("localhost:" + kube.client.getMasterUrl().getPort(), kube.credentialsOf(node))) {
            eventually(() -> assertThat(misled.log()).contains("No name matching localhost"));
        }
    }

    private Daemon startAgentAt(String server, Path credentials) {
        String command =
                "%s run --node-name %s --api-server https://%s --credentials %s --host-root %s --state-dir %s --address 127.0.0.1 --port "
                        .formatted(
                                Project.AGENT, node, server, credentials, kube.hostRoot(node), kube.stateFolder(node));
        return new Daemon(
                kube.folder.resolve(node + "-own-settings.log"),
                port -> kube.shell
                        .with("LD_PRELOAD", Project.STAND_IN)
                        .with("JAVA_HOME", Project.JDK)
                        .builder((command + port).split(" ", -1)));
    }
}
