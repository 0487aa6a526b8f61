package io.powermon.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.agent.host.linux.HostTree;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path root;

    private int run(String line) {
        return AgentCommand.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(line.replace("ROOT", root.toString()).split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            read --samples 0                        | --samples must be from 1 to 1000000000
            read --interval NaN                     | --interval must be from 0.001 to 3600
            read --output yaml                      | expected one of [text, json]
            read --host-root ROOT/none              | is not a folder
            read --ipmi-mode Dcmi --ipmi-sensors a  | --ipmi-sensors needs
            read --sample 3                         | Unknown option
            run --node-name n --port 70000          | --port must be from 1 to 65535
            """)
    void aWrongCallGetsOneLineAndExitsWithTwo(String line, String message) {
        assertThat(run(line)).isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).contains(message);
    }

    @Test
    void aHostWithNoSourceSaysWhyAndExitsWithOne() throws IOException {
        assertThat(run("read --host-root ROOT --output json")).isEqualTo(1);

        JsonNode line = new ObjectMapper().readTree(out.toString());
        assertThat(line.get("watts").isNull()).isTrue();
        assertThat(line.get("sources"))
                .hasSize(9)
                .allSatisfy(source -> assertThat(source.get("state").asText()).isEqualTo("Absent"));
        assertThat(line.at("/sources/0/reason").asText()).contains("load ipmi_si and ipmi_devintf");
    }

    @Test
    void aFileThatIsNoIpmiDeviceIsAReason() {
        new HostTree(root).write("dev/ipmi0", "");

        assertThat(run("read --host-root ROOT")).isEqualTo(1);
        assertThat(out.toString()).containsPattern("dcmi +Failing +- +DCMI Get Power Reading failed on");
    }

    @Test
    void printsOneLineForEachSample() {
        new HostTree(root)
                .write("sys/class/hwmon/hwmon0/name", "power_meter")
                .write("sys/class/hwmon/hwmon0/power1_average", 262_500_000);

        assertThat(run("read --host-root ROOT --samples 3 --interval 0.01 --output json"))
                .isZero();
        assertThat(out.toString().lines())
                .hasSize(3)
                .allMatch(line -> line.matches(
                        "\\{\"watts\":262.5,\"joules\":[0-9.]+,\"scope\":\"Node\",\"source\":\"acpi\",.*"));
    }

    @Test
    void aGuestDoesNotReportItsHostsCounters() {
        new HostTree(root)
                .write("proc/cpuinfo", "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nflags\t\t: fpu hypervisor rapl")
                .write("sys/class/powercap/intel-rapl:0/name", "package-0")
                .write("sys/class/powercap/intel-rapl:0/energy_uj", 7);

        assertThat(run("read --host-root ROOT --interval 0.01")).isEqualTo(1);
        assertThat(out.toString().lines())
                .filteredOn(line -> line.matches("(rapl|msr|amd-energy) +Unsupported .*virtual machine.*"))
                .hasSize(3);
    }

    @Test
    void theHostsRootIsFoundInTheAgentsPod() {
        var tree = new HostTree(root).write("host/sys/class/hwmon", "");
        assertThat(HostOptions.defaultRoot(root)).isEqualTo(root);

        tree.write("host/proc/stat", "").write("host/dev/null", "");
        assertThat(HostOptions.defaultRoot(root)).isEqualTo(root.resolve("host"));
    }
}
