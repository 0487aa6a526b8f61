package io.powermon.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.e2e.hardware.NvmlAnswer;
import io.powermon.e2e.hardware.SimulatedGpu;
import io.powermon.e2e.hardware.SimulatedGpu.Call;
import io.powermon.e2e.hardware.SimulatedGpus;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Samples;
import io.powermon.e2e.rig.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NVIDIA's Python client reads what the simulator was told, so the agent is not the stand-in's only witness. */
@Tag("api")
class NvmlStandInIT {
    private SimulatedGpus gpus;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        gpus = new SimulatedGpus(Project.NVML_STAND_IN, root, "", 3);
        gpus.installDriver(SimulatedGpus.VERSION);
    }

    /** By index: the GPU with minor number 0 has index 1. */
    private JsonNode read() {
        Shell.Result result = runClient();
        assertThat(result.status()).as(result.output()).isZero();
        return Samples.parse(result.output());
    }

    private Shell.Result runClient() {
        return Shell.plain()
                .with("LD_LIBRARY_PATH", gpus.library().getParent())
                .with("PYTHONPATH", Project.path(".tools/nvml"))
                .attempt("", "prlimit", "--core=0", "python3", "-B", "e2e/src/test/python/read_nvml.py");
    }

    @Test
    void everyCallGivesWhatWasSet() {
        SimulatedGpu module = gpus.get(0);
        module.setWatts(312.5);
        module.setUtilization(83);
        module.joinModule(90);
        module.setLimitMilliwatts(450_500);
        module.setThrottled(Duration.ofSeconds(75));
        SimulatedGpu partitioned = gpus.get(1);
        partitioned.partition(3, 0, 1);
        partitioned.setPersistent(false);
        partitioned.answer(Call.ENERGY, NvmlAnswer.NOT_SUPPORTED);
        partitioned.answer(Call.THROTTLED_FIELD, NvmlAnswer.NOT_SUPPORTED);
        gpus.get(2).answer(Call.ANY, NvmlAnswer.GPU_IS_LOST);

        JsonNode read = read();

        assertThat(read.get(0).asText()).isEqualTo("code 15");
        ObjectNode first = (ObjectNode) read.get(1);
        assertThat(first.remove("energyField").asLong())
                .isGreaterThanOrEqualTo(first.remove("energy").asLong())
                .isBetween(5_000_000_000L, 5_100_000_000L);
        assertThat(first).isEqualTo(Samples.parse("""
                {"id": "%s", "name": "NVIDIA GH200 480GB", "pci": ["00000000:1B:00.0", 27], "minor": 0, "persistent": 1,
                 "power": 312500, "powerField": 312500, "moduleField": 402500, "limit": 450500, "utilization": 83,
                 "throttled": 75000000000, "migMode": "code 3", "mig": []}""".formatted(module.id())));
        assertThat(read.get(2))
                .isEqualTo(Samples.parse("""
                {"id": "%s", "name": "NVIDIA H100 80GB HBM3", "pci": ["00000000:2A:00.0", 42], "minor": 1, "persistent": 0,
                 "energy": "code 3", "energyField": "code 3", "power": 50000, "powerField": 50000, "moduleField": "code 3",
                 "limit": 700000, "throttled": "code 3", "utilization": "code 3", "migMode": [1, 1],
                 "mig": ["%s 1 42", "code 6", "%s 3 14", "code 6", "code 6", "code 6", "code 6"]}""".formatted(partitioned.id(), partitioned.migId(0), partitioned.migId(2))));
        assertThat(gpus.sessions()).isEqualTo(1);
        assertThat(gpus.openSessions()).isZero();
        assertThat(module.touches()).isEqualTo(1);
    }

    @Test
    void theCounterFollowsTheTrueEnergyThroughAChangeOfPower() {
        SimulatedGpu gpu = gpus.get(0);
        for (int watts : new int[] {600, 1, 250}) {
            gpu.setWatts(watts);
            double before = gpu.joules();
            double counted = read().at("/1/energy").asLong() / 1000.0 - 5e6;
            assertThat(counted).isBetween(before, gpu.joules());
        }
        gpu.setWatts(0);
        assertThat(read().at("/1/energy").asLong() / 1000.0 - 5e6).isBetween(gpu.joules() - 0.002, gpu.joules());
    }

    @Test
    void itCanRefuseASessionAndAbortItsCaller() {
        gpus.answerInit(NvmlAnswer.NO_PERMISSION);
        assertThat(read().asText()).isEqualTo("code 4");

        gpus.answerInit(NvmlAnswer.ABORT);
        assertThat(runClient().status()).as("128 and SIGABRT").isEqualTo(134);
    }

    @Test
    void aReloadRestartsTheCountersAndMovesTheIndexes() {
        gpus.get(0).setWatts(0);
        gpus.get(0).setThrottled(Duration.ofSeconds(75));
        gpus.reloadDriver();

        JsonNode moved = read().get(2);

        assertThat(moved.get("id").asText()).isEqualTo(gpus.get(0).id());
        assertThat(moved.get("energy").asLong()).isZero();
        assertThat(moved.get("throttled").asLong(-1)).isZero();
    }
}
