package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.NodesBuilder;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.api.Scope;
import io.powermon.e2e.hardware.SimulatedRapl;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeMeter;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the API server, the operator and an agent make of the meter's writes. Node n1 has an agent, and n2 has none. */
@Tag("api")
@Order(4)
class MeterReadingsIT extends Story {
    private static final String[] APPLY =
            "kubectl apply --server-side --force-conflicts --validate=false --subresource=status -f -".split(" ");

    private ControlPlane kube;
    private FakeMeter meter;
    private SimulatedRapl rapl;
    private Daemon operator;
    private Daemon agent;

    @BeforeAll
    void start() throws IOException {
        kube = ControlPlane.withChart("meter.enabled=true");
        operator = kube.startOperator("operator");
        kube.addNode("n1", Map.of("rack", "a"));
        kube.addNode("n2", Map.of("rack", "b"));
        rapl = new SimulatedRapl(kube.hostRoot("n1"), 100);
        Files.writeString(
                Files.createDirectories(kube.hostRoot("n1").resolve("proc/sys/kernel/random"))
                        .resolve("boot_id"),
                "boot-1\n");
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 1}");
        kube.applyBudget("racks", "{perLabel: rack, limitWatts: 1000, holdSeconds: 0}");
        agent = kube.startAgent("n1");
        meter = new FakeMeter(kube);
    }

    @AfterAll
    void stop() throws IOException {
        try {
            meter.close();
            rapl.close();
        } finally {
            kube.close();
        }
    }

    private PowerBudgetStatus.Group rack(String name) {
        return kube.budget("racks").groups().stream()
                .filter(group -> group.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Order(1)
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {credentials: a}                                                                  | either servers or pdus
            {credentials: ../a, servers: {addressTemplate: b}}                                | spec.credentials
            {credentials: a, servers: {}}                                                     | either addressTemplate or addressAnnotation
            {credentials: a, protocol: SNMP, servers: {addressTemplate: b}}                   | need protocol Redfish
            {credentials: a, snmp: {}, pdus: [{name: a, address: b}]}                         | snmp needs protocol SNMP
            {credentials: a, protocol: SNMP, snmp: {profile: Panduit, oid: 1.3.6}}            | either profile or oid
            {credentials: a, pdus: [{name: a, address: b}, {name: a, address: c}]}            | Duplicate value
            {credentials: a, readingPath: 'https://b/', servers: {addressTemplate: b}}        | spec.readingPath
            {credentials: a, pollSeconds: 1, servers: {addressTemplate: b}}                   | must be from 2 to 300
            """)
    void anInvalidPowerMeterIsRefused(String spec, String message) {
        assertThat(kube.shell.refusal(
                        "---\n" + Kube.resource("PowerMeter", "bad", spec), "kubectl", "apply", "-f", "-"))
                .contains(message);
    }

    @Order(2)
    @Test
    void theAgentTakesTheReadingAsItsSourceAndTheOperatorUsesItWhereThereIsNoAgent() {
        eventually(() -> assertThat(kube.report("n1").scope()).isEqualTo(Scope.CpuAndMemory));
        meter.read("n1", 400);
        meter.read("n2", 250);

        eventually(() -> assertThat(kube.monitor("all"))
                .extracting("watts", "scope", "nodes.wholeNode")
                .containsExactly(650L, Scope.Node, 2));
        assertThat(kube.report("n1")).extracting("source", "scope").containsExactly("redfish", Scope.Node);
        eventually(() -> assertThat(kube.kubectl("get npow n2 -o wide"))
                .containsPattern("Pending .* Working +250 +no agent reports"));
        eventually(() -> assertThat(kube.budget("racks").state()).isEqualTo(PowerBudgetStatus.State.Within));
    }

    @Order(3)
    @Test
    void neitherMeterNorAgentCanWriteTheOthersPart() {
        String status = "---\n{apiVersion: powermon.io/v1alpha1, kind: NodePower, metadata: {name: n1}, status: %s}";
        Shell asMeter = kube.as("powermon-meter", "");

        assertThat(asMeter.refusal(status.formatted("{watts: 5}"), APPLY))
                .contains("the meter may change only status.meter");
        assertThat(asMeter.refusal(status.formatted("{gpuWatts: 5}"), APPLY))
                .contains("the meter may change only status.meter");
        assertThat(kube.asAgentOf("n1").refusal(status.formatted("{meter: {watts: 5}}"), APPLY))
                .contains("an agent may not change status.meter");
        assertThat(asMeter.refusal("", "kubectl", "get", "secrets", "--all-namespaces"))
                .contains("forbidden");
    }

    @Order(4)
    @Test
    void aKilledAgentLosesAndDoublesNothing() {
        NodePowerStatus before = settled();
        agent.kill();
        eventually(() -> assertThat(kube.report("n1").reason()).startsWith("no agent reports"));
        assertThat(kube.monitor("all").watts()).isEqualTo(650);
        agent.start();
        eventually(() -> assertThat(kube.report("n1").source()).isEqualTo("redfish"));
        NodePowerStatus after = settled();

        assertThat(after.energyJoules() - before.energyJoules())
                .isGreaterThan(13 * 400)
                .isCloseTo(after.meter().joules() - before.meter().joules(), within(1L));
        assertThat(after.energy().gapSeconds()).isEqualTo(before.energy().gapSeconds());
    }

    /** A report that has all the energy of the meter's last write. */
    private NodePowerStatus settled() {
        meter.setPaused(true);
        NodePowerStatus report = kube.awaitReports("n1", 4);
        meter.setPaused(false);
        return report;
    }

    @Order(5)
    @Test
    void aNodeThatIsOffIsShownSoAndAPduJudgesItsRack() throws IOException {
        meter.readOff("n2");
        eventually(() -> assertThat(kube.report("n2").state()).isEqualTo(NodePowerStatus.State.Off));
        eventually(() -> assertThat(kube.monitor("all").nodes())
                .isEqualTo(NodesBuilder.builder()
                        .summary("1/2")
                        .total(2)
                        .wholeNode(1)
                        .off(1)
                        .build()));
        eventually(() -> assertThat(kube.kubectl("get pbud racks -o wide")).contains("first n2, which is off"));

        kube.apply(Kube.resource(
                "PowerMeter",
                "pdus",
                "{credentials: pdu, pdus: [{name: a, address: unused.invalid, budgets: [{name: racks, group: a}]}]}"));
        assertThat(kube.kubectl("get pmet pdus -o wide")).contains("Unknown", "check the chart's meter.enabled");
        eventually(() -> assertThat(operator.metrics().sum("powermon_budget_silent_pdus"))
                .isEqualTo(1));
        meter.readPdu("pdus", "a", 1100);

        eventually(() -> assertThat(rack("a"))
                .extracting("state", "watts", "pdus.differenceWatts")
                .containsExactly(PowerBudgetStatus.State.Over, 1100L, 700L));
        assertThat(operator.metrics().sum("powermon_budget_pdu_difference_watts"))
                .isEqualTo(700);
    }

    @Order(6)
    @Test
    void everyFigureEndsWithTheMeter() {
        meter.setPaused(true);

        eventually(() -> {
            assertThat(kube.report("n1"))
                    .extracting("scope", "meter.state", "meter.watts")
                    .containsExactly(Scope.CpuAndMemory, MeterReading.State.Stale, null);
            assertThat(kube.report("n2").state()).isEqualTo(NodePowerStatus.State.Pending);
            assertThat(rack("a")).extracting("uncertainNodes", "pdus.measured").containsExactly(1, "0/1");
            assertThat(pdus()).extracting("name", "state", "watts", "units").containsExactly(tuple("a", null, null, 2));
        });
        assertThat(kube.kubectl("get pmet pdus -o wide"))
                .contains("False", "has stopped writing; check its pod")
                .doesNotContain("1/1");

        // The operator's write must not keep a PDU in the status that the meter no longer lists.
        meter.readPdu("pdus", "b", 900);
        meter.setPaused(false);
        eventually(() -> assertThat(pdus()).extracting("name", "watts").containsExactly(tuple("b", 900)));
        assertThat(kube.kubectl("get pmet pdus -o wide")).contains("True", "1/1", "1 of 1 devices answer");
        meter.readPdu("pdus", "a", 1100);
        eventually(() -> assertThat(kube.report("n1").scope()).isEqualTo(Scope.Node));
    }

    private List<PduReading> pdus() {
        return kube.client
                .resources(PowerMeter.class)
                .withName("pdus")
                .require()
                .getStatus()
                .pdus();
    }

    @Order(7)
    @Test
    void withoutThePowerMeterCrdMonitoringGoesOnAndSaysSo() {
        // Between two watches the operator is told of no deletion, and without the CRD no later watch can tell it.
        kube.withoutOperatorsPermission("clusterrole", "powermeters", () -> {
            eventually(() -> assertThat(new Metrics(kube.client.raw("/metrics"))
                            .sum("apiserver_longrunning_requests", "resource=\"powermeters\""))
                    .isZero());
            kube.kubectl("delete crd powermeters.powermon.io");
        });

        eventually(() ->
                assertThat(kube.condition("all", "CrdsInstalled")).contains("powermeters.powermon.io is missing"));
        eventually(() -> assertThat(rack("a")).extracting("watts", "pdus").containsExactly(400L, null));
    }

    @Order(8)
    @Test
    void turningTheMeterOffRemovesItsReadings() {
        meter.setPaused(true);
        operator.close();
        kube.shell.line(
                "helm upgrade powermon charts/powermon --force-conflicts --reuse-values --set meter.enabled=false -n "
                        + Project.NAMESPACE);
        kube.startOperator("operator");

        eventually(() -> {
            assertThat(kube.report("n1")).extracting("scope", "meter").containsExactly(Scope.CpuAndMemory, null);
            assertThat(kube.report("n1").sources())
                    .noneMatch(source -> source.name().equals("redfish"));
            assertThat(kube.report("n2"))
                    .extracting("state", "meter")
                    .containsExactly(NodePowerStatus.State.Pending, null);
        });
    }
}
