package io.powermon.operator.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.Receipt;
import io.powermon.ledger.backup.Backup;
import io.powermon.ledger.backup.Restore;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Span;
import io.powermon.operator.config.TestConfig;
import io.powermon.operator.controller.monitor.model.LedgerHealth.Reason;
import io.powermon.operator.controller.node.Receipts;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.sync.FleetSource;
import io.powermon.operator.kube.FakeCluster;
import io.powermon.operator.scheduling.FakeClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a real SQLite ledger. */
class LedgerControllerTest {
    private static final Receipt FIRST = new Receipt("e", 1);
    private static final String ONE_PERIOD = """
            {epoch: e, periods: [{sequence: 1, startTime: '2026-01-01T11:58:00Z', endTime: '2026-01-01T11:59:00Z',
              measuredMillis: 60000, monitor: all, scope: Node, pods: [{uid: pod-1, share: {activeJoules: 6000}}]}]}""";

    @TempDir
    Path root;

    private final FakeClock clock = new FakeClock();
    private final FakeAccountingClient api = new FakeAccountingClient(clock);
    private boolean leader = true;
    private boolean nodesListed = true;
    private NodeState node = Fixtures.nodeState("n1", ReadingState.WHOLE_NODE, "{}");
    private Receipts receipts;
    private MonthToDate month;
    private LedgerController controller;

    private final FleetSource fleets = new FleetSource() {
        @Override
        public boolean isLeader() {
            return leader;
        }

        @Override
        public Optional<Fleet> currentFleet() {
            return leader && nodesListed
                    ? Optional.of(new Fleet(List.of(node), List.of(node.monitor()), 1))
                    : Optional.empty();
        }
    };

    private void start(Path folder) {
        var config = TestConfig.withLedgerIn(folder);
        var ledger = new Ledger(config, clock);
        var tracker = new LedgerHealthTracker(clock);
        receipts = new Receipts(new FakeCluster(), config);
        month = new MonthToDate(ledger, tracker, clock);
        controller = new LedgerController(
                api,
                fleets,
                ledger,
                receipts,
                month,
                new BudgetHistory(ledger),
                new PodWorkloads(ledger, clock),
                tracker,
                config,
                clock);
        pass();
    }

    private Reason pass() {
        clock.advance(controller.runPass());
        return controller.health().state();
    }

    private List<String> monthsEnergy() {
        return month.rows().stream()
                .map(row -> row.names().get(0) + " " + row.energy().joules())
                .toList();
    }

    @Test
    void energyWaitsForTheListOfPodsAndSoFindsItsNamespace() {
        api.listed = false;
        start(root);
        api.putRecord("n1", ONE_PERIOD);
        assertThat(pass()).isEqualTo(Reason.Starting);
        assertThat(receipts.isCommitted("n1", FIRST)).isFalse();

        Pod pod = Fixtures.pod("{}");
        pod.getMetadata().setNamespace("lab");
        api.putWorkload(pod);
        api.listed = true;
        assertThat(pass()).isEqualTo(Reason.Recording);
        assertThat(receipts.isCommitted("n1", FIRST)).isTrue();
        assertThat(monthsEnergy()).contains("lab 6000");
    }

    @Test
    void podsAreListedOnlyAfterTheNodes() {
        nodesListed = false;
        start(root);
        assertThat(pass()).isEqualTo(Reason.Starting);
        assertThat(api.lists).isZero();

        nodesListed = true;
        assertThat(pass()).isEqualTo(Reason.Recording);
    }

    @Test
    void aFailingDatabaseGivesNoReceiptAndIsTriedEvery5Seconds() throws IOException {
        start(root.resolve("later"));
        api.putRecord("n1", ONE_PERIOD);

        assertThat(controller.runPass()).hasSeconds(5);
        assertThat(controller.health().state()).isEqualTo(Reason.LedgerFailing);
        assertThat(controller.health().message()).contains("Unable to open the database file");
        assertThat(receipts.isCommitted("n1", FIRST)).isFalse();

        Files.createDirectory(root.resolve("later"));
        assertThat(pass()).isEqualTo(Reason.Recording);
        assertThat(receipts.isCommitted("n1", FIRST)).isTrue();
    }

    @Test
    void aReplicaThatLosesTheLeaseStopsWatchingWritingAndShowingFigures() {
        start(root);
        api.putRecord("n1", ONE_PERIOD);
        api.putRecord("n2", "{epoch: e}");
        leader = false;

        assertThat(pass()).isEqualTo(Reason.Starting);
        assertThat(api.watching).isFalse();
        assertThat(receipts.isCommitted("n1", FIRST)).isFalse();
        assertThat(controller.nodeProblems()).isEmpty();
    }

    @Test
    void anUnreadableRecordBlocksNoOtherAndIsNamedUntilItIsDeleted() {
        start(root);
        api.putRecord("newer", "{epoch: e, periods: 7}");
        api.putRecord("n1", ONE_PERIOD);

        assertThat(pass()).isEqualTo(Reason.Recording);
        assertThat(receipts.isCommitted("n1", FIRST)).isTrue();
        assertThat(controller.nodeProblems().get("newer")).contains("upgrade the operator");

        api.deleteRecord("newer");
        assertThat(controller.nodeProblems()).isEmpty();
    }

    @Test
    void clocksThatDisagreeStopTheRecordingUntilTheNodesAreHeardFrom() {
        api.clockAhead = Duration.ofDays(3);
        node = Fixtures.nodeState("n1", ReadingState.UNCONFIRMED, "{}");
        start(root);
        assertThat(pass()).isEqualTo(Reason.Starting);

        node = Fixtures.nodeState("n1", ReadingState.WHOLE_NODE, "{}");
        assertThat(pass()).isEqualTo(Reason.Recording);
        assertThat(controller.health().message()).contains("the operator's clock is 3 days behind");
    }

