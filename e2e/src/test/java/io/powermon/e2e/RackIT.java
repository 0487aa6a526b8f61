package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.hardware.redfish.HttpsListener;
import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.MeterProcess;
import io.powermon.e2e.rig.NodeHardware;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged operator, meter and agent on a rack with a limit of 700 W, one server, and a chain of two PDUs. */
@Tag("api")
@Order(1)
class RackIT extends Story {
    private static final String UNITS = "/PowerEquipment/RackPDUs";

    private final HttpsListener listener = new HttpsListener();
    private volatile int wattsOfEachUnit = 450;
    private final SimulatedRedfish chain = SimulatedRedfish.pdu(() -> wattsOfEachUnit);
    private ControlPlane kube;
    private NodeHardware hardware;
    private Daemon operator;
    private Daemon meter;
    private Daemon agent;

    @BeforeAll
    void start() throws IOException {
        kube = ControlPlane.withChart("meter.enabled=true");
        operator = kube.startOperator("operator");
        hardware = new NodeHardware(kube.hostRoot("n1"));
        chain.put(UNITS + "/2", () -> "'PowerWatts': {'Reading': " + wattsOfEachUnit + "}");
        chain.putCollection(UNITS, "1", "2");
        chain.listen(listener, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        MeterProcess.writeSecret(kube, "pdu", chain.secret());
        kube.addNode("n1", Map.of("rack", "a"));
        kube.applyMonitor("all", "{sampleIntervalSeconds: 1, reportIntervalSeconds: 2}");
        kube.applyBudget("racks", "{perLabel: rack, limitWatts: 700, holdSeconds: 0}");
        kube.applyBudget("row", "{limitWatts: 5000}");
        kube.apply(Kube.resource(
                "PowerMeter",
                "pdus",
                "{credentials: pdu, pollSeconds: 2, pdus: [{name: a, address: '%s', budgets: [{name: racks, group: a}]}]}"
                        .formatted(chain.address())));
        meter = MeterProcess.start(kube, "meter-0");
        agent = kube.startAgent("n1");
    }

    @AfterAll
    void stop() throws IOException {
        meter.kill();
        listener.close();
        hardware.close();
        kube.close();
    }

    private void assertOverBecause(String... words) {
        eventually(() -> assertThat(kube.kubectl("get pbud racks -o wide")).contains(words));
        assertThat(kube.budget("racks").state()).isEqualTo(State.Over);
        assertThat(kube.events("BudgetWithin")).noneMatch(message -> message.startsWith("rack="));
    }

    @Order(1)
    @Test
    void theRacksPduCountsInItsRow() {
        assertOverBecause("900 W of 700 W", "546 W more than its nodes");
        eventually(() -> assertThat(kube.budget("row").watts()).isEqualTo(900));
    }

    @Order(2)
    @Test
    void theAlertOutlastsTheMeter() {
        meter.terminate();

        assertOverBecause("at least 354 W", "has stopped writing", "earlier 900 W");
        eventually(() -> assertThat(kube.budget("row").state()).isEqualTo(State.Unknown));
    }

    @Order(3)
    @Test
    void aNewMeterMissesTheUnitThatHasLeftTheChain() throws IOException {
        chain.putCollection(UNITS, "1");
        meter = MeterProcess.start(kube, "meter-1");

        assertOverBecause("at least 354 W", "only 1 of the 2 units");
    }

    @Order(4)
    @Test
    void aPduAtZeroIsDisprovedByItsNode() throws IOException {
        meter.terminate();
        chain.putCollection(UNITS, "1", "2");
        wattsOfEachUnit = 0;
        hardware.bmc.setWatts(933);
        meter = MeterProcess.start(kube, "meter-2");

        assertOverBecause("at least 933 W", "is not believed");
    }

    @Order(5)
    @Test
    void aPulsingLoadIsJudgedByTheAgentsEnergy() {
        hardware.bmc.setPower(() -> SimulatedBmc.Answer.watts(hardware.bmc.powerReadings() % 2 == 0 ? 600 : 1400));
        kube.kubectl("delete powermeter pdus");
        kube.applyBudget("row", "{limitWatts: 980, warningPercent: 100, holdSeconds: 60}");

        eventually(() -> {
            assertThat(kube.budget("row").state()).isEqualTo(State.Over);
            assertThat(kube.budget("row").groups().get(0).meanWatts()).isCloseTo(1000L, withinPercentage(1));
        });
        agent.terminate();
    }

    @Order(6)
    @Test
    void anOperatorThatCannotListThePdusDoesNotJudgeWithoutThem() {
        kube.apply(Kube.resource(
                "PowerMeter",
                "pdus",
                "{credentials: none, pdus: [{name: a, address: '%s', budgets: [{name: row}]}]}"
                        .formatted(chain.address())));
        eventually(() -> assertThat(kube.budget("row").groups().get(0).pdus()).isNotNull());
        operator.terminate();
        kube.kubectl("delete crd powermeters.powermon.io");
        operator.start();

        eventually(
                () -> assertThat(kube.kubectl("get pbud row -o wide")).contains("Over", "yet to list the PowerMeters"));
    }
}
