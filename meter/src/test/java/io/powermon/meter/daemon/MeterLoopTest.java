package io.powermon.meter.daemon;

import static io.powermon.e2e.hardware.redfish.Exchange.error;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.MeterReading;
import io.powermon.api.MeterReading.State;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.api.PowerMeterStatus.PduState;
import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.Rack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The loop, on a clock that the test moves, with simulated devices that answer at once. */
class MeterLoopTest {
    private static final String SERVERS = "servers: {addressAnnotation: bmc}";
    private static final String SESSIONS = "authentication: Session, " + SERVERS;
    private static final String OTHER_UUID = "11111111-2222-3333-4444-555555555555";

    @RegisterExtension
    final Rack rack = new Rack();

    private final FakeCluster cluster = new FakeCluster();
    private volatile double watts = 300;
    private SimulatedRedfish bmc;
    private Executor polls = Runnable::run;
    private Path stateFolder;
    private MeterLoop loop;

    @BeforeEach
    void start() throws IOException {
        bmc = rack.add(SimulatedRedfish.server(Rack.UUID, () -> watts));
        cluster.putNode("n1", Rack.UUID, Map.of("bmc", bmc.address()));
        meter("m", SERVERS);
        restart(Restart.NEW_POD);
    }

    private void meter(String name, String fields) {
        cluster.putMeter(name, "credentials: " + rack.folder.getFileName() + ", " + fields);
    }

    /** A new pod has only the statuses. For a new container, the tests take those away. */
    enum Restart {
        NEW_POD,
        NEW_CONTAINER
    }

    /** The old loop is dropped, as by a kill. */
    private void restart(Restart kind) throws IOException {
        if (kind == Restart.NEW_POD) {
            stateFolder = Files.createTempDirectory(rack.folder, "state");
        } else {
            cluster.removeReading("n1");
        }
        Executor onPolls = task -> polls.execute(task);
        loop = new MeterLoop(new Services(
                cluster,
                rack.devices(Rack.PATIENT),
                new Secrets(rack.folder.getParent()),
                new StateFile(stateFolder),
                new Threads(onPolls, onPolls, Runnable::run),
                rack.nanos::get,
                () -> Instant.parse("2030-01-01T00:00:00Z").plusNanos(rack.nanos.get()),
                50));
    }

    private void run(int seconds) {
        for (int second = 0; second < seconds; second++) {
            loop.pass();
            rack.pass(MeterLoop.PASS_PERIOD);
        }
    }

    private MeterReading reading() {
        return cluster.reading("n1");
    }

    private void answerBusy(boolean busy) {
        bmc.setScript(request -> busy ? error(503, "Base.1.0.ServiceTemporarilyUnavailable") : null);
    }

    @Test
    void pollsAreAddedUpAndEachIsWrittenOnce() {
        run(32);
        watts = 500;
        run(60);

        assertThat(cluster.writes).extracting(MeterReading::joules).containsExactly(0L, 9_000L, 21_000L, 36_000L);
        assertThat(cluster.writes).extracting(MeterReading::sequence).containsExactly(1L, 2L, 3L, 4L);
        assertThat(cluster.writes)
                .extracting(MeterReading::epoch)
                .containsOnly(reading().epoch());
        assertThat(reading())
                .extracting(
                        MeterReading::name,
                        MeterReading::state,
                        MeterReading::watts,
                        MeterReading::measuredMillis,
                        MeterReading::intervalSeconds)
                .containsExactly("m", State.Working, 500, 90_000L, 30);
        assertThat(cluster.ready("m")).isEqualTo("True AllAnswer: 1 of 1 devices answer");
    }

    @Test
    void slowAndRefusedWritesLoseNoEnergy() {
        cluster.setAgent("n1", 80, false, null);
        run(2);
        watts = 900;
        run(90);
        assertThat(cluster.writes).extracting(MeterReading::joules).containsExactly(0L, 72_000L);
        assertThat(reading().intervalSeconds()).isEqualTo(90);

        cluster.refusing = true;
        run(120);
        cluster.refusing = false;
        run(1);
        assertThat(reading().joules()).isEqualTo(72_000 + 120 * 900);
    }

    @Test
    void aPriorityReportersSuddenChangeDoesNotWaitForTheInterval() {
        cluster.setAgent("n1", 320, true, null);
        run(2);
        watts = 320;
        run(30);
        watts = 400;
        run(30);
        assertThat(cluster.writes).extracting(MeterReading::watts).containsExactly(300, 400);
    }

