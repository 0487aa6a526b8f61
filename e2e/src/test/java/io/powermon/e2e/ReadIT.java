package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.e2e.hardware.DriverStandIn;
import io.powermon.e2e.hardware.SimulatedBmc;
import io.powermon.e2e.hardware.SimulatedBmc.Answer;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** {@code powermon-agent read} and {@code sensors}, through JNA and the stand-in driver. */
@Tag("api")
class ReadIT {
    private final Path root = Project.scratch();
    private final Shell shell =
            Shell.plain().with("LD_PRELOAD", Project.STAND_IN).with("JAVA_HOME", Project.JDK);
    private NodeHardware hardware;

    @BeforeEach
    void start() throws IOException {
        hardware = new NodeHardware(root);
    }

    @AfterEach
    void stop() throws IOException {
        hardware.close();
        Project.discard(root);
    }

    private String[] agent(String words) {
        return Stream.concat(Stream.of(Project.AGENT), Stream.of((words + " --host-root " + root).split(" ", -1)))
                .toArray(String[]::new);
    }

    private JsonNode read(String options) {
        return Samples.parse(shell.run(agent(("read --output json " + options).strip())));
    }

    @Test
    void aReplyToAnotherRequestIsNeverTakenAndASilentBmcLeavesRapl() {
        hardware.bmc.setPower(() -> Answer.watts(999).underWrongTag());
        JsonNode sample = read("");

        assertThat(sample.get("scope").asText()).isEqualTo("CpuAndMemory");
        assertThat(sample.at("/sources/0/reason").asText()).contains("did not answer");
        assertThat(hardware.bmc.requests()).containsOnly(entry(SimulatedBmc.POWER_READING, 1));
        assertThat(hardware.driver.users()).isZero();
    }

    @Test
    void withoutDcmiItSumsSuppliesAcrossLunsAndBridgesAndOnlyReads() {
        hardware.bmc.setPower(() -> Answer.hex("c1"));
        hardware.bmc.sensors().addSupply("PS1 Input Power", 0x20, 1, 7, 4, 40);
        hardware.bmc.sensors().addSupply("PS2 Input Power", 0x2C, 0, 7, 4, 50);

        assertThat(read("").get("watts").asInt()).isEqualTo(360);
        assertThat(hardware.bmc.requests()).containsOnlyKeys(0x2C02, 0x0601, 0x0A20, 0x0A22, 0x0A23, 0x042D);
    }

    @Test
    void theFirstSampleWaitsForTheSecondOpinionOfASlowBmc() {
        for (int supply = 1; supply <= 4; supply++) {
            hardware.bmc.sensors().addSupply("PS" + supply + " Input Power", 0x20, 0, supply, 3, 59);
        }
        hardware.bmc.setScript(
                command -> command.code() == 0x0A22 ? Answer.hex("00 00 00").after(Duration.ofMillis(1500)) : null);

        JsonNode dcmi = read("").at("/sources/0");

        assertThat(dcmi.at("/flags/0").asText()).isEqualTo("Disputed");
        assertThat(dcmi.get("reason").asText()).contains("dcmi read 354 W and sensors 708 W");
        assertThat(hardware.driver.mostUsers()).isEqualTo(1);
    }

    @Test
    void itNeedsNoTemporaryFolder() {
        String output = shell.with("JAVA_OPTS", "-Djna.tmpdir=/proc/none -Djava.io.tmpdir=/proc")
                .run(agent("read"));

        assertThat(output).containsPattern("dcmi +Working +354");
    }

    @Test
    void itsJvmIsTheSameOnANodeOfAnySize() {
        List<List<String>> flags = Stream.of(2, 384)
                .map(cpus -> shell.with("JAVA_OPTS", "-XX:+PrintFlagsFinal -XX:ActiveProcessorCount=" + cpus)
                        .run(agent("read"))
                        .lines()
                        .filter(line -> line.matches(".* (CICompilerCount|\\w*CodeHeapSize|MaxHeapSize) .*"))
                        .toList())
                .toList();

        assertThat(flags.get(1)).isNotEmpty().isEqualTo(flags.get(0));
    }

    @Test
    void aDeniedFileIsAReason() throws IOException {
        hardware.rapl.close();
        shell.run("sh", "-c", "chmod 0 \"$1\"/sys/class/powercap/*/energy_uj", "sh", root.toString());
        // Root may read anything until it gives up that right.
        String asUser = System.getProperty("user.name").equals("root")
                ? "setpriv --bounding-set=-dac_override,-dac_read_search "
                : "";
        String output = shell.refusal(
                "",
                "sh",
                "-c",
                asUser + "\"$0\" read --ipmi-mode Disabled --host-root \"$1\"",
                Project.AGENT,
                root.toString());

        assertThat(output).containsPattern("rapl +Denied +- +permission denied on .*energy_uj; run as root");
    }

