package io.powermon.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.e2e.hardware.NvmlAnswer;
import io.powermon.e2e.hardware.SimulatedGpu;
import io.powermon.e2e.hardware.SimulatedGpu.Call;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.NodeHardware;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code powermon-agent read} on the NVML stand-in. {@link GpuIT} has the misbehaviours that need a running agent. */
@Tag("api")
class GpuReadIT {
    private final Path root = Project.scratch();
    private NodeHardware hardware;
    private SimulatedGpus gpus;
    private JsonNode sample;

    @BeforeEach
    void start() throws IOException {
        hardware = new NodeHardware(root);
        hardware.bmc.setWatts(2000);
        gpus = new SimulatedGpus(Project.NVML_STAND_IN, root, "", 3);
        gpus.installDriver(SimulatedGpus.VERSION);
    }

    @AfterEach
    void stop() throws IOException {
        hardware.close();
        Project.discard(root);
    }

    private void read(String options) {
        sample = Samples.parse(Shell.plain()
                .with("LD_PRELOAD", Project.STAND_IN)
                .with("JAVA_HOME", Project.JDK)
                .run((Project.AGENT + " read --output json --host-root " + root + " " + options).split(" +", 0)));
        assertThat(gpus.openSessions()).isZero();
    }

    private JsonNode shown(String id) {
        return sample.get("gpus")
                .valueStream()
                .filter(gpu -> gpu.get("id").asText().equals(id))
                .findFirst()
                .orElseThrow(() -> new AssertionError(id + " is not in " + sample));
    }

    private void assertWatts(SimulatedGpu gpu, double watts) {
        assertThat(shown(gpu.id()).get("watts").asDouble()).as("%s", sample).isCloseTo(watts, withinPercentage(3));
    }

    @Test
    void theFirstSampleIsRightEvenIfOnlyTheFirstSessionIsSlowToEnd() {
        gpus.get(0).setWatts(400);
        gpus.delayNextShutdown(Duration.ofMillis(400));

        read("");

        assertWatts(gpus.get(0), 400);
        assertThat(sample.get("gpuWatts").asDouble()).isCloseTo(500, withinPercentage(3));
        assertThat(sample.get("watts").asInt()).isEqualTo(2000);
    }

    @Test
    void aLimitOrAThrottledTimeThatFailsOrIsNonsenseIsLeftOutAndCostsNoWatts() {
        gpus.get(0).setLimitMilliwatts(450_500);
        gpus.get(0).setThrottled(Duration.ofMillis(75_250));
        gpus.get(1).answer(Call.LIMIT, NvmlAnswer.UNKNOWN);
        gpus.get(1).answer(Call.THROTTLED_FIELD, NvmlAnswer.NOT_SUPPORTED);
        gpus.get(2).setLimitMilliwatts(4_294_967_295L);
        gpus.get(2).setThrottled(Duration.ofNanos(-1));

        read("");

        assertThat(gpus.all())
                .map(gpu -> shown(gpu.id()))
                .map(gpu -> gpu.get("limitWatts") + " " + gpu.get("throttledSeconds"))
                .containsExactly("450.5 75.25", "null null", "null null");
        gpus.all().forEach(gpu -> assertWatts(gpu, SimulatedGpu.IDLE_WATTS));
    }

    @Test
    void misbehaviour03_whenCounterAndPowerDisagreeOnlyTheCounterIsUsedEvenWhileItFails() throws IOException {
        gpus.get(0).setWatts(187);
        gpus.get(0).showWatts(327);
        gpus.get(1).answer(Call.ENERGY, NvmlAnswer.UNKNOWN);
        Files.delete(root.resolve("sys/module/nvidia"));

        read("--nvml-library " + gpus.library());

        assertWatts(gpus.get(0), 187);
        assertThat(shown(gpus.get(1).id()).get("watts").isNull()).isTrue();
        assertThat(shown(gpus.get(1).id()).get("reason").asText()).contains("returned 999");
        assertThat(sample.get("gpuWattsPartial").asBoolean()).isTrue();
    }

    @Test
    void misbehaviour04_graceHoppersCpuIsNotCountedAsGpu() {
        for (int minor = 0; minor < 2; minor++) {
            gpus.get(minor).setWatts(300);
            gpus.get(minor).joinModule(NodeHardware.RAPL_WATTS);
        }
        SimulatedGpu moduleOnly = gpus.get(1);
        moduleOnly.answer(Call.GPU_POWER_FIELD, NvmlAnswer.NOT_SUPPORTED);

        read("");

        assertThat(shown(gpus.get(0).id()).get("watts").asDouble()).isEqualTo(300);
        assertThat(shown(moduleOnly.id()).get("watts").asDouble())
                .as("simulated RAPL moves in steps")
                .isCloseTo(300, within(40.0));
        assertThat(shown(moduleOnly.id()).get("reason").asText()).contains("module less CPU");
    }

    @Test
    void misbehaviour11_aSleepingGpuIsNotWokenAndIsNoFault() {
        SimulatedGpu asleep = gpus.get(1);
        asleep.setAsleep(true);

        read("");

        assertThat(asleep.touches()).isZero();
        assertThat(shown(asleep.pciAddress()).get("state").asText()).isEqualTo("Working");
        assertThat(shown(asleep.pciAddress()).get("watts").asDouble(-1)).isZero();
        assertWatts(gpus.get(2), SimulatedGpu.IDLE_WATTS);
        assertThat(sample.get("gpuWattsPartial").asBoolean()).isFalse();

        long sessions = gpus.sessions();
        gpus.all().forEach(gpu -> gpu.setAsleep(true));
        read("--interval 0.1");
        assertThat(gpus.sessions()).isEqualTo(sessions);
    }
}
