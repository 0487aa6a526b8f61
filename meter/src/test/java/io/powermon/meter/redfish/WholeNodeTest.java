package io.powermon.meter.redfish;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.Rack;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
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
        return "{'Name': '" + name + "', 'PowerConsumedWatts': " + watts + "}";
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
        power("1", entry(part, 80), entry("R9000 Input", 510));
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
    }

    @Test
    void entriesThatCannotBeToldApartGiveNoTotalUnlessTheyAgree() throws MeterFault {
        power("1", entry("Domain A", 200), entry("Domain B", 310));
        rack.fails(bmc, Cause.NoReading);
        power("1", entry("Power Control", 30), entry("R9000 Input", 510));
        rack.fails(bmc, Cause.NoReading);
        power("1", entry("Domain A", 510), entry("Domain B", 510), "{'PowerLimit': {'LimitInWatts': 800}}");
        assertThat(rack.read(bmc).watts()).isEqualTo(510);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Component", "Module", "Card", "Zone", "StorageEnclosure"})
    void aChassisThatIsAPartHasTheTotalOnlyInAnEntryThatNamesTheServer(String type) throws MeterFault {
        chassis("1", type, OWN);
        bmc.put("/Chassis/1/Env", "'PowerWatts': {'Reading': 140}");
        power("1", entry("Chassis Power Control", 140));
        rack.fails(bmc, Cause.NoReading);
        assertThat(rack.read(rack.probe(bmc.address(), "/redfish/v1/Chassis/1", null, false))
                        .watts())
                .as("a path that was given")
                .isEqualTo(140);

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

    @Test
    void anotherSystemsChassisIsNoTotal() throws MeterFault {
        bmc.putCollection("/Systems", "1", "2");
        system("2", "");
        chassis("1", "RackMount", "'Links': {'ComputerSystems': [>/Systems/2]}");
        rack.fails(bmc, Cause.NoReading);
    }
}
