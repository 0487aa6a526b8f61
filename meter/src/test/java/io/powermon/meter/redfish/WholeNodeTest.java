package io.powermon.meter.redfish;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.Rack;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.poll.Probe;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A reading of a part of the server, or of more than the server, is never taken for the server's. */
class WholeNodeTest {
    private static final String OWN = "'Links': {'ComputerSystems': [>/Systems/1]}";

    @RegisterExtension
    final Rack rack = new Rack();

    private SimulatedRedfish bmc;

    @BeforeEach
    void start() throws IOException {
        bmc = rack.server(300);
    }

    private static String entry(String name, Integer watts) {
        return entryWith("'Name': '" + name + "'", watts);
    }

    private static String entryWith(String properties, Integer watts) {
        return "{" + properties + ", 'PowerConsumedWatts': " + watts + "}";
    }

    private Double wattsAt(String path) throws MeterFault {
        return rack.read(rack.probe(bmc.address(), "/redfish/v1" + path, null, false))
                .watts();
    }

    private void power(String chassis, String... entries) {
        bmc.put("/Chassis/" + chassis + "/Power", "'PowerControl': [" + String.join(",", entries) + "]");
    }

    private void chassis(String id, String type, String links) {
        bmc.put(
                "/Chassis/" + id,
                "'ChassisType': '%s', 'Power': >/Chassis/%s/Power, 'EnvironmentMetrics': >/Chassis/%s/Env, %s"
                        .formatted(type, id, id, links));
    }

    private void system(String id, String chassis) {
        String uuid = id.equals("1") ? Rack.UUID : "11111111-2222-3333-4444-555555555555";
        bmc.put("/Systems/" + id, "'UUID': '" + uuid + "', 'Links': {'Chassis': [" + chassis + "]}");
    }

    /** The system links only to an enclosure that has a total. */
    private void inEnclosure(String links) {
        bmc.putCollection("/Chassis", "Box", "1");
        system("1", ">/Chassis/Box");
        chassis("Box", "Enclosure", links);
        power("Box", entry("Power Control", 900));
    }

