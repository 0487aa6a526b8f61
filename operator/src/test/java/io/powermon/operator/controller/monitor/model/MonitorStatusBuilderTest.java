package io.powermon.operator.controller.monitor.model;

import static io.powermon.operator.controller.node.model.Fixtures.NOW;
import static io.powermon.operator.controller.node.model.Fixtures.nodeState;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.Condition;
import io.powermon.api.NodesBuilder;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.api.Scope;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.model.StatusChange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MonitorStatusBuilderTest {
    private final PowerMonitor monitor = Fixtures.monitor("all", 1, "{}");
    private final NodeState dcmi = nodeState(
            "n1",
            ReadingState.WHOLE_NODE,
            "{watts: 354, energyJoules: 9000000, energy: {joinTime: today, joinJoules: 1800000}}");
    private final NodeState rapl = nodeState(
            "n2",
            ReadingState.CPU_AND_MEMORY,
            "{watts: 74, energyJoules: 500, energy: {joinTime: earlier, joinJoules: 0}}");
    private final NodeState bare =
            nodeState("n3", ReadingState.UNMEASURED, "{state: Unmeasured, reason: no source works}");
    private final NodeState dead =
            nodeState("n4", ReadingState.STALE, "{watts: 999, energyJoules: 360000, energy: {joinTime: today}}");

    private LedgerHealth ledger = new LedgerHealth(LedgerHealth.Reason.Off, "");

    private PowerMonitorStatus build(List<NodeState> nodes, Instant now) {
        monitor.setStatus(new MonitorStatusBuilder(
                        monitor,
                        nodes,
                        NodeFindings.of(nodes, Map.of(), Map.of(), Optional.empty()),
                        Optional.empty(),
                        ledger)
                .status(1, Optional.empty(), now));
        return monitor.getStatus();
    }

    @Test
    void sumsFreshReadingsAndSaysWhatTheyCover() {
        PowerMonitorStatus status = build(List.of(dcmi, rapl, bare, dead), NOW);

        assertThat(status.watts()).isEqualTo(428);
        assertThat(status.scope()).isEqualTo(Scope.Mixed);
        assertThat(status.nodes())
                .isEqualTo(NodesBuilder.builder()
                        .summary("2/4")
                        .total(4)
                        .wholeNode(1)
                        .cpuAndMemory(1)
                        .unmeasured(1)
                        .stale(1)
                        .build());
        assertThat(status.energyKilowattHours()).isEqualTo("2.1");
        assertThat(status.problems())
                .extracting(problem -> problem.node() + " " + problem.reason())
                .containsExactly("n3 Unmeasured", "n4 Stale");
        assertThat(status.condition("Ready").orElseThrow().message())
                .isEqualTo("measuring 2 of 4 nodes; n3 (and 1 more): no source works");
    }

    @Test
    void noReadingIsNoNumber() {
        PowerMonitorStatus status = build(List.of(bare), NOW);

        assertThat(status).extracting("watts", "scope", "energyJoules").containsOnlyNulls();
        assertThat(status.condition("Ready").orElseThrow())
                .extracting(Condition::status, Condition::message)
                .containsExactly("False", "n3: no source works");
    }

    @Test
    void totalsKeepTheirOwnTimeWhileANodeIsUnconfirmedAndGoAfter90Seconds() {
        build(List.of(dcmi, rapl), NOW);
        List<NodeState> unconfirmed = List.of(nodeState("n1", ReadingState.UNCONFIRMED, "{watts: 1}"), rapl);
        PowerMonitorStatus status = build(unconfirmed, NOW.plusSeconds(90));

        assertThat(status).extracting("watts", "updateTime").containsExactly(428L, NOW.toString());
        assertThat(status.condition("AllNodesMeasured").orElseThrow().status()).isEqualTo("Unknown");
        assertThat(build(unconfirmed, NOW.plusSeconds(91)))
                .extracting("watts", "nodes.summary")
                .containsExactly(74L, "1/2");
    }

    @Test
    void anOldTotalGoesOnceTheNodesHeardFromDrawMore() {
        build(List.of(dcmi, rapl), NOW);
        List<NodeState> later = List.of(
                nodeState("n1", ReadingState.WHOLE_NODE, "{watts: 9000}"),
                nodeState("n2", ReadingState.UNCONFIRMED, "{}"));

        assertThat(build(later, NOW)).extracting("watts", "nodes.summary").containsExactly(9000L, "1/2");
    }

    @Test
    void aNodeKnownToBeLostLeavesTheTotalThoughAnotherIsUnconfirmed() {
        PowerMonitorStatus before = build(List.of(dcmi, rapl), NOW);
        PowerMonitorStatus after = build(List.of(nodeState("n1", ReadingState.UNCONFIRMED, "{watts: 1}"), dead), NOW);

        assertThat(after.watts()).isNull();
        assertThat(MonitorStatusDiff.between(before, after)).isEqualTo(StatusChange.WORSE);
        assertThat(MonitorStatusDiff.between(after, before)).isEqualTo(StatusChange.STATE);
    }

    @Test
    void impossibleEnergyIsLeftOutAndItsNodeIsNamed() {
        NodeState absurd = nodeState(
                "n9",
                ReadingState.WHOLE_NODE,
                "{watts: 100, energyJoules: " + Long.MAX_VALUE + ", energy: {joinTime: today}}");
        PowerMonitorStatus status = build(List.of(dcmi, absurd), NOW);

        assertThat(status).extracting("watts", "energyKilowattHours").containsExactly(454L, "2.0");
        assertThat(status.condition("Ready").orElseThrow().message())
                .contains("n9: its report of 9223372036854775807 J is impossible");
    }

    @Test
    void timePassingChangesOnlyTheTimeAndOnlyAFlipMovesATransition() {
        PowerMonitorStatus first = build(List.of(dcmi), NOW);
        assertThat(build(List.of(dcmi), NOW.plusSeconds(60)))
                .isEqualTo(first.withUpdateTime(NOW.plusSeconds(60).toString()));

        PowerMonitorStatus later = build(List.of(dcmi, bare), NOW.plusSeconds(90));
        assertThat(later.condition("Ready").orElseThrow().lastTransitionTime()).isEqualTo(NOW.toString());
        assertThat(later.condition("AllNodesMeasured").orElseThrow().lastTransitionTime())
                .isEqualTo(NOW.plusSeconds(90).toString());
    }

    @Test
    void aForeignLeakIsNamed() {
        NodeState crowded = nodeState(
                "n1",
                ReadingState.WHOLE_NODE,
                "{watts: 354, handles: {ipmiPressure: slurmd (pid 34160) holds 29 of 30 IPMI handles}}");
        PowerMonitorStatus status = build(List.of(crowded), NOW);

        assertThat(status.condition("IpmiHandlePressure").orElseThrow().message())
                .isEqualTo("n1: slurmd (pid 34160) holds 29 of 30 IPMI handles");
        assertThat(status.condition("HandleDrift").orElseThrow().status()).isEqualTo("False");
    }

    @Test
    void theStatusIsBoundedAtFiveThousandTalkativeNodes() {
        NodeState talkative =
                nodeState("n", ReadingState.UNMEASURED, "{state: Unmeasured, reason: " + "x".repeat(50_000) + "}");
        List<NodeState> nodes = IntStream.range(0, 5000)
                .mapToObj(i -> {
                    NodeState like = i % 2 == 0 ? dcmi : talkative;
                    return new NodeState(
                            new NodeBuilder()
                                    .withNewMetadata()
                                    .withName("n".repeat(240) + i)
                                    .endMetadata()
                                    .build(),
                            monitor,
                            like.nodePower(),
                            like.pod(),
                            like.readingState(),
                            Freshness.ReportAge.FRESH,
                            null,
                            null,
                            NOW,
                            Duration.ZERO);
                })
                .toList();

        assertThat(new KubernetesSerialization().asJson(build(nodes, NOW))).hasSizeLessThan(20_000);
    }

    @Test
    void whatTheLedgerLacksIsNamedEvenWhileTheDatabaseIsAway() {
        ledger = new LedgerHealth(
                LedgerHealth.Reason.Recording,
                "",
                List.of(
                        new LedgerHealth.Gap("Restored", "an hour is lost"),
                        new LedgerHealth.Gap("TooManyLabelValues", "too many")),
                List.of());
        build(List.of(dcmi), NOW);
        ledger = new LedgerHealth(LedgerHealth.Reason.LedgerFailing, "no connection");

        assertThat(build(List.of(dcmi), NOW).condition("LedgerComplete").orElseThrow())
                .extracting(Condition::status, Condition::reason, Condition::message)
                .containsExactly("False", "Restored", "an hour is lost; also, too many");

        ledger = new LedgerHealth(LedgerHealth.Reason.Recording, "");
        assertThat(build(List.of(dcmi), NOW).condition("LedgerComplete")).isEmpty();
    }
}
