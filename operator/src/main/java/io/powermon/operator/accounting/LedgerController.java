package io.powermon.operator.accounting;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.ledger.ingest.Memberships;
import io.powermon.ledger.ingest.NodeProblems;
import io.powermon.operator.config.LedgerConfig;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.node.Receipts;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.Leadership;
import io.powermon.operator.scheduling.Periodic;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's work for the ledger. It has its own thread and no say in liveness, so a database outage stops nothing else. */
@Singleton
public class LedgerController {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerController.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final LedgerHealth OFF = new LedgerHealth(LedgerHealth.State.Off, "");

    private final Ledger ledger;
    private final Leadership leadership;
    private final NodeSyncLoop syncLoop;
    private final LedgerHealthTracker tracker;
    private final ClusterClocks clocks;
    private final LedgerMaintenance maintenance;
    private final OwnerWatch owners;
    private final EnergyRecordIngester ingester;
    private final @Nullable JobAnnotator annotator;
    private final MonthToDate month;
    private final Periodic relist = new Periodic(Duration.ofDays(1));
    private final Periodic clockCheck = new Periodic(Duration.ofSeconds(10));
    private final Periodic roll = new Periodic(Duration.ofSeconds(10));
    private final Periodic annotation;
    private List<SharedIndexInformer<?>> informers = List.of();
    private boolean failing;

    /** In the last check of the clocks. Just after a start, too few have been heard from. */
    private boolean nodesHadASay;

    private volatile Map<String, String> storedProblems = Map.of();

    LedgerController(
            KubernetesClient client,
            ClusterCache cache,
            Leadership leadership,
            NodeSyncLoop syncLoop,
            Ledger ledger,
            Receipts receipts,
            MonthToDate month,
            LedgerHealthTracker tracker,
            OperatorConfig operator) {
        this.ledger = ledger;
        this.leadership = leadership;
        this.syncLoop = syncLoop;
        this.month = month;
        this.tracker = tracker;
        LedgerConfig config = operator.ledger();
        clocks = new ClusterClocks(client, ledger.clock());
        maintenance = new LedgerMaintenance(ledger, config.retentionMonths());
        // A twentieth of the write budget.
        annotation = new Periodic(Duration.ofSeconds(4));
        annotator = config.annotateJobs() ? new JobAnnotator(client, ledger, operator.writesPerSecond() / 5) : null;
        owners = new OwnerWatch(client, ledger, annotator);
        ingester = new EnergyRecordIngester(client, cache, ledger, receipts, clocks, operator.writesPerSecond());
    }

    public LedgerHealth health() {
        return ledger.isOn() ? tracker.health() : OFF;
    }

    /**
     * What is wrong with each node's deliveries, and what to do. A period that was set aside shows for a day and a wrong
     * clock for an hour, also across a restart and after the node has gone. Empty on a standby.
     */
    public Map<String, String> nodeProblems() {
        if (!leadership.isLeader()) {
            return Map.of();
        }
        Map<String, String> problems = new HashMap<>(storedProblems);
        problems.putAll(ingester.unreadable());
        return problems;
    }

    public void start() {
        if (ledger.isOn()) {
            tracker.reset();
            var thread = new Thread(this::run, "bookkeeper");
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void run() {
        try {
            while (true) {
                long start = System.nanoTime();
                TimeUnit.NANOSECONDS.sleep(
                        (attempt() ? PERIOD : AFTER_FAILURE).toNanos() - (System.nanoTime() - start));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean attempt() {
        try {
            pass();
            return true;
        } catch (SQLException e) {
            fail(Ledger.explain(e));
        } catch (KubernetesClientException e) {
            fail("the API server refused: " + ApiErrors.message(e));
        } catch (RuntimeException | LinkageError e) {
            LOG.debug("the pass failed", e);
            fail(e.toString());
        }
        return false;
    }

    private void fail(String cause) {
        if (!failing) {
            LOG.warn("the ledger fails, and the agents keep their energy until it works: {}", cause);
        }
        failing = true;
        tracker.failed(cause);
        month.forget();
    }

    private void pass() throws SQLException {
        if (!leadership.isLeader()) {
            standBy();
            return;
        }
        checkClock();
        if (informers.isEmpty()) {
            informers = Stream.concat(owners.informers().stream(), Stream.of(ingester.informer()))
                    .toList();
            informers.forEach(SharedIndexInformer::start);
            relist.done();
        }
        if (nodesHadASay) {
            maintenance.run();
        }
        // Asked before the flush, so that every pod's owner is in the ledger before its energy is.
        boolean watching = informers.stream().allMatch(informer -> informer.hasSynced() && informer.isWatching());
        if (!owners.flush()
                || relist.isDue()
                || informers.stream()
                        .anyMatch(informer ->
                                informer.stopped().toCompletableFuture().isDone())) {
            stopWatching();
            watching = false;
        }
        SyncResult pass = syncLoop.latest().orElse(null);
        if (watching
                && pass != null
                && (nodesHadASay || ledger.clock().problem().isEmpty())) {
            keepBooks(pass.fleet());
            if (!tracker.isRecording()) {
                LOG.info("the ledger is recording");
            }
            failing = false;
            tracker.recorded("energy is reaching the ledger"
                    + ledger.clock().problem().map("; "::concat).orElse(""));
        } else {
            tracker.waited();
        }
    }

    private void standBy() {
        stopWatching();
        month.forget();
        tracker.reset();
        try {
            checkClock(); // for its reports
        } catch (KubernetesClientException e) {
            LOG.debug("cannot check the clock", e);
        }
    }

    private void checkClock() {
        Optional<List<NodeState>> nodes =
                syncLoop.latest().map(pass -> pass.fleet().nodes());
        boolean enough = nodes.filter(ClusterClocks::areMostlyHeardFrom).isPresent();
        if (clockCheck.isDue() || (enough && !nodesHadASay)) {
            boolean agreed = ledger.clock().problem().isEmpty();
            clocks.check(nodes.orElse(List.of()));
            clockCheck.done();
            nodesHadASay = enough;
            if (agreed) {
                ledger.clock().problem().ifPresent(LOG::warn);
            }
        }
    }

    private void keepBooks(Fleet fleet) throws SQLException {
        boolean rollIsDue = roll.isDue() || !tracker.isRecording();
        if (rollIsDue) {
            ledger.change(sql -> Memberships.update(sql, memberships(fleet), ledger.now()));
            roll.done();
        }
        boolean posted = ingester.ingest();
        if (posted || rollIsDue) {
            storedProblems = ledger.write(sql -> NodeProblems.current(sql, ledger.now()));
        }
        month.refresh(posted);
        if (annotator != null && annotation.isDue()) {
            annotation.done();
            annotator.annotate();
        }
    }

    private Map<String, Memberships.Membership> memberships(Fleet fleet) {
        Map<String, Memberships.Membership> byNode = new HashMap<>();
        for (NodeState node : fleet.nodes()) {
            String monitor = node.spec().monitor();
            NodePower power = node.nodePower();
            if (monitor != null && power != null) {
                byNode.put(
                        node.name(),
                        new Memberships.Membership(
                                monitor,
                                Api.instant(node.spec().joinTime()).orElseGet(ledger::now),
                                Api.instant(power.getMetadata().getCreationTimestamp())
                                        .orElse(Instant.EPOCH)));
            }
        }
        return byNode;
    }

    private void stopWatching() {
        informers.forEach(SharedIndexInformer::stop);
        informers = List.of();
    }
}
