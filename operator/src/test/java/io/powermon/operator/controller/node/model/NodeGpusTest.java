package io.powermon.operator.controller.node.model;

import static io.powermon.operator.controller.node.model.Fixtures.nodeState;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeGpusTest {
    private static final String GPUS =
            "gpuWatts: 700, gpus: [{id: a, state: Working, watts: 700}, {id: b, state: Failing, reason: lost}, {id: c, state: Standby}]";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WHOLE_NODE     | watts: 1500, scope: Node         | []          | 1500
            WHOLE_NODE     | watts: 400, scope: Node          | [BelowGpus] | 900
            WHOLE_NODE     | watts: 1500, scope: Node         | [Frozen]    | 900
            CPU_AND_MEMORY | watts: 200, scope: CpuAndMemory  | []          | 900
            UNMEASURED     | state: Unmeasured                | []          | 700
            STALE          | watts: 1500, scope: Node         | []          | 0
            """)
    void gpusRaiseTheLowerBoundAndAreNeverAddedToAWholeNode(
            ReadingState state, String reading, String flags, int least) {
        String sources = "source: dcmi, sources: [{name: dcmi, flags: %s}, {name: rapl, watts: 200}]".formatted(flags);

        assertThat(nodeState("n1", state, "{%s, %s, %s}".formatted(reading, sources, GPUS))
                        .leastWatts())
                .isEqualTo(least);
    }

    @Test
    void aMonitorsSumLeavesOutStaleAndImpossibleFiguresAndCountsTheMissing() {
        NodeState lostOne = nodeState("n1", ReadingState.UNMEASURED, "{" + GPUS + "}");
        NodeState absurd =
                nodeState("n2", ReadingState.UNMEASURED, "{gpuWatts: 2000000, gpus: [{id: a, watts: 2000000}]}");
        var totals = PowerTotals.of(List.of(lostOne, absurd, nodeState("n3", ReadingState.STALE, "{" + GPUS + "}")));

        assertThat(List.of(totals.gpuWatts().intValue(), totals.gpusMeasured(), totals.gpusExpected()))
                .containsExactly(700, 1, 3);
        assertThat(lostOne.gpus().problem()).contains("1 of 2 GPUs have no reading; b: lost");
        assertThat(absurd.gpus().problem()).get().asString().contains("impossible");
    }

    @Test
    void nvmlIsPausedWhileGpuOperatorPausesItsOwnClients() {
        NodePowerSpec spec = spec("{gpu: {}}");

        assertThat(GpuSettings.pausedIfUpgrading(spec, Map.of("nvidia.com/gpu.deploy.dcgm-exporter", "true")))
                .isEqualTo(spec);
        NodePowerSpec paused = GpuSettings.pausedIfUpgrading(
                spec, Map.of("nvidia.com/gpu.deploy.dcgm-exporter", "paused-for-driver-upgrade"));
        assertThat(paused.settings().nvmlPaused()).isTrue();
        assertThat(GpuSettings.agree(paused, spec)).isFalse();
    }

    @Test
    void aSpecThatAnOlderCrdPrunedIsNotWrittenAgainAndAgain() {
        assertThat(GpuSettings.agree(spec("{gpu: {}}"), spec("{}"))).isTrue();
        assertThat(GpuSettings.agree(spec("{gpu: {}, rapl: {mode: Msr}}"), spec("{}")))
                .isFalse();
        assertThat(GpuSettings.agree(spec("{gpu: {mode: Disabled}}"), spec("{gpu: {}}")))
                .isFalse();
    }

    private static NodePowerSpec spec(String sources) {
        return Fixtures.parse("{spec: {settings: {sources: " + sources + "}}}", NodePower.class)
                .getSpec();
    }
}
