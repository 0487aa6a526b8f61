package io.powermon.agent.kube.nodepower;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.gpu.FakeGpus;
import io.powermon.agent.source.PowerSource;
import io.powermon.api.Api;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Scope;
import io.powermon.api.SettingsBuilder;
import io.powermon.energy.Component;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NodeStatusBuilderTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final Identity IDENTITY =
            new Identity("n1", UUID.nameUUIDFromBytes(new byte[0]).toString(), NOW, "0.1.0");

    private static NodePowerSpec spec(String joinTime, int fleetInterval) {
        return NodePowerSpecBuilder.builder()
                .monitor("all")
                .joinTime(joinTime)
                .settings(SettingsBuilder.builder().build())
                .fleetIntervalSeconds(fleetInterval)
                .build();
    }

    private static AgentState state(Snapshot snapshot) {
        return new AgentState(
                snapshot, GpuHolderLookup.Result.NONE, new HandleCounts(0, 60, 58), null, null, true, true, false);
    }

    @Test
    void theJoinBaselineSurvivesARestartAndMovesWithTheMonitor() {
        MeterRig rig = MeterRig.ofNode(FakeSource.bmc("dcmi", 100));
        NodePowerStatus first =
                new NodeStatusBuilder(IDENTITY, null).next(state(rig.run(3)), spec("monday", 1), null, null, null, NOW);
        var restarted = new NodeStatusBuilder(IDENTITY, first);
        NodePowerStatus second = restarted.next(state(rig.run(2)), spec("monday", 1), null, null, null, NOW);
        NodePowerStatus moved = restarted.next(state(rig.run(2)), spec("friday", 1), null, null, null, NOW);

        assertThat(Stream.of(first, second, moved))
                .extracting(
                        NodePowerStatus::sequence,
                        NodePowerStatus::energyJoules,
                        status -> status.energy().joinJoules())
                .containsExactly(tuple(1L, 1000L, 1000L), tuple(2L, 2000L, 1000L), tuple(3L, 3000L, 3000L));
    }

    @Test
    void measuredEnergyComesWithItsOwnTimeAndLeavesOutAGap() {
        MeterRig rig = MeterRig.ofNode(FakeSource.bmc("dcmi", 100));
        rig.run(3);
        rig.sampleAfter(600);
        AgentState state = state(rig.sampleAfter(4.5));

        assertThat(new NodeStatusBuilder(IDENTITY, null)
                        .next(state, spec("monday", 1), null, null, null, NOW)
                        .energy())
                .extracting("measuredJoules", "measuredMillis")
                .containsExactly(1450L, 14_500L);
    }

    @Test
    void aNodeWithNoReadingHasNoNumbersAndStaysUnderTwoKilobytes() throws IOException {
        List<PowerSource> broken = Stream.of(
                        "dcmi", "xcc", "sensors", "dcmi-enhanced", "acpi", "rapl", "msr", "amd-energy", "grace")
                .<PowerSource>map(name -> new FakeSource(name, PowerSource.Responder.KERNEL, () -> {
                    throw SourceFault.unsupported(name + " is in trouble ".repeat(100));
                }))
                .toList();
        NodePowerStatus status = new NodeStatusBuilder(IDENTITY, null)
                .next(
                        state(new MeterRig(broken, List.of()).run(1)),
                        spec(Api.timestamp(NOW), 1),
                        null,
                        null,
                        null,
                        NOW);

        assertThat(status.state()).isEqualTo(NodePowerStatus.State.Unmeasured);
        assertThat(status.reason()).startsWith("no source works; dcmi: dcmi is in trouble");
        assertThat(new ObjectMapper().writeValueAsString(status))
                .doesNotContainIgnoringCase("watts")
                .doesNotContain("energyJoules")
                .hasSizeLessThan(2048);
    }

    @Test
    void aGpusLimitAndThrottledTimeWaitForTheRoutineReport() {
        var gpus = new FakeGpus();
        gpus.watts.put("a", 400.0);
        MeterRig rig = MeterRig.ofNode(FakeSource.bmc("dcmi", 900)).withGpus(gpus, false);
        rig.run(1);
        gpus.run(5);
        AgentState without = state(rig.run(1));
        gpus.limitWatts = 400.0;
        gpus.throttledSeconds = 4.9;
        gpus.run(5);
        AgentState throttled = state(rig.run(1));

        var builder = new NodeStatusBuilder(IDENTITY, null);
        assertThat(Stream.of(without, throttled))
                .flatMap(state -> builder.next(state, spec("monday", 1), null, null, null, NOW)
                        .gpus())
                .extracting("watts", "limitWatts", "throttledSeconds")
                .containsExactly(tuple(400, null, null), tuple(400, 400, 5L));
        assertThat(ReportTrigger.since(without, throttled)).isEqualTo(ReportTrigger.NONE);
    }

    @Test
    void everyStateAndScopeHasItsTwinInTheApi() {
        assertThat(SourceState.values())
                .extracting(Enum::name)
                .containsExactlyElementsOf(Stream.of(NodePowerStatus.SourceState.values())
                        .map(Enum::name)
                        .toList());
        assertThat(Scope.values())
                .extracting(Enum::name)
                .containsAll(Stream.of(Component.Node, Component.CpuAndMemory)
                        .map(Enum::name)
                        .toList());
    }

    @Test
    void aDisputeTriggersAReportAndItsSourceHasBothFiguresAndTheRemedy() {
        FakeSource sensors = FakeSource.bmc("sensors", 900);
        MeterRig rig = MeterRig.ofNode(FakeSource.bmc("dcmi", 900), sensors);
        AgentState agreed = state(rig.run(1));
        sensors.reads(1800);
        AgentState disputed = state(rig.run(720));

        NodePowerStatus.Source dcmi = new NodeStatusBuilder(IDENTITY, null)
                .next(disputed, spec("monday", 1), null, null, null, NOW)
                .sources()
                .get(0);
        assertThat(dcmi.flags()).containsExactly("Disputed");
        assertThat(dcmi.reason()).contains("dcmi read 900 W and sensors 1800 W", "sources.ipmi.mode");
        assertThat(ReportTrigger.since(agreed, disputed)).isEqualTo(ReportTrigger.HEALTH);
    }
}
