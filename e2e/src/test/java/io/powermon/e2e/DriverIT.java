package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.format.StoredCounter;
import io.powermon.agent.state.format.StoredTotals;
import io.powermon.api.Settings;
import io.powermon.api.SettingsBuilder;
import io.powermon.e2e.hardware.SimulatedBmc.Answer;
import io.powermon.e2e.hardware.SimulatedRapl;
import io.powermon.e2e.rig.Captures;
import io.powermon.e2e.rig.Guest;
import io.powermon.e2e.rig.Metrics;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The shipped agent on the real Linux IPMI driver. The tests share a guest, and the last one wedges it for good. */
@Tag("driver")
@Order(3)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DriverIT {
    private static final String POWER = "powermon_node_power_watts";
    private static final String RAPL = "powermon_cpu_memory_power_watts";

    @AutoClose
    static Guest guest;

    @AutoClose
    static SimulatedRapl rapl;

    @BeforeAll
    static void boot() throws IOException {
        guest = new Guest();
        guest.bmc.sensors().addSupply("PS1 Input Power", 0x20, 0, 1, 4, 42);
        guest.bmc.sensors().addSupply("PS2 Input Power", 0x20, 1, 1, 4, 45);
        // The daemon's host: the guest's own /proc, /dev and IPMI entries, beside simulated RAPL.
        rapl = new SimulatedRapl(guest.share().resolve("host"), 120);
        guest.run("""
                cd /run/share/host; ln -s /proc /dev .; ln -s /sys/module sys; ln -s /sys/class/ipmi sys/class
                # The agent reads no RAPL in a virtual machine.
                sed 's/ hypervisor//' /proc/cpuinfo >/run/tmp/cpuinfo; mount --bind /run/tmp/cpuinfo /proc/cpuinfo
                """);
    }

    private static int users() throws IOException {
        return Integer.parseInt(guest.run("cat " + Guest.NR_USERS).strip());
    }

    private static String http(String path) throws IOException {
        return guest.run("busybox wget -qO- http://127.0.0.1:9747" + path);
    }

    private static Metrics metrics() throws IOException {
        return new Metrics(http("/metrics"));
    }

    @Test
    @Order(1)
    void agreesWithIpmitoolAndFreeIpmiAndHoldsNoHandleBetweenReads() throws IOException {
        guest.bmc.setWatts(417);
        String output = guest.run("""
                ipmitool dcmi power reading
                ipmi-dcmi --get-system-power-statistics
                mkfifo /run/tmp/samples
                "$AGENT" read --output json --samples 2 --interval 3600 >/run/tmp/samples &
                head -n 1 /run/tmp/samples
                echo "users $(cat %s)"
                kill $!
                """.formatted(Guest.NR_USERS));

        assertThat(output)
                .containsPattern("Instantaneous power reading: +417 Watts")
                .containsPattern("Current Power +: 417 Watts")
                .contains("{\"watts\":417,", "users 0\n");
    }

    @Test
    @Order(2)
    void readsGoOnWorkingPastDescriptor1100WithErrorsMixedIn() throws IOException {
        int reads = Project.length(1000, 100);
        guest.bmc.setPower(() -> guest.bmc.powerReadings() % 5 == 0 ? Answer.hex("ff") : Answer.watts(354));
        List<JsonNode> samples = Samples.of(guest.run("""
                ulimit -n 1400
                for fd in $(seq 3 1110); do [ $fd = 255 ] || eval "exec $fd</dev/null"; done
                "$AGENT" read --output json --samples %d --interval 0.001 --rapl-mode Disabled --hwmon-mode Disabled
                """.formatted(reads)));

        assertThat(samples)
                .hasSize(reads)
                .filteredOn(sample -> sample.get("watts").asInt() == 354)
                .hasSize(reads * 4 / 5);
        assertThat(users()).isZero();
    }

    @Test
    @Order(3)
    void sumsSensors() throws IOException {
        JsonNode sample = Samples.parse(guest.run("\"$AGENT\" read --output json --ipmi-mode Sensors"));

        assertThat(sample.get("watts").asInt()).isEqualTo(4 * 42 + 4 * 45);
        assertThat(users()).isZero();
    }

    @Test
    @Order(3)
    void aCaptureReplaysOutsideTheGuestToTheSameFigures() throws IOException {
        guest.bmc.setWatts(354);
        guest.run("\"$AGENT\" capture --samples 2 >/run/share/capture.json");

        JsonNode sample = Captures.assertReplaysAsPrinted(guest.share().resolve("capture.json"));

        assertThat(sample.get("watts").asInt()).isEqualTo(354);
        assertThat(users()).isZero();
    }

    /** With no API server in reach, the daemon takes its settings from the checkpoint. */
    @Test
    @Order(4)
    void anotherProcessThatTakesEveryHandleIsNamedAndDcmiReturnsAfterIt() throws IOException {
        guest.bmc.setWatts(354);
        // With a state of its own, the agent needs no API server.
        var zero = new StoredCounter(0, 0, 0);
        Settings settings = SettingsBuilder.builder().sampleIntervalSeconds(2).build();
        var store = new StateStore(guest.share(), "g");
        store.put(new StoredTotals(
                null, System.currentTimeMillis(), false, settings, zero, zero, zero, null, null, Map.of()));
        store.sync();
        guest.run("""
                mkdir /run/tmp/state
                cp /run/share/state.log /run/tmp/state
                touch /run/tmp/state/ca.crt
                setsid -f "$AGENT" run --api-server https://127.0.0.1:1 --credentials /run/tmp/state --node-name g --host-root /run/share/host --state-dir /run/tmp/state >/run/share/agent.log 2>&1
                """);
        eventually(() -> assertThat(metrics().sum(POWER)).isEqualTo(354));

        String pid = guest.run("""
                cp /bin/bash /run/tmp/slurmd
                mkfifo /run/tmp/more /run/tmp/never
                /run/tmp/slurmd -c 'take() { until exec {fd}<>/dev/ipmi0; do :; done; }; for i in {1..29}; do take; done; read </run/tmp/more; take; read </run/tmp/never' >/dev/null 2>&1 &
                echo $!
                """).strip();
        eventually(() -> assertThat(metrics().sum("powermon_ipmi_open_handles")).isEqualTo(29));
        eventually(() -> assertThat(guest.share().resolve("agent.log"))
                .content()
                .contains("slurmd (pid " + pid + ") holds 29 of 30 IPMI handles"));
        assertThat(metrics().sum(POWER)).as("the last handle is enough").isEqualTo(354);

        guest.run("echo >/run/tmp/more");
        eventually(() -> assertThat(metrics())
                .matches(now -> now.sum(POWER) == null
                        && now.sum(RAPL) != null
                        && now.sum("powermon_source_state", "\"dcmi\"", "Busy") != null));
        assertThat(metrics().sum("powermon_agent_handle_drift"))
                .as("no cause for a restart")
                .isZero();

        guest.run("kill " + pid);
        eventually(() -> assertThat(metrics().sum(POWER)).isEqualTo(354));
    }

    @Test
    @Order(5)
    void aLateReplyIsNeverTakenForTheNextOneAndTheOutageIsAGap() throws IOException {
        double gap = metrics().sum("powermon_node_gap_seconds_total");
        var late = new AtomicBoolean(true);
        guest.bmc.setPower(
                () -> late.getAndSet(false) ? Answer.watts(999).after(Duration.ofSeconds(7)) : Answer.watts(360));

        Set<Double> seen = new HashSet<>();
        eventually(() -> {
            seen.add(metrics().sum(POWER));
            assertThat(seen).contains(360.0);
        });
        assertThat(seen).doesNotContain(999.0);
        eventually(() ->
                assertThat(metrics().sum("powermon_node_gap_seconds_total")).isGreaterThan(gap + 10));
    }

    @Test
    @Order(6)
    void aWedgedInterfaceLeavesProbesAndRaplWorkingAndHoldsNoHandle() throws IOException {
        guest.bmc.setPower(() -> Answer.watts(999).underWrongTag());

        eventually(() -> assertThat(metrics())
                .matches(now -> now.sum(POWER) == null
                        && now.sum(RAPL) != null
                        && now.sum("powermon_source_state", "\"dcmi\"", "Failing") != null));
        assertThat(guest.share().resolve("agent.log")).content().contains("did not answer");
        assertThat(http("/livez")).isEqualTo("ok\n");
        eventually(() -> assertThat(users()).isZero());
        assertThat(metrics().sum("powermon_agent_device_handles")).isZero();
    }
}
