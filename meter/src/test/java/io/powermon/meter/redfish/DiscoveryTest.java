package io.powermon.meter.redfish;

import static io.powermon.e2e.hardware.redfish.Exchange.response;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.Rack;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.poll.Probe;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which system, chassis and property give a server's watts. */
class DiscoveryTest {
    private static final String OTHER_UUID = "11111111-2222-3333-4444-555555555555";
    private static final String OWN = "'Links': {'ComputerSystems': [>/Systems/1]}";

    @RegisterExtension
    final Rack rack = new Rack();

    private SimulatedRedfish bmc;

    @BeforeEach
    void start() throws IOException {
        bmc = rack.server(300);
    }

    private void system(String id, String uuid, String chassis) {
        bmc.put(
                "/Systems/" + id,
                "'UUID': '" + uuid + "', 'PowerState': 'On', 'Links': {'Chassis': [" + chassis + "]}");
    }

    private void chassis(String id, String links, double watts) {
        bmc.put("/Chassis/" + id, "'Power': >/Chassis/" + id + "/Power, " + links);
        bmc.put("/Chassis/" + id + "/Power", "'PowerControl': [{'PowerConsumedWatts': " + watts + "}]");
    }

    private void everyKindOfTotal() {
        bmc.put(
                "/Chassis/1",
                "'Power': >/Chassis/1/Power, 'EnvironmentMetrics': >/Chassis/1/Env,"
                        + "'Sensors': >/Chassis/1/Sensors, 'PowerSubsystem': >/Chassis/1/Sub, " + OWN);
        bmc.put("/Chassis/1/Env", "'PowerWatts': {'Reading': 310}");
        bmc.putCollection("/Chassis/1/Sensors", "PowerLimit", "total_power");
        bmc.put("/Chassis/1/Sensors/PowerLimit", "'Reading': 2000, 'ReadingUnits': 'W'");
        bmc.put("/Chassis/1/Sensors/total_power", "'Reading': 320, 'ReadingUnits': 'W'");
        bmc.put("/Chassis/1/Sub", "'PowerSupplies': >/Supplies");
        bmc.putCollection("/Supplies", "0", "1", "2");
        bmc.put("/Supplies/2", "'Status': {'State': 'Absent'}");
        for (String supply : List.of("/Supplies/0", "/Supplies/1")) {
            bmc.put(supply, "'Metrics': >" + supply + "/Metrics");
            bmc.put(supply + "/Metrics", "'InputPowerWatts': {'Reading': 165}, 'OutputPowerWatts': {'Reading': 150}");
        }
    }

    @Test
    void itDiscoversOnceAndThenSendsOneGetAPoll() throws MeterFault {
        Probe probe = rack.probe(bmc);
        Sample sample = rack.read(probe);
        int discovery = bmc.requests().size();
        rack.read(probe);
        rack.read(probe);

        assertThat(sample.watts()).isEqualTo(300);
        assertThat(sample.source()).isEqualTo("/redfish/v1/Chassis/1/Power PowerControl");
        assertThat(sample.system().confirmed()).isTrue();
        assertThat(bmc.requests())
                .hasSize(discovery + 2)
                .allMatch(request -> request.method().equals("GET"));
        assertThat(bmc.connections()).isEqualTo(3);
        assertThat(bmc.logins().opened()).isZero();
    }

