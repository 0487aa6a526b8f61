package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.powermon.api.MeterReading;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.e2e.hardware.redfish.HttpsListener;
import io.powermon.e2e.hardware.redfish.SimulatedLogins;
import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.MeterProcess;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged meter under its shipped RBAC, beside the operator, on a simulated BMC and PDU. */
@Tag("api")
@Order(4)
class MeterIT extends Story {
    private static final String SYSTEM_UUID = "4c4c4544-0042-3510-8052-b4c04f4d5931";
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final HttpsListener listener = new HttpsListener();
    private final SimulatedRedfish bmc = SimulatedRedfish.server(SYSTEM_UUID, () -> 300);
    private final SimulatedRedfish pdu = SimulatedRedfish.pdu(() -> 4_200);
    private final List<Daemon> meters = new ArrayList<>();
    private ControlPlane kube;

    @BeforeAll
    void start() throws IOException {
        kube = ControlPlane.withChart("meter.enabled=true");
        kube.startOperator("operator");
        bmc.listen(listener, LOOPBACK);
        pdu.listen(listener, LOOPBACK);
        MeterProcess.addNode(kube, "n1", SYSTEM_UUID, bmc.address(), Map.of());
        // A reading then lasts 70 s, in which a killed meter must start and get its Lease, on a busy machine too.
        kube.applyMonitor("all", "{reportIntervalSeconds: 20}");
        kube.apply(Kube.resource(
                "PowerMeter",
                "servers",
                "{credentials: bmc, pollSeconds: 2, authentication: Session, servers: {addressAnnotation: bmc}}"));
        kube.apply(Kube.resource(
                "PowerMeter",
                "pdus",
                "{credentials: bmc, pollSeconds: 2, pdus: [{name: a, address: '" + pdu.address() + "'}]}"));
        meters.add(MeterProcess.start(kube, "meter-0"));
    }

    @AfterAll
    void stop() throws IOException {
        meters.forEach(Daemon::kill);
        listener.close();
        kube.close();
    }

    private MeterReading reading() {
        return kube.report("n1").meter();
    }

    private PowerMeterStatus status(String meter) {
        return kube.client.resources(PowerMeter.class).withName(meter).require().getStatus();
    }

    private void awaitReadings(int count) {
        long before = reading().sequence();
        eventually(() -> assertThat(reading().sequence()).isGreaterThanOrEqualTo(before + count));
    }

    @Order(1)
    @Test
    void aSecretThatArrivesLateIsPickedUp() throws IOException {
        eventually(() -> assertThat(kube.kubectl("get powermeter servers -o wide"))
                .contains("False", "0/1", "create the Secret"));
        MeterProcess.writeSecret(kube, "bmc", bmc.secret());

        eventually(() -> assertThat(kube.monitor("all").watts()).isEqualTo(300));
        eventually(() -> assertThat(status("pdus").pdus().get(0).watts()).isEqualTo(4_200));
        assertThat(reading().cause()).isNull();
        Metrics metrics = meters.get(0).metrics();
        assertThat(metrics.sum("powermon_meter_devices", "state=\"working\"")).isEqualTo(2);
        assertThat(metrics.sum("powermon_meter_pdu_power_watts", "pdu=\"a\"")).isEqualTo(4_200);
    }

    @Order(2)
    @Test
    void aKillLosesNoEnergyAndLeavesNoSession() {
        MeterReading before = reading();
        meters.get(0).kill();
        meters.get(0).start();
        eventually(() -> assertThat(bmc.logins().opened()).isEqualTo(2));
        awaitReadings(1);

        MeterReading after = reading();
        double seconds = Duration.between(Instant.parse(before.time()), Instant.parse(after.time()))
                        .toMillis()
                / 1000.0;
        assertThat(after.epoch()).isEqualTo(before.epoch());
        assertThat((double) (after.joules() - before.joules())).isCloseTo(300 * seconds, withinPercentage(1));
        assertThat(bmc.openSessions()).isOne();
    }

    @Order(3)
    @Test
    void aSecondMeterWaitsUntilTheFirstHasLoggedOut() throws IOException {
        meters.add(MeterProcess.start(kube, "meter-1"));
        eventually(() -> assertThat(meters.get(1).get("/readyz")).startsWith("ok"));
        awaitReadings(1);
        assertThat(meters.get(1).metrics().sum("powermon_meter_leader")).isZero();
        String epoch = reading().epoch();

        assertThat(meters.get(0).terminate()).isZero();
        assertThat(kube.client
                        .leases()
                        .inNamespace(Project.NAMESPACE)
                        .withName("powermon-meter")
                        .require()
                        .getSpec())
                .matches(
                        lease -> lease.getLeaseDurationSeconds() == 1
                                || lease.getHolderIdentity().equals("meter-1"),
                        "freed");
        eventually(() -> assertThat(bmc.logins().opened()).isEqualTo(3));
        awaitReadings(1);
        assertThat(reading().epoch()).isEqualTo(epoch);
        assertThat(bmc.openSessions()).isOne();
        assertThat(bmc.mostInFlight()).isOne();
    }

    @Order(4)
    @Test
    void withoutTheApiServerItLogsOutAndLaterGoesOn() {
        kube.control("stop-api");
        eventually(() -> assertThat(bmc.openSessions()).isZero());
        bmc.setOn(false);
        kube.control("start-api");
        eventually(() -> assertThat(reading().state()).isEqualTo(MeterReading.State.Off));
    }

    @Order(5)
    @Test
    void aRefusedPasswordIsTriedOnceAndShownNowhere() throws IOException {
        pdu.setPassword("changed");
        eventually(() -> assertThat(status("pdus").pdus().get(0).retryTime()).isNotNull());
        meters.get(1).terminate();
        meters.add(MeterProcess.start(kube, "meter-2"));
        eventually(() -> assertThat(status("pdus").pdus().get(0).reason()).contains("an earlier login"));
        assertThat(pdu.failedLogins()).isOne();

        assertThat(kube.kubectl("get powermeters,nodepowers -o yaml")
                        + meters.get(1).log())
                .contains("WARN PDU pdus/a: LoginRefused")
                .doesNotContain(SimulatedLogins.PASSWORD.substring(0, 9));
    }

    @Order(6)
    @Test
    void aDeletedPowerMeterLeavesNoReadingAndNoSession() {
        kube.kubectl("delete powermeter servers");
        eventually(() -> assertThat(reading()).isNull());
        eventually(() -> assertThat(bmc.openSessions()).isZero());
    }
}
