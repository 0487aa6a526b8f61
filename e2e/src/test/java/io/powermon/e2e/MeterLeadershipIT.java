package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.e2e.hardware.redfish.HttpsListener;
import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.MeterProcess;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.TcpRelay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One meter polls and its readings arrive, through a pause, a wrong clock and frozen connections. */
@Tag("api")
@Order(4)
class MeterLeadershipIT {
    @AutoClose
    static ControlPlane kube;

    @AutoClose
    final HttpsListener listener = new HttpsListener();

    private final AtomicInteger watts = new AtomicInteger(4_200);
    private final SimulatedRedfish pdu = SimulatedRedfish.pdu(watts::get);

    @BeforeAll
    static void install() {
        kube = ControlPlane.withChart("meter.enabled=true");
    }

    @BeforeEach
    void listPdu() throws IOException {
        pdu.listen(listener, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        MeterProcess.writeSecret(kube, "pdu", pdu.secret());
        listPduAs("a");
    }

    @AfterEach
    void forgetPduAndLease() {
        kube.kubectl("-n " + Project.NAMESPACE + " delete --ignore-not-found powermeter/pdus lease/powermon-meter");
    }

    private void listPduAs(String name) {
        kube.apply(Kube.resource(
                "PowerMeter",
                "pdus",
                "{credentials: pdu, authentication: Basic, pollSeconds: 10, pdus: [{name: %s, address: '%s'}]}"
                        .formatted(name, pdu.address())));
    }

    private static PduReading reading() {
        return kube.client
                .resources(PowerMeter.class)
                .withName("pdus")
                .require()
                .getStatus()
                .pdus()
                .get(0);
    }

    private void awaitNewReading(String name) {
        int drawn = watts.addAndGet(1_000);
        eventually(() -> assertThat(reading()).extracting("name", "watts").containsExactly(name, drawn));
    }

    @Test
    void aPausedLeaderPollsNoMoreOnceAnotherHasLed() throws IOException {
        try (Daemon paused = MeterProcess.start(kube, "paused")) {
            awaitNewReading("a");
            // A poll has just ended, so none is under way.
            kube.shell.line("kill -STOP " + paused.pid());
            try (Daemon standIn = MeterProcess.start(kube, "stand-in")) {
                eventually(() -> assertThat(standIn.log()).contains("now the leader"));
                awaitNewReading("a");
                kube.shell.line("kill -STOP " + standIn.pid());
                // The Lease stays the stand-in's, and nobody else asks the PDU.
                kube.kubectl("-n " + Project.NAMESPACE + " patch lease powermon-meter --type merge -p "
                        + kube.json("{spec: {leaseDurationSeconds: 3600}}"));
                int requests = pdu.requests().size();

                kube.shell.line("kill -CONT " + paused.pid());
                eventually(() -> assertThat(paused.log()).contains("logging out"));
                paused.terminate();
                assertThat(pdu.requests()).hasSize(requests);
            }
        }
    }

    @Test
    void aLeaseDatedInTheFutureIsFreed() throws IOException {
        kube.apply("""
                apiVersion: coordination.k8s.io/v1
                kind: Lease
                metadata: {name: powermon-meter, namespace: %s}
                spec: {holderIdentity: gone, leaseDurationSeconds: 15, leaseTransitions: 0,
                  acquireTime: '2999-01-01T00:00:00.000000Z', renewTime: '2999-01-01T00:00:00.000000Z'}
                """.formatted(Project.NAMESPACE));
        try (Daemon meter = MeterProcess.start(kube, "next")) {
            awaitNewReading("a");
            assertThat(meter.log()).contains("renewed in the future");
        }
    }

    @Test
    void frozenConnectionsAreNoticedAndReplaced() throws IOException {
        try (var relay = new TcpRelay(kube.client.getMasterUrl().getPort());
                Daemon meter =
                        MeterProcess.start(kube, "relayed", "-Dkubernetes.master=https://127.0.0.1:" + relay.port())) {
            awaitNewReading("a");
            // A watch that is just being renewed escapes the freeze, so this can take a second round.
            eventually(() -> {
                relay.freeze();
                String name = "at-" + watts;
                listPduAs(name);
                awaitNewReading(name);
                assertThat(meter.log()).contains("powermeters is frozen");
            });
        }
    }
}
