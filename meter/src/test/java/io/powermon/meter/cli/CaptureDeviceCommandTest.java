package io.powermon.meter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.e2e.hardware.redfish.SimulatedLogins;
import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.Rack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureDeviceCommandTest {
    private static final String SERIAL = "WZP23260Q7";

    @RegisterExtension
    final Rack rack = new Rack();

    /** Its ids are its serial number, and it has a second system, so that only the UUID tells which to read. */
    private SimulatedRedfish talkativeServer() throws IOException {
        SimulatedRedfish bmc = rack.server(300);
        String identity =
                "'Id': '" + SERIAL + "', 'SerialNumber': '" + SERIAL + "', 'Name': 'node17', 'AssetTag': 'acme',"
                        + "'HostName': 'node17.corp.example', 'Oem': {'Vendor': {'MACAddress': '3c:ec:ef:01:02:03',"
                        + "'PowerSupplySN': '88221199', 'acme': {'Watts': 3},"
                        + "'PowerSupplySerialNumber': 88221199, '10.20.30.40': {'Watts': 1}, 'PowerOwner': 'acme'}}, 'Location': {'PostalAddress': {'State': 'acme'}},";
        bmc.putCollection("/Systems", SERIAL, "10.20.30.40");
        bmc.put("/Systems/10.20.30.40", "'UUID': '99999999-0042-3510-8052-b4c04f4d5931'");
        bmc.put(
                "/Systems/" + SERIAL,
                identity + "'UUID': '" + Rack.UUID + "', 'Links': {'Chassis': [{'@odata.id': 'https://" + bmc.address()
                        + "/redfish/v1/Chassis/gpu-node-42'}], 'ManagedBy': [{'@odata.id': 'https://bmc.corp.example/'}]}");
        bmc.put("/Chassis/gpu-node-42", identity + "'Power': >/Chassis/gpu-node-42/Power");
        bmc.put(
                "/Chassis/gpu-node-42/Power",
                "'PowerSupplies': [{" + identity + "'LineInputVoltage': 230}], 'PowerControl': ["
                        + "{'Name': 'CPU of acme', 'PowerConsumedWatts': 90},"
                        + "{'Name': 'System Power Control', 'PowerConsumedWatts': '312'}]");
        return bmc;
    }

    @Test
    void itReplaysToTheSameFiguresAndHasNoSecret() throws IOException {
        SimulatedRedfish bmc = talkativeServer();
        String options = "--redfish " + bmc.address() + " --session --uuid " + Rack.UUID;
        JsonNode read = Run.read(rack.folder, "--output json " + options).json();

        Path capture = Run.capture(rack.folder, options);
        int requests = bmc.requests().size();
        Run replay = Run.replay(capture);

        assertThat(replay.json().get("watts").asInt())
                .isEqualTo(read.get("watts").asInt())
                .isEqualTo(312);
        assertThat(replay.json().get("uuidConfirmed").asBoolean()).isTrue();
        assertThat(replay.err()).isEmpty();
        assertThat(bmc.requests()).hasSize(requests);
        assertThat(bmc.openSessions()).isZero();
        assertThat(capture)
                .content()
                .contains("LineInputVoltage")
                .doesNotContainIgnoringCase(
                        SERIAL,
                        "node17",
                        "node-42",
                        "acme",
                        "corp",
                        "3c:ec",
                        "88221199",
                        "10.20",
                        "30.40",
                        "127.0.0.1",
                        "b4c04f4d5931",
                        SimulatedLogins.USERNAME,
                        "correct h",
                        rack.folder.toString());
    }

    @Test
    void aResourceThatTheCaptureLacksIsNamed() throws IOException {
        Path capture = Run.capture(rack.folder, "--redfish " + rack.server(300).address());

        Run run = Run.of("read --replay " + capture + " --path /redfish/v1/Chassis/2/Power");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("the capture cannot answer: GET /redfish/v1/Chassis/2/Power");
    }

    @Test
    void aRefusedLoginIsTriedOnceAndLeavesNothingToCapture() throws IOException {
        SimulatedRedfish bmc = rack.server(300);
        bmc.setPassword("changed");

        Run run = Run.of("capture --session --credentials " + rack.folder + " --redfish " + bmc.address());

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("nothing to capture", "LoginRefused");
        assertThat(bmc.failedLogins()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"simulated-redfish-server.312W.json", "simulated-sentry3-pdu.278W.json"})
    void noMutationCrashesAReplayOrPrintsAControlCharacter(String name) throws IOException {
        String capture = Files.readString(Path.of("../captures", name));
        List<String> odd =
                List.of("", "9", "-", " ", "=", ".", "/", "..", "%", "\\n", "\\u001b", "\\\"", "e999", "[", "null");
        var random = new Random(28);
        List<Integer> statuses = new ArrayList<>();
        for (int round = 0; round < (Boolean.getBoolean("soak") ? 20_000 : 500); round++) {
            int at = random.nextInt(capture.length() - 4);
            Path mutated = Files.writeString(
                    rack.folder.resolve(".mutated"),
                    capture.substring(0, at)
                            + odd.get(random.nextInt(odd.size()))
                            + capture.substring(at + random.nextInt(4)));

            Run run = Run.of("read --replay " + mutated);

            assertThat(run.status()).as("round %d: %s", round, run.err()).isBetween(0, 2);
            assertThat(run.out() + run.err()).doesNotContainPattern("[\\p{C}&&[^\\n]]");
            statuses.add(run.status());
        }
        assertThat(statuses).contains(0, 1, 2);
    }
}
