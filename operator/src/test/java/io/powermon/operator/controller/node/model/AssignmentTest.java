package io.powermon.operator.controller.node.model;

import static io.powermon.operator.controller.node.model.Fixtures.NOW;
import static io.powermon.operator.controller.node.model.Fixtures.monitor;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Api;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.api.PowerMonitor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AssignmentTest {
    private final Assignment assignment = new Assignment(
            List.of(
                    monitor("all", 1, "{}"),
                    monitor("young", 9, "{nodeSelector: {gpu: a100}}"),
                    monitor("z-old", 2, "{nodeSelector: {pool: compute}}"),
                    monitor("b-old", 2, "{nodeSelector: {rack: r1}}"),
                    monitor("specific", 9, "{nodeSelector: {pool: compute, rack: r2}}"),
                    monitor("refused", 9, "{nodeSelector: {pool: storage}}"),
                    monitor("garbled", 9, "{nodeSelector: [1]}")),
            monitor -> !monitor.getMetadata().getName().equals("refused"));

    private String ownerOf(Map<String, String> labels) {
        PowerMonitor monitor = assignment.monitorOf(labels);
        return monitor == null ? null : monitor.getMetadata().getName();
    }

    @Test
    void theMostSpecificWinsThenTheOldestThenTheFirstByName() {
        assertThat(ownerOf(Map.of())).isEqualTo("all");
        assertThat(ownerOf(Map.of("pool", "compute", "rack", "r2"))).isEqualTo("specific");
        assertThat(ownerOf(Map.of("pool", "compute", "gpu", "a100"))).isEqualTo("z-old");
        assertThat(ownerOf(Map.of("pool", "compute", "rack", "r1"))).isEqualTo("b-old");
    }

    @Test
    void namedValuesBeatExistsAndExistsBeatsExclusions() {
        String exclusions = "{key: control-plane, operator: DoesNotExist}, {key: zone, operator: NotIn, values: [z]}";
        var overlapping = new Assignment(
                List.of(
                        monitor("all", 1, "{}"),
                        monitor("workers", 2, "{selector: {matchExpressions: [" + exclusions + "]}}"),
                        monitor("gpus", 3, "{selector: {matchExpressions: [{key: gpu, operator: Exists}]}}"),
                        monitor("pool", 4, "{nodeSelector: {pool: a}}"),
                        monitor("same-pool", 5, "{nodeSelector: {pool: a}, selector: {matchLabels: {pool: a}}}"),
                        monitor(
                                "racks",
                                6,
                                "{nodeSelector: {pool: a}, selector: {matchExpressions: [{key: rack, operator: In, values: [r1, r2]}]}}")),
                monitor -> true);

        assertThat(List.of(
                        Map.of("control-plane", ""),
                        Map.of("pool", "b"),
                        Map.of("gpu", "a100"),
                        Map.of("gpu", "a100", "pool", "a"),
                        Map.of("pool", "a", "rack", "r2")))
                .map(labels -> overlapping.monitorOf(labels).getMetadata().getName())
                .containsExactly("all", "workers", "gpus", "pool", "racks");
    }

    @Test
    void aMonitorThatCannotBeReadKeepsItsNodesAndGainsNone() {
        assertThat(ownerOf(Map.of(Api.MONITOR_LABEL, "garbled", "pool", "compute")))
                .isEqualTo("garbled");
    }

    @Test
    void aMonitorWithNoDaemonSetTakesNoWorkingAgentAway() {
        assertThat(ownerOf(Map.of(Api.MONITOR_LABEL, "all", "pool", "storage"))).isEqualTo("all");
        assertThat(ownerOf(Map.of("pool", "storage"))).isEqualTo("refused");
    }

    @Test
    void windowsNodesAreLeftAlone() {
        assertThat(ownerOf(Map.of("kubernetes.io/os", "windows"))).isNull();
    }

    @Test
    void theJoinTimeMovesOnlyWithTheMonitorAndRestartsAreNeverForgotten() {
        var restarts = new NodePowerSpec.Restarts(2, 2, null, null, null);
        var current = NodePowerSpecBuilder.builder()
                .monitor("all")
                .joinTime("yesterday")
                .fleetIntervalSeconds(1)
                .restarts(restarts)
                .build();

        assertThat(Assignment.specFor(monitor("all", 1, "{}"), current, 1, false, NOW)
                        .joinTime())
                .isEqualTo("yesterday");
        assertThat(Assignment.specFor(monitor("other", 1, "{}"), current, 1, false, NOW)
                        .joinTime())
                .isEqualTo(NOW.toString());
        assertThat(Assignment.specFor(null, current, 1, false, NOW))
                .isEqualTo(NodePowerSpec.UNASSIGNED.withRestarts(restarts));
    }
}
