package io.powermon.meter;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.cli.Run;
import io.powermon.meter.snmp.Snmpd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Reads captures of real machines from the folder {@code -Dcaptures.folder}, which is not part of the project. A
 * {@code .json} file maps paths to bodies, and a {@code .snmprec} file has {@code OID|type|value} lines.
 */
@Tag("api")
@EnabledIfSystemProperty(named = "captures.folder", matches = ".+", disabledReason = "needs -Dcaptures.folder")
class CapturesIT {
    private static final String POWER = "/Chassis/1/Power";
    private static final String REGULATOR = "/Sensors/ChassisVoltageRegulator0InputPower";

    @RegisterExtension
    final Rack rack = new Rack();

    /** A path is given where the capture lacks a service root, or has two nodes and no UUID. */
    @ParameterizedTest
    @CsvSource({
        "dell-r750-idrac9.json,, 252, /Chassis/System.Embedded.1/Power,",
        "hpe-dl380a-ilo6.json,, 565, " + POWER + ",",
        "hpe-xl675d-ilo5.json,, 894, " + POWER + ",",
        "lenovo-sr670v2-xcc.json,, 708, " + POWER + ",",
        "supermicro-821ge.json,, 2161, " + POWER + ",",
        "nvidia-dgx-h100.json,, 1950, /Chassis/DGX/Sensors/PWR_SYSTEM,",
        "nvidia-gb200.json,, 1073.190183, /Chassis/Chassis_0/EnvironmentMetrics,",
        "nvidia-gh200.json,,, has a whole-node reading,",
        "gigabyte-h262-ami.json,, 100, /Chassis/Self/Power,",
        "intel-s2600bp.json,, 148, /Chassis/RackMount/Baseboard/Power,",
        "cray-ex425.json,,, it has 2 systems,",
        "cray-ex425.json, /Systems/Node0, 240, /Chassis/Node0" + REGULATOR + ",",
        "cray-ex425.json, /Systems/Node1, 238, /Chassis/Node1" + REGULATOR + ",",
        "openbmc-off.json,,, PowerState is Off,",
        "dell-r640-partial.json, /Systems/System.Embedded.1, 429, /Chassis/System.Embedded.1/Power,",
        "cisco-partial.json, " + POWER + ", 152, " + POWER + ",",
        "pdu-dmtf-example.json,, 6438, /PowerEquipment/RackPDUs/1/Metrics, 56438",
        "pdu-apc-ap8641.snmprec,, 1210, 318.1.1.26.4.3.1.5, 1951.6",
        "pdu-apc-ap7902b.snmprec,,, 192 W is an estimate,",
        "pdu-raritan.snmprec,, 242, 13742.6.5.2.3.1.4, 1444.088"
    })
    void aCaptureGivesItsKnownAnswer(String name, String path, Double watts, String reason, Double kilowattHours)
            throws IOException {
        Path file = Path.of(System.getProperty("captures.folder"), name);
        JsonNode output = name.endsWith(".json") ? readRedfish(file, path) : readSnmp(file);

        assertThat(output.get("reason").asText()).contains(reason);
        assertThat(number(output.get("watts"))).isEqualTo(watts);
        assertThat(number(output.get("kilowattHours"))).isEqualTo(kilowattHours);
    }

    private JsonNode readAndReplay(String options) throws IOException {
        JsonNode read = Run.read(rack.folder, "--output json " + options).json();
        JsonNode replayed = Run.replay(Run.capture(rack.folder, options)).json();
        for (String field : List.of("watts", "kilowattHours", "state", "cause")) {
            assertThat(replayed.get(field)).isEqualTo(read.get(field));
        }
        return read;
    }

    private static Double number(JsonNode value) {
        return value.isNull() ? null : value.doubleValue();
    }

    private JsonNode readRedfish(Path file, String path) throws IOException {
        SimulatedRedfish device = rack.add(new SimulatedRedfish());
        new ObjectMapper()
                .readTree(file.toFile())
                .properties()
                .forEach(entry -> device.putRaw(entry.getKey(), entry.getValue().toString()));
        return readAndReplay("--redfish " + device.address() + (path == null ? "" : " --path /redfish/v1" + path));
    }

    private JsonNode readSnmp(Path file) throws IOException {
        Map<String, String> types = Map.of("2", "integer", "66", "uinteger");
        List<String> numbers = Files.readAllLines(file).stream()
                .map(line -> line.split("\\|", 3))
                .filter(row -> types.containsKey(row[1]))
                .map(row -> "override ." + row[0] + " " + types.get(row[1]) + " " + row[2])
                .toList();
        rack.write("allowedNetworks", "127.0.0.1");
        rack.write("community", "racks");
        try (var agent = new Snmpd(rack.folder, numbers)) {
            return readAndReplay("--snmp " + agent.address());
        }
    }
}