    @Test
    void twoFailedPollsAreBridgedAndThreeEndTheEpoch() {
        run(2);
        String epoch = reading().epoch();
        answerBusy(true);
        run(60);
        assertThat(cluster.writes).hasSize(1);
        answerBusy(false);
        run(30);
        assertThat(reading())
                .extracting(MeterReading::epoch, MeterReading::joules)
                .containsExactly(epoch, 27_000L);

        answerBusy(true);
        run(100);
        assertThat(reading())
                .extracting(MeterReading::state, MeterReading::cause, MeterReading::watts)
                .containsExactly(State.Failing, "Busy", null);
        assertThat(cluster.ready("m"))
                .startsWith("False Busy: 0 of 1 devices answer. Busy on 1, such as n1: it is busy");
        answerBusy(false);
        run(60);
        assertThat(reading().state()).isEqualTo(State.Working);
        assertThat(reading().epoch()).isNotEqualTo(epoch);
    }

    @Test
    void anOldReadingIsNotWrittenAsIfItWereNew() {
        cluster.refusing = true;
        run(2);
        polls = task -> {};
        run(200);
        cluster.refusing = false;
        run(5);
        assertThat(reading()).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aRestartLosesAndDoublesNoEnergy(Restart kind) throws IOException {
        run(70);
        String epoch = reading().epoch();
        rack.pass(Duration.ofSeconds(20));
        restart(kind);
        run(32);
        assertThat(reading())
                .extracting(MeterReading::epoch, MeterReading::joules, MeterReading::measuredMillis)
                .containsExactly(epoch, 120 * 300L, 120_000L);

        rack.pass(Duration.ofSeconds(100));
        restart(kind);
        run(2);
        assertThat(reading().epoch()).isNotEqualTo(epoch);
        assertThat(reading().joules()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedPasswordWaitsThroughRestartsUntilItsTimeOrANewSecret(Restart kind) throws IOException {
        bmc.setPassword("changed");
        run(2);
        for (int crash = 0; crash < 14; crash++) {
            restart(kind);
            run(60);
        }
        assertThat(bmc.failedLogins()).isOne();
        assertThat(reading())
                .extracting(MeterReading::cause, MeterReading::retryTime)
                .containsExactly("LoginRefused", "2030-01-01T00:15:00Z");
        run(100);
        assertThat(bmc.failedLogins()).isEqualTo(2);

        rack.write("password", "changed");
        run(2);
        assertThat(reading())
                .extracting(MeterReading::state, MeterReading::retryTime)
                .containsExactly(State.Working, null);
    }

    @ParameterizedTest
    @EnumSource
    void aCrashLoopLeaksNoSession(Restart kind) throws IOException {
        meter("m", SESSIONS);
        for (int crash = 0; crash < 12; crash++) {
            run(2);
            assertThat(bmc.openSessions()).isOne();
            restart(kind);
        }
        run(2);
        loop.close();
        assertThat(bmc.openSessions()).isZero();
        assertThat(bmc.logins().opened()).isEqualTo(13);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"formatVersion\": 1, \"dev",
                "null",
                "{\"formatVersion\": 1}",
                "{\"formatVersion\": 2, \"devices\": {\"node n1\": {\"time\": \"2031-01-01T00:00:00Z\", \"logins\": {\"retryTime\": \"2031-01-01T00:00:00Z\"}}}}"
            })
    void aDamagedOrNewerStateFileIsPassedOver(String content) throws IOException {
        Files.writeString(stateFolder.resolve("powermon-meter.json"), content);
        restart(Restart.NEW_CONTAINER);
        run(2);
        assertThat(reading().watts()).isEqualTo(300);
    }

    @Test
    void aSessionEndsWithItsSecretItsSettingAndItsPowerMeter() {
        meter("m", SESSIONS);
        run(2);
        rack.write("allowedNetworks", "127.0.0.2/32");
        run(2);
        assertThat(bmc.openSessions()).isZero();
        assertThat(reading().cause()).isEqualTo("AddressNotAllowed");

        bmc.secret().forEach(rack::write);
        run(2);
        assertThat(bmc.openSessions()).isOne();
        meter("m", SERVERS);
        run(2);
        assertThat(bmc.openSessions()).isZero();

        meter("m", SESSIONS);
        run(2);
        cluster.removeMeter("m");
        run(2);
        assertThat(bmc.openSessions()).isZero();
        assertThat(reading()).isNull();
    }

    @Test
    void aNodeThatMeasuresItselfIsCheckedRarelyUntilItsAgentStops() {
        meter("m", SESSIONS);
        cluster.setAgent("n1", 10, false, 310.0);
        run(3_000);
        assertThat(bmc.logins().opened()).isEqualTo(2);
        assertThat(bmc.openSessions()).isZero();
        assertThat(cluster.writes)
                .hasSize(2)
                .allMatch(written -> written.state() == State.Standby && written.watts() == null);

        bmc.setOn(false);
        cluster.setAgent("n1", 10, false, null);
        run(2);
        assertThat(reading())
                .extracting(MeterReading::state, MeterReading::intervalSeconds)
                .containsExactly(State.Off, 30);

        bmc.setOn(true);
        cluster.setAgent("n1", 10, false, 310.0);
        meter("m", "servers: {addressAnnotation: bmc, mode: Always}");
        run(2);
        assertThat(reading().watts()).isEqualTo(300);
    }

    @Test
    void aSecondOpinionDisputesOnlyWhatLastsAMinute() {
        cluster.setAgent("n1", 10, false, 800.0);
        run(40);
        assertThat(reading().state()).isEqualTo(State.Standby);
        run(35);
        assertThat(reading().state()).isEqualTo(State.Disputed);
        assertThat(cluster.status("m").problems().get(0).reason())
                .startsWith("Redfish read 300 W, and the agent's source 800 W");
    }

    @Test
    void oneBmcsPowerIsNeverCountedForTwoNodes() {
        cluster.putNode("n2", null, Map.of("bmc", bmc.address()));
        cluster.putNode("n3", OTHER_UUID, Map.of("bmc", bmc.address()));
        run(32);
        assertThat(reading().state()).isEqualTo(State.Working);
        assertThat(cluster.reading("n2").cause()).isEqualTo("Duplicate");
        assertThat(cluster.reading("n3").cause()).isEqualTo("WrongSystem");

        cluster.putNode("n1", Rack.UUID, Map.of());
        run(30);
        assertThat(reading().reason()).isEqualTo("annotate the Node with its BMC's address, as bmc");
        assertThat(cluster.reading("n2").reason()).contains("another Node's UUID");

        cluster.putNode("n1", null, Map.of("bmc", bmc.address()));
        run(60);
        assertThat(List.of(reading(), cluster.reading("n2")))
                .extracting(MeterReading::cause)
                .containsOnly("Duplicate");
    }

    @Test
    void aUnitIsNotCountedBothAloneAndInItsChain() throws IOException {
        SimulatedRedfish chain = rack.add(SimulatedRedfish.pdu(() -> 400));
        chain.putCollection("/PowerEquipment/RackPDUs", "1", "2");
        chain.put("/PowerEquipment/RackPDUs/2", "'PowerWatts': {'Reading': 300}");
        String pdus = "pdus: [{name: a, address: '" + chain.address() + "'}]";
        meter("m", pdus);
        meter("second", "readingPath: /redfish/v1/PowerEquipment/RackPDUs/2, " + pdus);
        run(65);
        assertThat(List.of("m", "second"))
                .extracting(name -> cluster.status(name).pdus().get(0).cause())
                .containsOnly("Duplicate");

        meter("m", "readingPath: /redfish/v1/PowerEquipment/RackPDUs/1, " + pdus.replace("name: a", "name: first"));
        run(65);
        assertThat(List.of("m", "second"))
                .extracting(name -> cluster.status(name).pdus().get(0).watts())
                .containsExactly(400, 300);
    }

    @Test
    void neitherANodeNorAPowerMeterCanSendThePasswordElsewhere() throws IOException {
        SimulatedRedfish stranger = rack.listen(SimulatedRedfish.server(Rack.UUID, () -> 1), "127.0.0.2", 0);
        cluster.putNode("n1", Rack.UUID, Map.of("bmc", stranger.address()));
        cluster.putNode("n2", null, Map.of("bmc", bmc.address(), "path", "/redfish/v1/../../etc"));
        meter("m", "servers: {addressAnnotation: bmc, pathAnnotation: path}");
        meter("listed", "pdus: [{name: a, address: '" + stranger.address() + "'}]");
        cluster.putMeter("outside", "credentials: ../a, pdus: [{name: a, address: '" + stranger.address() + "'}]");
        run(5);

        assertThat(reading().cause()).isEqualTo("AddressNotAllowed");
        assertThat(cluster.reading("n2").cause()).isEqualTo("InvalidSettings");
        assertThat(cluster.ready("listed")).startsWith("False AddressNotAllowed");
        assertThat(cluster.ready("outside")).contains("must be the name of a Secret");
        assertThat(stranger.connections() + bmc.connections()).isZero();
    }

    @Test
    void aNodeBelongsToTheOldestPowerMeterThatSelectsIt() {
        rack.dns.put("n1-bmc.test", List.of(bmc.socket().getAddress()));
        meter(
                "a-younger",
                "servers: {addressTemplate: '{node}-bmc.test:" + bmc.socket().getPort() + "'}");
        run(3);
        assertThat(reading().name()).isEqualTo("m");
        assertThat(cluster.ready("a-younger"))
                .startsWith("False NoDevices")
                .endsWith("an older PowerMeter has 1 of the selected nodes");

        meter("m", "servers: {addressAnnotation: bmc, selector: {matchLabels: {rack: r1}}}");
        run(3);
        assertThat(reading())
                .extracting(MeterReading::name, MeterReading::watts, MeterReading::sequence)
                .containsExactly("a-younger", 300, 2L);
    }

    @Test
    void aPdusWattsStandOnlyWhileItsPollsWork() throws IOException {
        cluster.removeMeter("m");
        SimulatedRedfish pdu = rack.add(SimulatedRedfish.pdu(() -> watts));
        meter("racks", "pollSeconds: 10, pdus: [{name: a, address: '" + pdu.address() + "'}]");
        run(2);
        watts = 4_200;
        run(20);
        assertThat(cluster.status("racks"))
                .extracting(PowerMeterStatus::sequence, PowerMeterStatus::intervalSeconds)
                .containsExactly(3L, 10);
        assertThat(cluster.status("racks").pdus().get(0))
                .extracting("watts", "joules", "measuredMillis")
                .containsExactly(4_200, 22_500L + 42_000, 20_000L);

        restart(Restart.NEW_POD);
        run(1);
        assertThat(cluster.status("racks").sequence()).isEqualTo(3);
        polls = task -> {};
        run(31);
        assertThat(cluster.status("racks").pdus().get(0))
                .extracting(PduReading::state, PduReading::cause, PduReading::watts)
                .containsExactly(PduState.Failing, "Timeout", null);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aChainThatLacksAUnitHasNoWattsThroughRestartsAndEdits(long seed) throws IOException {
        var random = new Random(seed);
        cluster.removeMeter("m");
        SimulatedRedfish chain = rack.add(SimulatedRedfish.pdu(() -> 450));
        chain.put("/PowerEquipment/RackPDUs/2", "'PowerWatts': {'Reading': 450}");
        chain.putCollection("/PowerEquipment/RackPDUs", "1", "2");
        String pdus = "pdus: [{name: a, address: '" + chain.address() + "'}]";
        meter("racks", pdus);
        run(2);

        Set<Integer> shown = new HashSet<>();
        for (int step = 0; step < 40; step++) {
            switch (random.nextInt(4)) {
                case 0 -> chain.putCollection("/PowerEquipment/RackPDUs", "1");
                case 1 -> chain.putCollection("/PowerEquipment/RackPDUs", "1", "2");
                case 2 -> restart(Restart.values()[random.nextInt(2)]);
                default -> meter("racks", (random.nextBoolean() ? "authentication: Session, " : "") + pdus);
            }
            run(1 + random.nextInt(60));
            shown.add(cluster.status("racks").pdus().get(0).watts());
        }
        assertThat(shown).containsExactlyInAnyOrder(900, null);

        chain.putCollection("/PowerEquipment/RackPDUs", "1");
        restart(Restart.NEW_POD);
        run(2);
        assertThat(cluster.ready("racks")).contains("0 of 1 devices answer", "only 1 of the 2", "another name");
        meter("racks", pdus.replace("name: a", "name: alone"));
        run(2);
        assertThat(cluster.status("racks").pdus().get(0).watts()).isEqualTo(450);
    }

    @Test
    void aLargeFleetKeepsToItsShareOfTheBudget() throws IOException {
        for (int node = 0; node < 60; node++) {
            cluster.putNode(
                    "more" + node,
                    null,
                    Map.of(
                            "bmc",
                            rack.add(SimulatedRedfish.server(null, () -> 200)).address()));
            cluster.setAgent("more" + node, 1, false, null);
        }
        meter("m", "pollSeconds: 2, " + SERVERS);
        for (int second = 0; second < 20; second++) {
            int before = cluster.writes.size();
            run(1);
            assertThat(cluster.writes.size() - before).isLessThanOrEqualTo(17);
        }
        assertThat(IntStream.range(0, 60).mapToObj(node -> cluster.reading("more" + node)))
                .allMatch(written -> written.intervalSeconds() == 6 && written.measuredMillis() >= 8_000);
    }
}
