package io.powermon.agent.sampling.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuActivityTest {
    private static boolean isBusy(Double limit, Double utilization, double firstWatts, double watts) {
        var activity = new GpuActivity();
        activity.observe(firstWatts, utilization, limit);
        activity.observe(firstWatts, utilization, limit);
        return activity.observe(watts, utilization, limit);
    }

    @ParameterizedTest
    @CsvSource({"700, , 300", "700, 0, 300", "700, , 220", "400, , 170", "75, , 50"})
    void workIsSeenByAnAgentThatStartsDuringIt(double limit, Double utilization, double watts) {
        assertThat(isBusy(limit, utilization, watts, watts)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"700, 50, 115", "700, 70, 160", ", 40, 100"})
    void lightWorkIsSeenAgainstTheGpusOwnRest(Double limit, double rest, double watts) {
        assertThat(isBusy(limit, null, rest, watts)).isTrue();
    }

    /** The least and the most that published output of nvidia-smi shows for each model with no process on it. */
    @ParameterizedTest
    @CsvSource({
        "A30, 165, 32, 78",
        "A100 PCIe, 300, 43, 76",
        "H100, 700, 69, 138",
        "H100 with its limit halved, 350, 69, 138",
        "B200, 1000, 141, 247"
    })
    void aRealGpuAtRestIsNotAtWork(String model, double limit, double least, double most) {
        assertThat(isBusy(limit, null, least, most)).as(model).isFalse();
        assertThat(isBusy(limit, null, most, most)).as(model).isFalse();
        assertThat(isBusy(limit, 0.0, least, most)).as(model).isFalse();
    }
}
