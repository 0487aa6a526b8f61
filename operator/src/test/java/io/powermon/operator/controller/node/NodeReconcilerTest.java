package io.powermon.operator.controller.node;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.api.Receipt;
import io.powermon.operator.config.TestConfig;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeRequest;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.FakeCluster;
import io.powermon.operator.kube.model.WriteTimes;
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.FakeClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeReconcilerTest {
    private final FakeClock clock = new FakeClock();
    private final FakeCluster cluster = new FakeCluster();
    private final Map<String, Write> queued = new LinkedHashMap<>();
    private final List<NodeRequest> sent = new ArrayList<>();
    private final Receipts receipts = new Receipts(cluster, TestConfig.withoutLedger());
    private KubernetesClientException refusal;

    private final WriteSubmitter queue = new WriteSubmitter() {
        @Override
        public void submit(Write write) {
            queued.put(write.key(), write);
        }

        @Override
        public void withdraw(String key) {
            queued.remove(key);
        }
    };

    private final NodeReconciler reconciler = new NodeReconciler(cluster, this::send, queue, receipts, 50, clock);

    /** Plays the API server. */
    private Optional<NodePower> send(NodeState node, NodeRequest request) {
        if (refusal != null) {
            throw refusal;
        }
        sent.add(request);
        if (request instanceof NodeRequest.WriteSpec write) {
            NodePower written = cluster.putSpec(node.name(), write.spec());
            written.setMetadata(write.labels().putOn(written.getMetadata(), node.labels()));
            return Optional.of(written);
        } else if (request instanceof NodeRequest.SetMonitorLabel label) {
            cluster.node(node.name())
                    .getMetadata()
                    .getLabels()
                    .compute(Api.MONITOR_LABEL, (key, old) -> label.monitor());
            cluster.touch(node.name());
        } else if (request instanceof NodeRequest.ClearReadings clear) {
            cluster.mergeStatus(
                    node.name(), "{state: %s, reason: '%s', watts: null}".formatted(clear.state(), clear.reason()));
        } else if (request instanceof NodeRequest.ClearMeterReading) {
            cluster.mergeStatus(node.name(), "{meter: {state: Stale}}");
        } else if (request instanceof NodeRequest.RemoveMeterReading) {
            cluster.mergeStatus(node.name(), "{meter: null}");
        }
        return Optional.empty();
    }

    private Fleet passAfter(int seconds, String... priorityReporters) {
        clock.advanceSeconds(seconds);
        Fleet fleet = reconciler.observe(0, clock.nanoTime());
        reconciler.reconcile(
                Stream.of(priorityReporters).collect(toMap(name -> name, name -> WritePriority.NEAR_LIMIT)),
                clock.instant(),
                clock.nanoTime());
        return fleet;
    }

    private List<NodeRequest> sendQueued() {
        sent.clear();
        queued.values().forEach(write -> write.action().run());
        queued.clear();
        return sent;
    }

    private List<WritePriority> priorities() {
        return queued.values().stream().map(Write::priority).toList();
    }

    private void startWithReportingNodes(String... names) {
        cluster.monitors.add(Fixtures.monitor("all", 1, "{}"));
        Stream.of(names).forEach(name -> cluster.putNode(name, "{rack: r1}"));
        passAfter(0);
        sendQueued();
        Stream.of(names).forEach(name -> cluster.report(name, 300));
        passAfter(0);
    }

    @Test
    void aNewNodeGetsItsSpecBeforeItsLabelAndThenNothingMore() {
        cluster.monitors.add(Fixtures.monitor("gpus", 1, "{nodeSelector: {pool: gpu}}"));
        cluster.putNode("selected", "{pool: gpu}");
        cluster.putNode("other", "{}");

        passAfter(1);
        assertThat(sent).as("a pass only queues").isEmpty();
        assertThat(sendQueued())
                .hasExactlyElementsOfTypes(NodeRequest.WriteSpec.class, NodeRequest.SetMonitorLabel.class);
        assertThat(cluster.nodePower("selected").getSpec())
                .extracting("monitor", "joinTime")
                .containsExactly("gpus", clock.instant().toString());
        assertThat(cluster.nodePower("other")).isNull();

        passAfter(1);
        assertThat(queued).isEmpty();
    }

    @Test
    void aSilentNodeIsMarkedStaleOnceAndAReportInTimeWithdrawsTheMark() {
        startWithReportingNodes("dead", "late");
        passAfter(40);
        assertThat(queued).isEmpty();

        passAfter(1);
        assertThat(priorities()).containsExactly(WritePriority.STALE_MARK, WritePriority.STALE_MARK);
        cluster.report("late", 300);
        passAfter(1);
        assertThat(sendQueued()).hasSize(1);
        assertThat(cluster.nodePower("dead").getStatus().reason()).startsWith("no report for over 40 s");

        passAfter(1);
        assertThat(queued).isEmpty();
    }

    @Test
    void aStaleMarkThatMeetsANewerObjectGivesTheNodeAnotherTimeout() {
        startWithReportingNodes("n1");
        passAfter(41);
        refusal = new KubernetesClientException("changed", 409, null);
        sendQueued();

        assertThat(passAfter(1).nodes().get(0))
                .extracting(NodeState::readingState, NodeState::writeProblem)
                .containsExactly(ReadingState.UNCONFIRMED, null);
        assertThat(queued).isEmpty();
    }

    @Test
    void aRefusedWriteIsShownAndWaits20Seconds() {
        cluster.monitors.add(Fixtures.monitor("all", 1, "{}"));
        cluster.putNode("n1", "{}");
        passAfter(0);
        refusal = new KubernetesClientException("the webhook says no", 403, null);
        sendQueued();

        assertThat(passAfter(0).nodes().get(0).writeProblem()).isEqualTo("the webhook says no");
        passAfter(19);
        assertThat(queued).isEmpty();

        refusal = null;
        passAfter(1);
        assertThat(sendQueued()).hasSize(2);
        assertThat(passAfter(1).nodes().get(0).writeProblem()).isNull();
    }

    @Test
    void aNodeWithoutAMonitorLosesItsLabelAndThenItsReadings() {
        startWithReportingNodes("n1");
        cluster.monitors.clear();

        passAfter(1);
        assertThat(sendQueued()).endsWith(new NodeRequest.SetMonitorLabel(null));
        passAfter(1);
        sendQueued();
        assertThat(cluster.nodePower("n1").getStatus())
                .extracting("state", "reason")
                .containsExactly(NodePowerStatus.State.Unmonitored, "no monitor selects this node");
    }

    @Test
    void aPriorityReporterIsToldPromptlyAndLosesItsSlotWhenNoLongerChosen() {
        startWithReportingNodes("n1", "n2");

        passAfter(1, "n2");
        assertThat(priorities()).containsExactly(WritePriority.NEAR_LIMIT);
        sendQueued();
        passAfter(1, "n2");
        assertThat(cluster.nodePower("n2").getSpec().express()).isTrue();

        passAfter(1);
        sendQueued();
        assertThat(cluster.nodePower("n2").getSpec().express()).isFalse();
    }

    @Test
    void aLabelThatANewBudgetUsesIsCopiedLast() {
        cluster.budgets.add(Fixtures.parse("{spec: {}}", PowerBudget.class));
        startWithReportingNodes("n1");
        cluster.budgets.add(Fixtures.parse("{spec: {perLabel: rack}}", PowerBudget.class));

        passAfter(1);
        assertThat(priorities()).containsExactly(WritePriority.COPIED_LABELS);
        sendQueued();
        assertThat(cluster.nodePower("n1").getMetadata().getLabels()).isEqualTo(Map.of("rack", "r1"));
    }

    @Test
    void aReceiptWaitsBehindANewNodeUnlessAnotherChangeTakesItAlong() {
        startWithReportingNodes("n1", "n2");
        receipts.committed("n1", new Receipt("e", 1));
        receipts.committed("n2", new Receipt("e", 2));
        cluster.putNode("new", "{}");

        passAfter(1, "n2");
        assertThat(queued)
                .extractingByKeys("the objects of node n2", "the objects of node new", "the objects of node n1")
                .extracting(Write::priority)
                .containsExactly(WritePriority.NEAR_LIMIT, WritePriority.BULK, WritePriority.RECEIPT);
        sendQueued();
        assertThat(cluster.nodePower("n1").getSpec().receipt()).isEqualTo(new Receipt("e", 1));
        assertThat(cluster.nodePower("n2").getSpec().receipt()).isEqualTo(new Receipt("e", 2));
    }

    @Test
    void aGrowingFleetGivesTheOldNodesALongerIntervalToo() {
        startWithReportingNodes("old");
        IntStream.range(0, 399).forEach(i -> cluster.putNode("new" + i, "{}"));

        assertThat(passAfter(1).intervalSeconds()).isEqualTo(20);
        sendQueued();
        assertThat(cluster.nodePower("old").getSpec().fleetIntervalSeconds()).isEqualTo(20);
    }

    @Test
    void aDeletedNodeLeavesNoWriteAndNoReceipt() {
        startWithReportingNodes("n1");
        receipts.committed("n1", new Receipt("e", 1));
        passAfter(1);
        assertThat(queued).hasSize(1);

        cluster.deleteNode("n1");
        assertThat(passAfter(1).nodes()).isEmpty();
        assertThat(queued).isEmpty();
        assertThat(receipts.isCommitted("n1", new Receipt("e", 1))).isFalse();
    }

    private void meterWrites(String node, String fields) {
        cluster.mergeStatus(
                node, "{meter: {sequence: %d, intervalSeconds: 30, %s}}".formatted(clock.nanoTime(), fields));
    }

    /** Runs passes until nothing is left to write, and returns the node. */
    private NodeState settledAfter(int seconds) {
        NodeState node = passAfter(seconds).nodes().get(0);
        for (int i = 0; i < 3 && !sendQueued().isEmpty(); i++) {
            node = passAfter(0).nodes().get(0);
        }
        assertThat(queued).isEmpty();
        return node;
    }

    @Test
    void theMeterStandsInForALostAgentUntilItsOwnReadingIsOverdue() {
        startWithReportingNodes("n1");
        meterWrites("n1", "state: Working, watts: 410");
        assertThat(settledAfter(0).watts()).as("the agent comes first").isEqualTo(300);

        NodeState node = settledAfter(41);
        assertThat(node)
                .extracting(
                        NodeState::readingState,
                        NodeState::watts,
                        NodeState::hasReliableWholeNodeReading,
                        NodeState::isHealthy)
                .containsExactly(ReadingState.AGENT_LOST, 410, true, false);
        assertThat(node.report().watts()).isNull();
        assertThat(node.report().reason()).contains("status.meter.watts");
        assertThat(settledAfter(59).watts()).isEqualTo(410);

        node = settledAfter(1);
        assertThat(node)
                .extracting(NodeState::readingState, NodeState::leastWatts)
                .containsExactly(ReadingState.STALE, 0);
        assertThat(node.report().reason()).startsWith("no report for over 40 s");
        assertThat(node.report().meter().state()).isEqualTo(MeterReading.State.Stale);
    }

    @Test
    void aNodeIsOffOnlyWithoutAnAgentAndWhileTheMeterSaysSo() {
        startWithReportingNodes("n1");
        meterWrites("n1", "state: Off");
        assertThat(settledAfter(0).readingState()).isEqualTo(ReadingState.WHOLE_NODE);

        assertThat(settledAfter(41))
                .extracting(node -> node.report().state(), NodeState::hasReliableWholeNodeReading)
                .containsExactly(NodePowerStatus.State.Off, false);

        meterWrites("n1", "state: Off, watts: 12");
        assertThat(settledAfter(1))
                .extracting(NodeState::leastWatts, NodeState::hasReliableWholeNodeReading)
                .containsExactly(12, true);

        meterWrites("n1", "state: Failing");
        assertThat(settledAfter(1).report().state()).isEqualTo(NodePowerStatus.State.Stale);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                              | state: Working, watts: 400   | METER_ONLY | 400 | true
            {calibrationPermille: 1100}                     | state: Working, watts: 400   | METER_ONLY | 440 | true
            {sources: {gpu: {nodeReading: ExcludesGpus}}}   | state: Working, watts: 400   | METER_ONLY | 400 | false
            {}                                              | state: Working, watts: 65535 | PENDING    | 0   | false
            {}                                              | state: Standby, watts: 400   | PENDING    | 0   | false
            {}                                              | state: Newer, watts: 400     | PENDING    | 0   | false
            """)
    void aNodeThatNeverHadAnAgentIsMeasuredByTheMeter(
            String monitor, String reading, ReadingState state, int watts, boolean reliable) {
        cluster.monitors.add(Fixtures.monitor("all", 1, monitor));
        cluster.putNode("n1", "{}");
        settledAfter(0);
        cluster.putStatus("n1", "{state: Pending}");
        meterWrites("n1", reading);

        assertThat(settledAfter(1))
                .extracting(NodeState::readingState, NodeState::watts, NodeState::hasReliableWholeNodeReading)
                .containsExactly(state, watts, reliable);
    }

    @Test
    void aReadingFromBeforeTheOperatorStartedIsNotTrusted() {
        cluster.monitors.add(Fixtures.monitor("all", 1, "{}"));
        cluster.putNode("n1", "{}");
        cluster.putStatus("n1", "{state: Stale, sequence: 7}");
        meterWrites("n1", "state: Working, watts: 400");
        assertThat(settledAfter(1).readingState()).isEqualTo(ReadingState.UNCONFIRMED);

        meterWrites("n1", "state: Working, watts: 400");
        assertThat(settledAfter(1).readingState()).isEqualTo(ReadingState.AGENT_LOST);
    }

    private List<ReadingState> statesAfter(int seconds) {
        return passAfter(seconds).nodes().stream().map(NodeState::readingState).toList();
    }

    /** The API server's clock is years from the operator's. */
    private void reportedAt(String node, long second) {
        cluster.report(node, 300);
        cluster.writeTimes.put(node, new WriteTimes(Instant.ofEpochSecond(second), null));
    }

    @ParameterizedTest
    @CsvSource({
        "0, WHOLE_NODE, 41",
        "15, WHOLE_NODE, 26",
        "20, WHOLE_NODE, 21",
        "21, UNCONFIRMED, 41",
        "9000, UNCONFIRMED, 41",
        "-60, UNCONFIRMED, 41"
    })
    void afterARestartOneReportConfirmsThoseThatAreOnSchedule(int age, ReadingState state, int staleAfter) {
        cluster.monitors.add(Fixtures.monitor("all", 1, "{}"));
        Stream.of("listed", "other").forEach(name -> cluster.putNode(name, "{}"));
        reportedAt("listed", 10_000 - age);
        reportedAt("other", 9995);
        assertThat(statesAfter(0)).containsOnly(ReadingState.UNCONFIRMED);

        reportedAt("other", 10_001);
        passAfter(1);
        assertThat(statesAfter(1)).containsExactly(state, ReadingState.WHOLE_NODE);
        assertThat(statesAfter(staleAfter - 3).get(0)).isEqualTo(state);
        assertThat(statesAfter(1).get(0)).isEqualTo(ReadingState.STALE);
    }

    @Test
    void afterARestartANodeThatIsOffIsConfirmedByTheTimeOfTheMetersWrite() {
        cluster.monitors.add(Fixtures.monitor("all", 1, "{}"));
        Stream.of("off", "other").forEach(name -> cluster.putNode(name, "{}"));
        cluster.putStatus("off", "{state: Stale, sequence: 7}");
        meterWrites("off", "state: Off");
        cluster.writeTimes.put("off", new WriteTimes(Instant.EPOCH, Instant.ofEpochSecond(9980)));
        assertThat(statesAfter(0).get(0)).isEqualTo(ReadingState.UNCONFIRMED);

        reportedAt("other", 10_001);
        passAfter(1);
        assertThat(statesAfter(1).get(0)).isEqualTo(ReadingState.OFF);
    }

    @Test
    void aMeterThatWasTurnedOffLeavesNothingBehind() {
        startWithReportingNodes("n1");
        cluster.meterInstalled = false;
        meterWrites("n1", "state: Stale");

        assertThat(settledAfter(1).report()).extracting("watts", "meter").containsExactly(300, null);
    }

    @Test
    void theMetersWritesShareTheWriteBudget() {
        String[] names = IntStream.range(0, 200).mapToObj(i -> "n" + i).toArray(String[]::new);
        startWithReportingNodes(names);
        assertThat(passAfter(1).intervalSeconds()).isEqualTo(10);

        Stream.of(names).forEach(name -> meterWrites(name, "state: Working, watts: 400"));
        Fleet fleet = passAfter(1);
        assertThat(fleet.intervalSeconds()).isEqualTo(20);
        assertThat(fleet.reportsPerSecond()).isBetween(26.6, 26.7);
    }

    @Test
    void aNodeIsToldThatItIsInABudgetOnceTheCrdCanHoldThat() {
        startWithReportingNodes("n1");
        cluster.currentCrds = false;
        cluster.budgets.add(
                Fixtures.parse("{metadata: {name: racks}, spec: {limitWatts: 1, perLabel: rack}}", PowerBudget.class));
        Supplier<Boolean> inBudget = () -> {
            passAfter(1);
            sendQueued();
            return cluster.nodePower("n1").getSpec().inBudget();
        };
        assertThat(inBudget.get()).isFalse();

        cluster.currentCrds = true;
        assertThat(inBudget.get()).isTrue();

        cluster.budgets.set(
                0, Fixtures.parse("{metadata: {name: rows}, spec: {limitWatts: 1, perLabel: row}}", PowerBudget.class));
        assertThat(inBudget.get()).isFalse();
    }
}
