package io.powermon.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.e2e.hardware.SimulatedBmc.Answer;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.Captures;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The agent's captures on simulated hardware, and every capture in {@code captures/}. */
@Tag("api")
class CaptureIT {
    private static final Pattern NAME = Pattern.compile("[\\w-]+\\.(?:(\\d+)W|none)(?:\\.(\\d+)W-gpus)?\\.json");
    private static final String SECRET = "PLANTED7Q2X";

    static List<Path> captures() throws IOException {
        try (Stream<Path> files = Files.list(Project.ROOT.resolve("captures"))) {
            return files.filter(file -> !file.endsWith("README.md")).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("captures")
    void aCaptureGivesTheWattsInItsName(Path file) {
        Matcher name = NAME.matcher(file.getFileName().toString());
        assertThat(name.matches()).as("see captures/README.md for its name").isTrue();

        JsonNode last = Captures.replay(file).stream()
                .filter(line -> line.startsWith("{"))
                .map(Samples::parse)
                .reduce((earlier, later) -> later)
                .orElseThrow();

        if (name.group(1) == null) {
            assertThat(last.get("watts").isNull()).as("%s", last).isTrue();
        } else {
            assertWatts(last, "watts", name.group(1));
        }
        if (name.group(2) != null) {
            assertWatts(last, "gpuWatts", name.group(2));
        }
    }

    private static void assertWatts(JsonNode sample, String field, String watts) {
        assertThat(sample.get(field).asDouble())
                .as("%s", sample)
                .isCloseTo(Double.parseDouble(watts), withinPercentage(5));
    }

    @Test
    void aServerWithGpusReplaysToTheSameFiguresAndKeepsItsSecrets() throws IOException {
        Path scratch = Project.scratch();
        Path root = Files.createDirectory(scratch.resolve(SECRET));
        Path file = scratch.resolve("capture.json");
        List<String> secrets;
        try (var hardware = new NodeHardware(root)) {
            hardware.bmc.setWatts(1200);
            hardware.bmc.sensors().addSupply("PS1 Input Power", 0x20, 0, 1, 10, 59);
            hardware.bmc.sensors().addSupply("PS2 Input Power", 0x20, 0, 2, 10, 59);
            var gpus = new SimulatedGpus(Project.NVML_STAND_IN, root, "", 2);
            gpus.installDriver(SimulatedGpus.VERSION);
            gpus.get(0).setWatts(400);
            gpus.get(1).partition(3, 4);
            plantSecrets(root, hardware);
            secrets = List.of(
                    SECRET, gpus.get(0).id().substring(4), gpus.get(1).migId(1).substring(4), "boot-1");

            Files.writeString(
                    file,
                    Shell.plain()
                            .with("LD_PRELOAD", Project.STAND_IN)
                            .with("JAVA_HOME", Project.JDK)
                            .with("NODE_NAME", SECRET)
                            .line(Project.AGENT + " capture --samples 2 --host-root " + root));

            assertThat(hardware.driver.mostUsers()).isEqualTo(1);
            assertThat(hardware.driver.users()).isZero();
            assertThat(gpus.openSessions()).isZero();
            assertThat(hardware.bmc.requests()).containsOnlyKeys(0x2C02, 0x0601, 0x0A20, 0x0A22, 0x0A23, 0x042D);
        }
        Shell.plain().run("rm", "-r", root.toString());

        JsonNode last = Captures.assertReplaysAsPrinted(file);
        assertWatts(last, "watts", "1200");
        assertWatts(last, "gpuWatts", "450");
        for (String secret : secrets) {
            assertThat(Files.readString(file)).doesNotContain(secret, hex(secret));
        }
        Project.discard(scratch);
    }

    private static void plantSecrets(Path root, NodeHardware hardware) throws IOException {
        // A vendor's own record, which this BMC sends whole when it is asked for the header.
        hardware.bmc.sensors().addRecord(HexFormat.of().parseHex("030051c00b" + hex(SECRET)));
        hardware.bmc.setScript(
                command -> command.code() == 0x0A23 && command.data().get(2) == 3
                        ? Answer.hex("00 ffff 030051c00b" + hex(SECRET))
                        : null);
        write(root, "proc/cpuinfo", "vendor_id\t: GenuineIntel\ncpu family\t: 6\nSerial\t\t: " + SECRET);
        write(root, "sys/class/hwmon/hwmon7/name", "hid_" + SECRET + "_battery");
        write(root, "sys/class/hwmon/hwmon8/name", "power_meter");
        write(root, "sys/class/hwmon/hwmon8/power1_oem_info", "Supply " + SECRET);
        write(root, "sys/class/powercap/" + SECRET + "/name", SECRET);
    }

    private static void write(Path root, String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text + "\n");
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(ISO_8859_1));
    }
}
