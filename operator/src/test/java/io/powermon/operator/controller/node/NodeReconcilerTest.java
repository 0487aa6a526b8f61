package io.powermon.operator.controller.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.api.Api;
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
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.FakeClock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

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
            cluster.putStatus(node.name(), "{state: %s, reason: '%s'}".formatted(clear.state(), clear.reason()));
        }
        return Optional.empty();
    }

    private Fleet passAfter(int seconds, String... priorityReporters) {
        clock.advanceSeconds(seconds);
        Fleet fleet = reconciler.observe(0, clock.nanoTime());
        reconciler.reconcile(Set.of(priorityReporters), clock.instant(), clock.nanoTime());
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
        assertThat(priorities()).containsExactly(WritePriority.PROMPT);
        sendQueued();
        passAfter(1, "n2");
        assertThat(cluster.nodePower("n2").getSpec().express()).isTrue();

        passAfter(1);
        sendQueued();
        assertThat(cluster.nodePower("n2").getSpec().express()).isFalse();
    }

    @Test
    void aLabelThatANewBudgetUsesIsCopiedLast() {
        startWithReportingNodes("n1");
        cluster.budgets.add(Fixtures.parse("{spec: {perLabel: rack}}", PowerBudget.class));

        passAfter(1);
        assertThat(priorities()).containsExactly(WritePriority.COPIED_LABELS);
        sendQueued();
        assertThat(cluster.nodePower("n1").getMetadata().getLabels()).isEqualTo(Map.of("rack", "r1"));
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
}