    @Test
    void manyReadsWithErrorsMixedInLeaveItFlat() throws IOException {
        int reads = Project.length(100_000, 3000);
        var random = new Random(3);
        // Each timeout is followed by a back-off of 10 s, so they are few.
        hardware.bmc.setPower(() -> {
            int read = hardware.bmc.powerReadings();
            if (read % 20_000 == 0) {
                return read % 40_000 == 0 ? Answer.SILENCE : Answer.hex("c3");
            }
            return read % 3 == 0 && random.nextBoolean()
                    ? Answer.hex(List.of("ff", "c0", "00", "00 dc 01").get(random.nextInt(4)))
                    : Answer.watts(NodeHardware.WATTS);
        });
        try (var agent = new Daemon(
                root.resolve("samples"),
                port -> shell.builder(
                        agent("read --output json --samples 1000000 --interval 0.001 --rapl-mode Disabled")))) {
            awaitReadings(reads / 3);
            long threads = agent.status("Threads");
            long handles = agent.handles();
            long kibibytes = agent.status("VmRSS");
            awaitReadings(reads);

            assertThat(agent.status("Threads")).isLessThanOrEqualTo(threads + 1);
            assertThat(agent.handles()).isLessThanOrEqualTo(handles + 5);
            assertThat(agent.status("VmRSS")).isLessThan(kibibytes + 16 * 1024);
        }
        assertThat(hardware.driver.mostUsers()).isEqualTo(1);
        try (Stream<String> lines = Files.lines(root.resolve("samples"))) {
            assertThat(lines.limit(reads)
                            .map(line -> line.substring(0, line.indexOf(',')))
                            .distinct())
                    .containsOnly("{\"watts\":354", "{\"watts\":null");
        }
    }

    /** In steps, so that a soak fails only if it stalls. */
    private void awaitReadings(int count) {
        while (hardware.bmc.powerReadings() <= count) {
            int next = Math.min(count, hardware.bmc.powerReadings() + 1000);
            eventually(() -> assertThat(hardware.bmc.powerReadings()).isGreaterThan(next));
        }
    }

    @Test
    void sensorsReadAsIpmitoolReadsThem() {
        hardware.bmc.sensors().addSupply("PS1 Input Power", 0x20, 0, 1, 7, 38);
        hardware.bmc.sensors().addSupply("PS2 Input Power", 0x20, 0, 2, 22, 8);

        assertSameAsIpmitool(root);
    }

    /** The folder holds NAME.sdr.hex, a record on each line, and NAME.readings.txt, with owner, LUN, number and raw value. */
    @TestFactory
    @EnabledIfSystemProperty(
            named = "sdr.folder",
            matches = ".+",
            disabledReason = "-Dsdr.folder names no captured repositories")
    Stream<DynamicTest> realRepositoriesReadAsIpmitoolReadsThem() throws IOException {
        String folder = System.getProperty("sdr.folder");
        try (Stream<Path> files = Files.list(Path.of(folder))) {
            List<Path> repositories = files.filter(file -> file.toString().endsWith(".sdr.hex"))
                    .sorted()
                    .toList();
            assertThat(repositories).isNotEmpty();
            return repositories.stream()
                    .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> compare(file)));
        }
    }

    private void compare(Path repository) throws IOException {
        var bmc = new SimulatedBmc();
        Files.readAllLines(repository)
                .forEach(record -> bmc.sensors().addRecord(HexFormat.of().parseHex(record.strip())));
        for (String line : Files.readAllLines(Path.of(repository.toString().replace(".sdr.hex", ".readings.txt")))) {
            int[] fields = Stream.of(line.strip().split("\\s+", -1))
                    .mapToInt(field -> Integer.parseInt(field, 16))
                    .toArray();
            bmc.sensors().setReading(fields[0], fields[1], fields[2], fields[3]);
        }
        Path host = root.resolve(repository.getFileName());
        try (var driver = new DriverStandIn(host, bmc)) {
            System.out.println(repository.getFileName() + ": " + assertSameAsIpmitool(host));
            assertThat(driver.users()).isZero();
        }
    }

    private Map<String, Double> assertSameAsIpmitool(Path host) {
        Map<String, Double> theirs = new TreeMap<>();
        Pattern.compile("(?m)^([^,\n]+),([0-9.]+),Watts,")
                .matcher(shell.with("IPMI_STAND_IN", host.resolve("dev/ipmi/0"))
                        .line("ipmitool -I open -c sdr list full"))
                .results()
                .forEach(row -> theirs.put(row.group(1).strip(), Double.valueOf(row.group(2))));
        Map<String, Double> ours = new TreeMap<>();
        Pattern.compile("(?m)^(.+?) {3,}0x.* ([0-9.]+)$")
                .matcher(shell.run(Project.AGENT, "sensors", "--host-root", host.toString()))
                .results()
                .forEach(row -> ours.put(row.group(1), Double.valueOf(row.group(2))));

        assertThat(ours).isNotEmpty().isEqualTo(theirs);
        return ours;
    }
}