    @ParameterizedTest
    @ValueSource(strings = {"GPU Total Power", "Processor0_Pwr", "TotalMemoryPower", "System Fans", "Riser 2", "Tray"})
    void theEntryThatSaysItIsTheServersCountsWhereverItIsListed(String other) throws MeterFault {
        power("1", entry(other, 30), entry("Server Power Control", 510));
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
        power("1", entry("Server Power Control", 510), entry(other, 30));
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
        power("1", entry(other, 30), entry("Server Power Control", null));
        rack.fails(bmc, Cause.NoReading);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Total GPU Power", "CPU1 Power Control", "AcceleratorPower", "PSU2 Input"})
    void aPartIsNoTotalEvenAlone(String part) throws MeterFault {
        power("1", entry(part, 80));
        rack.fails(bmc, Cause.NoReading);
        power("1", entry(part, 80), entry("Input", 510));
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'Name': 'Package Power'",
                "'Name': 'SoC Power'",
                "'Name': 'P0 Power'",
                "'Name': '12V Rail Power'",
                "'Name': 'PSU A Input Power', 'PhysicalContext': 'PowerSupply'",
                "'MemberId': 'CPU0'",
                "'RelatedItem': [>/Systems/1/Processors/1]",
                "'Name': 'System Power Control', 'Status': {'State': 'Disabled'}"
            })
    void anEntryInDoubtCountsOnlyIfItsPathIsGiven(String properties) throws MeterFault {
        chassis("1", "RackMount", OWN);
        power("1", entryWith(properties, 95));
        assertThat(rack.fails(bmc, Cause.NoReading)).contains("readingPath");
        assertThat(wattsAt("/Chassis/1/Power")).isEqualTo(95);

        bmc.put("/Chassis/1/Env", "'PowerWatts': {'Reading': 600}");
        assertThat(rack.read(bmc).watts()).isEqualTo(600);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'Name': 'R9000 Input', 'PhysicalContext': 'Intake'",
                "'Name': 'R9000 Input', 'RelatedItem': [>/Systems/1]",
                "'Name': 'System Power Control', 'PhysicalContext': 'SystemBoard'",
                "'Name': 'System Power Control', 'RelatedItem': [>/Systems/1/Processors/1]",
                "'Status': {'State': 'Disabled'}, 'PowerLimit': {'LimitInWatts': 800}"
            })
    void anOddEntryCountsIfItSaysThatItIsTheWhole(String properties) throws MeterFault {
        power("1", entryWith(properties, 510));
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Total Power", "GPU Power", "R9000 Input"})
    void aWholeIsNeverLessThanAnotherEntry(String other) throws MeterFault {
        power("1", entry("System Power", 95), entry(other, 900));
        rack.fails(bmc, Cause.NoReading);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Blade", "Sled", "Node"})
    void aServerMayDrawLessThanItsChassis(String server) throws MeterFault {
        power("1", entry("Chassis Power Control", 1600), entry(server + " Power Control", 400));
        assertThat(rack.read(bmc).watts()).isEqualTo(400);
    }

    @Test
    void aChassisDoesNotStandInForItsDisabledServer() throws MeterFault {
        power("1", entry("Chassis Power", 1600), entryWith("'Name': 'Node', 'Status': {'State': 'Disabled'}", 400));
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void environmentMetricsOfAPartsSensorCountOnlyIfTheirPathIsGiven() throws MeterFault {
        chassis("1", "RackMount", OWN);
        power("1");
        bmc.put("/Chassis/1/Env", "'PowerWatts': {'Reading': 95, 'DataSourceUri': '/redfish/v1/Sensors/CPU0_Power'}");
        rack.fails(bmc, Cause.NoReading);
        assertThat(wattsAt("/Chassis/1/Env")).isEqualTo(95);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PS%d Input Power", "Input Power %d"})
    void suppliesThatShareTheLoadEvenlyAreNoTotal(String name) throws MeterFault {
        power("1", entry(name.formatted(1), 250), entry(name.formatted(2), 250));
        rack.fails(bmc, Cause.NoReading);
        rack.fails(rack.probe(bmc.address(), "/redfish/v1/Chassis/1/Power", null, false), Cause.NoReading);
    }

    @Test
    void severalEntriesForTheServerMustAgree() throws MeterFault {
        power("1", entry("Node 1", 200), entry("Node 2", 310));
        rack.fails(bmc, Cause.NoReading);
        power("1", entry("System Power", 510), entry("Server Power", 510), "{'PowerLimit': {'LimitInWatts': 800}}");
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Component", "Module", "Card", "Zone", "StorageEnclosure"})
    void aChassisThatIsAPartHasTheTotalOnlyInAnEntryThatNamesTheServer(String type) throws MeterFault {
        chassis("1", type, OWN);
        bmc.put("/Chassis/1/Env", "'PowerWatts': {'Reading': 140}");
        power("1", entry("Chassis Power Control", 140));
        rack.fails(bmc, Cause.NoReading);
        assertThat(wattsAt("/Chassis/1")).as("a path that was given").isEqualTo(140);

        power("1", entry("Server Power Control", 510));
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
    }

    @Test
    void anEnclosureThatAnotherSystemLinksToIsNoTotal() throws MeterFault {
        inEnclosure("'Links': {}");
        bmc.putCollection("/Chassis", "Box");
        assertThat(rack.read(bmc).watts()).as("of its only server").isEqualTo(900);

        bmc.putCollection("/Systems", "1", "2");
        system("2", ">/Chassis/Box/");
        rack.fails(bmc, Cause.NoReading);
        rack.fails(rack.probe(bmc.address(), "/redfish/v1/Systems/1", null, false), Cause.NoReading);
    }

    @Test
    void anEnclosureIsNoTotalOfAServerWithAChassisOfItsOwn() throws MeterFault {
        inEnclosure("'Links': {}");
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
        bmc.remove("/Chassis/1/Power");
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void anEnclosureOfSledsIsNoTotalThoughTheBmcKnowsOnlyOne() throws MeterFault {
        inEnclosure(OWN);
        chassis("1", "Sled", "'Links': {'ComputerSystems': [>/Systems/1], 'ContainedBy': >/Chassis/Box}");
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
    }

    @ParameterizedTest
    @CsvSource({"Enclosure, Sled", "Rack, RackMount", "Rack, Blade"})
    void aChassisThatContainsServersIsNoTotal(String outer, String inner) throws MeterFault {
        bmc.putCollection("/Chassis", "1", "A", "B");
        chassis("1", outer, "'Links': {'ComputerSystems': [>/Systems/1], 'Contains': [>/Chassis/A, >/Chassis/B/]}");
        chassis("A", inner, "'Links': {}");
        chassis("B", inner, "'Links': {}");
        rack.fails(bmc, Cause.NoReading);
    }

    private static String averaged(String name, Integer watts, int average, Integer minutes) {
        return entryWith(
                "'Name': '%s', 'PowerMetrics': {'AverageConsumedWatts': %d, 'IntervalInMin': %d}"
                        .formatted(name, average, minutes),
                watts);
    }

    @Test
    void anAverageCountsOnlyWhileThereIsNoPresentReadingAndTheHostIsOn() throws MeterFault {
        power("1", averaged("GPU Power", null, 200, 1), averaged("Power Control", null, 820, 1));
        Probe probe = rack.probe(bmc);
        Sample sample = rack.read(probe);
        assertThat(sample.watts()).isEqualTo(820);
        assertThat(sample.explanation()).contains("average");

        power("1", averaged("Power Control", 900, 820, 1));
        assertThat(rack.read(probe).watts()).isEqualTo(900);

        bmc.setOn(false);
        power("1", averaged("Power Control", null, 350, 1));
        assertThat(rack.read(probe)).extracting(Sample::off, Sample::watts).containsExactly(true, null);
    }

    @ParameterizedTest
    @CsvSource({"Power Control,, 20", "Power Control,, -1", "Power Control, 0, 1", "GPU Power,, 1", "SoC Power,,"})
    void anAverageThatIsLongOrContradictedOrOfAPartIsNoTotal(String name, Integer watts, Integer minutes)
            throws MeterFault {
        power("1", averaged(name, watts, 820, minutes));
        rack.fails(bmc, Cause.NoReading);
    }

    @Test
    void anAverageComesAfterEveryOtherTotalOfAnyChassis() throws MeterFault {
        bmc.putCollection("/Chassis", "1", "2");
        power("1", averaged("Power Control", null, 820, null));
        chassis("2", "RackMount", OWN);
        bmc.put("/Chassis/2/Env", "'PowerWatts': {'Reading': 870}");
        assertThat(rack.read(bmc).watts()).isEqualTo(870);
        assertThat(wattsAt("/Chassis/1")).isEqualTo(820);
        assertThat(wattsAt("/Chassis/1/Power")).isEqualTo(820);
    }

    @Test
    void aServerMayCallItselfARack() throws MeterFault {
        chassis("1", "Rack", OWN);
        assertThat(rack.read(bmc).watts()).isEqualTo(300);
    }

    @Test
    void anotherSystemsChassisIsNoTotal() throws MeterFault {
        bmc.putCollection("/Systems", "1", "2");
        system("2", "");
        chassis("1", "RackMount", "'Links': {'ComputerSystems': [>/Systems/2]}");
        rack.fails(bmc, Cause.NoReading);
    }
}