    @Test
    void everythingIsListedAgainEachDay() {
        start(root);
        pass();
        assertThat(api.lists).isOne();

        clock.advance(Duration.ofDays(1));
        pass();
        assertThat(pass()).isEqualTo(Reason.Recording);
        assertThat(api.lists).isEqualTo(2);
    }

    @Test
    void aPodThatWentWhileItsWatchWasLostEndsWhenTheNextListBegan() throws Exception {
        start(root);
        Pod stays =
                Fixtures.parse("{metadata: {namespace: lab, name: a, uid: stays}, spec: {nodeName: n1}}", Pod.class);
        api.putWorkload(stays);
        api.putWorkload(
                Fixtures.parse("{metadata: {namespace: lab, name: b, uid: goes}, spec: {nodeName: n1}}", Pod.class));
        api.putWorkload(Fixtures.parse("{metadata: {name: n1}}", Node.class));
        pass();

        long listed = clock.instant().getEpochSecond();
        api.listener.onListBegun(Span.POD);
        api.listed = false;
        pass();
        api.putWorkload(stays);
        api.listed = true;
        assertThat(pass()).isEqualTo(Reason.Recording);

        try (Database database = Database.sqlite(root);
                LedgerSnapshot snapshot = database.snapshot()) {
            String endOf = "SELECT ends FROM spans WHERE object = ?";
            assertThat(Sql.number(snapshot.sql().select(endOf, "pod/goes"))).hasValue(listed);
            assertThat(Sql.number(snapshot.sql().select(endOf, "pod/stays"))).hasValue(Span.OPEN);
            assertThat(Sql.number(snapshot.sql().select(endOf, "node/n1"))).hasValue(Span.OPEN);
        }
    }

    @Test
    void aPodEndsAtTheListThatLacksItThoughEarlierListsFailed() throws Exception {
        start(root);
        api.putWorkload(
                Fixtures.parse("{metadata: {namespace: lab, name: b, uid: goes}, spec: {nodeName: n1}}", Pod.class));
        pass();
        clock.advance(Duration.ofDays(1));
        api.listed = false;
        pass();
        pass();
        assertThat(api.lists).isEqualTo(2);

        clock.advance(Duration.ofSeconds(50));
        long listed = clock.instant().getEpochSecond();
        api.listener.onListBegun(Span.POD);
        api.listed = true;
        assertThat(pass()).isEqualTo(Reason.Recording);

        try (Database database = Database.sqlite(root);
                LedgerSnapshot snapshot = database.snapshot()) {
            assertThat(Sql.number(snapshot.sql().select("SELECT ends FROM spans WHERE object = 'pod/goes'")))
                    .hasValue(listed);
        }
    }

    @Test
    void aRestoreIsNamedAndAllIsListedAgainBeforeMoreEnergyGoesIn() throws Exception {
        start(root);
        var backup = new ByteArrayOutputStream();
        Instant taken = clock.instant();
        try (Database database = Database.sqlite(root)) {
            try (LedgerSnapshot snapshot = database.snapshot()) {
                Backup.write(snapshot, backup, taken, false);
            }
            database.write(
                    taken,
                    sql -> Restore.apply(
                            sql, new ByteArrayInputStream(backup.toByteArray()), true, false, taken.plusSeconds(60)));
        }
        api.putRecord("n1", ONE_PERIOD);

        assertThat(pass()).isEqualTo(Reason.Starting);
        assertThat(receipts.isCommitted("n1", FIRST)).isFalse();
        assertThat(pass()).isEqualTo(Reason.Recording);
        assertThat(api.lists).isEqualTo(2);
        assertThat(controller.health().gaps())
                .singleElement()
                .extracting("message")
                .asString()
                .contains(taken + " to " + taken.plusSeconds(60));
    }

    @Test
    void aLabelWithTooManyValuesIsNamed() {
        start(root);
        for (int i = 1; i <= 3; i++) {
            api.putWorkload(Fixtures.parse(
                    "{metadata: {uid: pod-1%d, namespace: lab, name: a, labels: {team: t%1$d}}, spec: {nodeName: n%1$d}}"
                            .formatted(i),
                    Pod.class));
            api.putRecord("n" + i, ONE_PERIOD.replace("pod-1", "pod-1" + i));
        }
        pass();
        clock.advance(Duration.ofSeconds(10));
        pass();
        assertThat(controller.health().gaps())
                .singleElement()
                .extracting("message")
                .asString()
                .startsWith("label:team had too many values in 2026-01, in the namespace lab,");
    }

    @Test
    void aNodeThatCameAndWentDuringAnOutageIsMissed() throws Exception {
        start(root);
        try (Database database = Database.sqlite(root)) {
            database.change(clock.instant(), sql -> sql.execute("ALTER TABLE restores RENAME TO away"));
        }
        NodeState stays = node;
        node = Fixtures.nodeState("brief", ReadingState.WHOLE_NODE, "{}");
        IntStream.range(0, 20).forEach(any -> pass());
        node = stays;

        try (Database database = Database.sqlite(root)) {
            database.change(clock.instant(), sql -> sql.execute("ALTER TABLE away RENAME TO restores"));
            assertThat(pass()).isEqualTo(Reason.Recording);
            assertThat(database.<Optional<Long>>write(
                            clock.instant(),
                            sql -> Sql.number(
                                    sql.select("SELECT ends - starts FROM memberships WHERE node = 'brief'"))))
                    .hasValueSatisfying(seconds -> assertThat(seconds).isEqualTo(20));
        }
    }
}
