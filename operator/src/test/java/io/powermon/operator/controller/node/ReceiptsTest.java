package io.powermon.operator.controller.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Accounting;
import io.powermon.api.Receipt;
import io.powermon.operator.config.TestConfig;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.FakeCluster;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReceiptsTest {
    private final FakeCluster cluster = new FakeCluster();
    private final Receipts receipts = new Receipts(cluster, TestConfig.withLedgerIn(Path.of("unused")));
    private final NodeState node = Fixtures.nodeState("n1", ReadingState.WHOLE_NODE, "{}");

    @Test
    void aCommitWakesTheNodePassWhichPutsItInTheSpec() {
        receipts.committed("n1", new Receipt("e", 7));

        assertThat(cluster.takeChangedNodes()).containsExactly("n1");
        assertThat(receipts.addTo(node.spec(), node).receipt()).isEqualTo(new Receipt("e", 7));
    }

    @Test
    void aReceiptCoversOnlyEarlierPeriodsOfItsNodeAndEpoch() {
        receipts.committed("n1", new Receipt("e", 7));

        assertThat(receipts.isCommitted("n1", new Receipt("e", 7))).isTrue();
        assertThat(receipts.isCommitted("n1", new Receipt("e", 8))).isFalse();
        assertThat(receipts.isCommitted("n1", new Receipt("new disk", 1))).isFalse();
        assertThat(receipts.isCommitted("n2", new Receipt("e", 1))).isFalse();
    }

    @Test
    void aLaterReceiptFromAnotherLeaderWins() {
        receipts.committed("n1", new Receipt("e", 7));
        cluster.putSpec("n1", node.spec().withReceipt(new Receipt("e", 9)));

        assertThat(receipts.isCommitted("n1", new Receipt("e", 9))).isTrue();
    }

    @Test
    void agentsAccountAndUseTheWriteBudgetOnlyWithALedger() {
        var off = new Receipts(cluster, TestConfig.withoutLedger());
        var fleet = new Fleet(Collections.nCopies(360, node), List.of(node.monitor()), 20);

        assertThat(receipts.addTo(node.spec(), node).accounting()).isEqualTo(Accounting.DEFAULTS);
        assertThat(receipts.recordsPerSecond(fleet)).isEqualTo(3);
        assertThat(off.addTo(node.spec(), node).accounting()).isNull();
        assertThat(off.recordsPerSecond(fleet)).isZero();
    }
}