    @Test
    void theKindsOfTotalAreTriedInOrder() throws MeterFault {
        everyKindOfTotal();
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
        bmc.put(
                "/Chassis/1/Power",
                "'PowerControl': [{'PowerConsumedWatts': 0}], 'Oem': {'Public': {'TotalPower': 301}}");
        assertThat(rack.read(bmc).watts()).isEqualTo(301);
        bmc.put(
                "/Chassis/1/Power",
                "'Oem': {'ts_fujitsu': {'ChassisPowerConsumption': {'CurrentPowerConsumptionW': 302}}}");
        assertThat(rack.read(bmc).watts()).isEqualTo(302);
        bmc.remove("/Chassis/1/Power");
        assertThat(rack.read(bmc).watts()).isEqualTo(310);
        bmc.put("/Chassis/1/Env", "'PowerWatts': {'Reading': null}");
        assertThat(rack.read(bmc).watts()).isEqualTo(320);
        bmc.put("/Chassis/1/Sensors/total_power", "'Reading': 320, 'ReadingUnits': 'A'");
        assertThat(rack.read(bmc).watts()).isEqualTo(330);
        bmc.remove("/Supplies/1/Metrics");
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void suppliesThatOtherNodesShareAreNotAddedUp() throws MeterFault {
        everyKindOfTotal();
        bmc.put("/Chassis/1", "'PowerSubsystem': >/Chassis/1/Sub, 'Links': {'ContainedBy': >/Chassis/Enclosure}");
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void itKeepsToItsSourceUntilThatIsGone() throws MeterFault {
        everyKindOfTotal();
        Probe probe = rack.probe(bmc);
        rack.read(probe);
        bmc.put("/Chassis/1/Power", "'PowerControl': [{'PowerConsumedWatts': null}]");
        rack.fails(probe, Cause.NoReading);
        bmc.put("/Chassis/1/Power", "'PowerControl': [{'PowerConsumedWatts': 65535}]");
        rack.fails(probe, Cause.Implausible);
        bmc.remove("/Chassis/1/Power");
        assertThat(rack.read(probe).watts()).isEqualTo(310);
    }

    @Test
    void aPartsEntryIsNeverTheTotal() throws MeterFault {
        String cpu = "{'PhysicalContext': 'CPUSubsystem', 'PowerConsumedWatts': 90}";
        bmc.put(
                "/Chassis/1/Power",
                "'PowerControl': [" + cpu + ", {'PhysicalContext': 'Chassis', 'PowerConsumedWatts': 410}]");
        assertThat(rack.read(bmc).watts()).isEqualTo(410);
        bmc.put("/Chassis/1/Power", "'PowerControl': [{'PowerConsumedWatts': null}, {'PowerConsumedWatts': 90}]");
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void misbehaviourTheTotalIsASensorOnALaterPageAndTheGpuBoardHasItsOwn() throws MeterFault {
        bmc.putCollection("/Systems", "HGX_Baseboard_0", "1");
        system("HGX_Baseboard_0", OTHER_UUID, ">/Chassis/HGX_Chassis_0");
        system("1", Rack.UUID, ">/Chassis/HGX_Chassis_0, >/Chassis/1");
        chassis("HGX_Chassis_0", OWN, 700);
        bmc.put("/Chassis/1", "'Power': >/Chassis/1/Power, 'Sensors': >/Sensors");
        bmc.put("/Chassis/1/Power", "'PowerControl': [{'PhysicalContext': 'Intake'}]");
        bmc.put("/Sensors", "'Members': [>/Sensors/PWR_GPU], 'Members@odata.nextLink': '/redfish/v1/Sensors?$skip=1'");
        bmc.put("/Sensors?$skip=1", "'Members': [>/Sensors/PWR_SYSTEM]");
        bmc.put("/Sensors/PWR_SYSTEM", "'Reading': 1800, 'ReadingType': 'Power'");

        assertThat(rack.read(rack.probe(bmc.address(), null, null, false)).watts())
                .isEqualTo(1800);
    }

    @Test
    void misbehaviourSuppliesRepeatTheTotalOrGiveARating() throws MeterFault {
        String supplies =
                "'PowerSupplies': [{'LastPowerOutputWatts': 640, 'PowerInputWatts': 1100}, {'LastPowerOutputWatts': 640}]";
        bmc.put("/Chassis/1/Power", "'PowerControl': [{'PowerConsumedWatts': 640}], " + supplies);
        assertThat(rack.read(bmc).watts()).isEqualTo(640);
        bmc.put("/Chassis/1/Power", supplies);
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void misbehaviourTypesAreLooseAndStringsHoldCarriageReturns() throws MeterFault {
        bmc.put("/Systems/1", "'Model': 'a\rb', 'Links': {'Chassis': >/Chassis/1}");
        bmc.put("/Chassis/1", "'Power': [>/Chassis/1/Power]");
        bmc.put("/Chassis/1/Power", "'PowerControl': {'PhysicalContext': 'PowerSupply', 'PowerConsumedWatts': '175'}");
        assertThat(rack.read(bmc).watts()).isEqualTo(175);
    }

    @Test
    void misbehaviourAUuidChangesItsByteOrder() throws MeterFault {
        system("1", "44454C4C-4200-1035-8052-B4C04F4D5931", ">/Chassis/1");
        assertThat(rack.read(bmc).system().confirmed()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "00000000-0000-0000-0000-0200000000AA",
                "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF",
                "03000200-0400-0500-0006-000700080009"
            })
    void aUuidThatSaysNothingLeavesTheSystemUnconfirmed(String uuid) throws MeterFault {
        system("1", uuid, ">/Chassis/1");
        assertThat(rack.read(bmc).system().confirmed()).isFalse();
    }

    @Test
    void anotherMachineAtTheAddressIsRefusedAlsoLater() throws MeterFault {
        Probe probe = rack.probe(bmc);
        rack.read(probe);
        system("1", OTHER_UUID, ">/Chassis/1");

        rack.fails(bmc, Cause.WrongSystem);
        rack.fails(rack.probe(bmc.address(), "/redfish/v1/Chassis/1/Power", Rack.UUID, false), Cause.WrongSystem);
        rack.pass(Duration.ofMinutes(30));
        rack.fails(probe, Cause.WrongSystem);
    }

    @Test
    void ofSeveralSystemsTheUuidOrAPathChoosesAndTheirEnclosureIsNoTotal() throws MeterFault {
        bmc.putCollection("/Systems", "2", "1");
        bmc.putCollection("/Chassis", "Enclosure", "1", "2");
        system("1", Rack.UUID, ">/Chassis/Enclosure, >/Chassis/1");
        system("2", OTHER_UUID, "");
        chassis("2", "'Links': {}", 220);
        chassis("Enclosure", "'Links': {'ComputerSystems': [>/Systems/1, >/Systems/2]}", 520);

        assertThat(rack.read(bmc).watts()).isEqualTo(300);
        assertThat(rack.fails(rack.probe(bmc.address(), null, null, false), Cause.Ambiguous))
                .contains("/Systems/2", "/Systems/1");
        for (String path : List.of("/Systems/2", "/Chassis/2", "/Chassis/2/Power")) {
            Sample sample = rack.read(rack.probe(bmc.address(), "/redfish/v1" + path, null, false));
            assertThat(sample.watts()).isEqualTo(220);
            assertThat(sample.system().path()).isEqualTo("/redfish/v1/Systems/2");
        }
    }

    @Test
    void aChassisThatLinksBackIsFoundAndTwoEqualOnesNeedAPath() throws MeterFault {
        system("1", Rack.UUID, ">/Chassis/BMC");
        bmc.put("/Chassis/BMC", OWN);
        bmc.putCollection("/Chassis", "BMC", "1", "Gone", "Other");
        chassis("Other", "'Links': {}", 900);
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
        chassis("Other", OWN, 900);
        rack.fails(bmc, Cause.Ambiguous);
    }

    @Test
    void aHostThatIsOffIsOffFromTheStartAndLater() throws MeterFault {
        Probe probe = rack.probe(bmc);
        for (int round = 0; round < 2; round++) {
            bmc.setOn(false);
            assertThat(rack.read(probe)).extracting(Sample::off, Sample::watts).containsExactly(true, null);
            bmc.setOn(true);
            assertThat(rack.read(probe)).extracting(Sample::off, Sample::watts).containsExactly(false, 300.0);
        }
        bmc.setOn(false);
        chassis("1", OWN, 14);
        assertThat(rack.read(probe)).extracting(Sample::off, Sample::watts).containsExactly(true, 14.0);
    }

    @Test
    void aRedirectToATrailingSlashIsFollowed() throws MeterFault {
        bmc.setScript(request -> request.path().endsWith("/")
                ? null
                : response(308, "", "Location: https://" + bmc.address() + request.path() + "/"));
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
    }

    @Test
    void aDiscoveryThatFoundNothingIsNotRepeatedAtOnce() throws MeterFault {
        bmc.remove("/Chassis/1/Power");
        Probe probe = rack.probe(bmc);
        rack.fails(probe, Cause.NoReading);
        chassis("1", OWN, 250);
        rack.fails(probe, Cause.NoReading);
        rack.pass(Duration.ofSeconds(20));
        assertThat(rack.read(probe).watts()).isEqualTo(250);
    }

    @Test
    void aPlaceholderIsNotHiddenInAChainsSum() throws Exception {
        SimulatedRedfish pdu = rack.add(SimulatedRedfish.pdu(() -> 400));
        pdu.putCollection("/PowerEquipment/RackPDUs", "1", "2");
        pdu.put("/PowerEquipment/RackPDUs/2", "'PowerWatts': {'Reading': 65535}");
        assertThat(rack.fails(pdu, Cause.Implausible)).startsWith("65535 W");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/PowerEquipment/RackPDUs", "/Mains"})
    void aUnitOrInletThatDropsOutLowersTheCountOfUnits(String collection) throws Exception {
        SimulatedRedfish pdu = rack.add(SimulatedRedfish.pdu(() -> 400));
        if (collection.equals("/Mains")) {
            pdu.put("/PowerEquipment/RackPDUs/1", "'Mains': >/Mains");
            pdu.put("/Mains/1", "'PowerWatts': {'Reading': 400}");
        }
        pdu.putCollection(collection, "1", "2");
        pdu.put(collection + "/2", "'PowerWatts': {'Reading': 300}");
        Probe probe = rack.probe(pdu);
        assertThat(rack.read(probe)).extracting("watts", "units").containsExactly(700.0, 2);

        pdu.putCollection(collection, "1");
        rack.pass(Duration.ofMinutes(11));
        assertThat(rack.read(probe).units()).isOne();
    }

    private void shelves(SimulatedRedfish device, String otherEquipment) {
        device.put("/PowerEquipment", "'PowerShelves': >/Shelves" + otherEquipment);
        device.putCollection("/Shelves", "1", "2");
        device.put("/Shelves/1", "'Metrics': >/Shelves/1/Metrics");
        device.put("/Shelves/1/Metrics", "'PowerWatts': {'Reading': 21000}");
        device.put("/Shelves/2", "'Mains': >/Mains");
        device.putCollection("/Mains", "A");
        device.put("/Mains/A", "'PowerWatts': {'Reading': 19000}");
    }

    @Test
    void powerShelvesAreAddedUpButNeverWithTheRackPduThatMayFeedThem() throws Exception {
        SimulatedRedfish device = rack.add(SimulatedRedfish.pdu(() -> 42_000));
        shelves(device, "");
        assertThat(rack.read(device)).extracting("watts", "units").containsExactly(40_000.0, 2);
        shelves(device, ", 'RackPDUs': >/PowerEquipment/RackPDUs");
        assertThat(rack.read(device).watts()).isEqualTo(42_000);
    }

    @Test
    void aServerThatListsItsRacksShelvesIsStillAServer() throws MeterFault {
        bmc.putRoot("'Systems': >/Systems, 'Chassis': >/Chassis, 'PowerEquipment': >/PowerEquipment");
        shelves(bmc, "");
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
    }

    @Test
    void aShelfThatIsOnlyAChassisGivesItsInputSensor() throws MeterFault {
        bmc.putRoot("'Chassis': >/Chassis");
        bmc.put("/Chassis/1", "'ChassisType': 'Shelf', 'Sensors': >/Sensors");
        bmc.putCollection("/Sensors", "power_chassis_output_power", "power_chassis_input_power");
        bmc.put("/Sensors/power_chassis_output_power", "'Reading': 9700, 'ReadingUnits': 'W'");
        bmc.put("/Sensors/power_chassis_input_power", "'Reading': 10000, 'ReadingUnits': 'W'");
        assertThat(rack.read(bmc).watts()).isEqualTo(10_000);

        bmc.putCollection("/Chassis", "1", "2");
        bmc.put("/Chassis/2", "'ChassisType': 'Shelf'");
        assertThat(rack.fails(bmc, Cause.NoReading)).contains("give a path");
    }

    @Test
    void aPduGivesItsTotalOrElseTheSumOfItsMains() throws Exception {
        SimulatedRedfish pdu = rack.add(SimulatedRedfish.pdu(() -> 0));
        assertThat(rack.read(pdu).watts()).isZero();

        pdu.putCollection("/PowerEquipment/RackPDUs", "1", "2");
        pdu.put("/PowerEquipment/RackPDUs/1/Metrics", "'PowerWatts': {'Reading': 40000}");
        pdu.put("/PowerEquipment/RackPDUs/2", "'Mains': >/Mains, 'Outlets': >/Mains, 'Branches': >/Mains");
        pdu.putCollection("/Mains", "A", "B");
        pdu.put("/Mains/A", "'PowerWatts': {'Reading': 1500}");
        pdu.put("/Mains/B", "'PowerWatts': {'Reading': 500}");
        Probe probe = rack.probe(pdu);
        assertThat(rack.read(probe).watts()).isEqualTo(42_000);
        assertThat(rack.read(rack.probe(pdu.address(), "/redfish/v1/PowerEquipment/RackPDUs/2", null, false))
                        .watts())
                .isEqualTo(2_000);

        pdu.put("/Mains/B", "'PowerWatts': {'Reading': -1}");
        rack.fails(probe, Cause.NoReading);
    }
}
