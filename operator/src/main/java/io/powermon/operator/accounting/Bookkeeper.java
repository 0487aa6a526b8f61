package io.powermon.operator.accounting;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.powermon.api.Api;
import io.powermon.ledger.posting.Memberships;
import io.powermon.ledger.posting.Retention;
import io.powermon.operator.cluster.ApiErrors;
import io.powermon.operator.cluster.ClusterCache;
import io.powermon.operator.cluster.Leadership;
import io.powermon.operator.config.LedgerConfig;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.fleet.Fleet;
import io.powermon.operator.fleet.Member;
import io.powermon.operator.fleet.Receipts;
import io.powermon.operator.sweep.Sweep;
import io.powermon.operator.sweep.Sweeper;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's work for the ledger. It has its own thread and no say in liveness, so a database outage stops nothing else. */
@Singleton
public class Bookkeeper {
    private static final Logger LOG = LoggerFactory.getLogger(Bookkeeper.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final LedgerHealth STARTING = new LedgerHealth(
            LedgerHealth.State.Starting,
            "the operator is listing pods, ReplicaSets, Jobs and EnergyRecords; if that lasts, see its log");

    private final Ledger ledger;
    private final LedgerConfig config;
    private final Leadership leadership;
    private final Sweeper sweeper;
    private final OwnerWatch owners;
    private final Intake intake;
    private final JobAnnotator annotator;
    private final MonthToDate month;
    private final Periodic relist = new Periodic(Duration.ofDays(1));
    private final Periodic roll = new Periodic(Duration.ofSeconds(10));
    private final Periodic expiry = new Periodic(Duration.ofMinutes(15));
    private final Periodic annotation;
    private final Periodic silence = new Periodic(Duration.ofMinutes(1));
    private List<SharedIndexInformer<?>> informers = List.of();
    private volatile LedgerHealth health;

    Bookkeeper(
            KubernetesClient client,
            ClusterCache cache,
            Leadership leadership,
            Sweeper sweeper,
            Ledger ledger,
            Receipts receipts,
            MonthToDate month,
            OperatorConfig operator) {
        this.ledger = ledger;
        this.leadership = leadership;
        this.sweeper = sweeper;
        this.month = month;
        config = operator.ledger();
        owners = new OwnerWatch(client, ledger, config.annotateJobs());
        intake = new Intake(client, cache, ledger, receipts, operator.writesPerSecond());
        // A twentieth of the write budget.
        annotation = new Periodic(Duration.ofSeconds(4));
        annotator = new JobAnnotator(client, ledger, operator.writesPerSecond() / 5);
        health = ledger.isOn() ? STARTING : new LedgerHealth(LedgerHealth.State.Off, "");
    }

    public LedgerHealth health() {
        return health;
    }

    public void start() {
        if (ledger.isOn()) {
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
        if (health.state() != LedgerHealth.State.LedgerFailing) {
            LOG.warn("the ledger fails, and the agents keep their energy until it works: {}", cause);
        }
        health = new LedgerHealth(
                LedgerHealth.State.LedgerFailing, "the agents keep their energy until the ledger works: " + cause);
        month.forget();
    }

    private void pass() throws SQLException {
        if (!leadership.isLeader()) {
            stopWatching();
            month.forget();
            health = STARTING;
            return;
        }
        if (informers.isEmpty()) {
            informers = Stream.concat(owners.informers().stream(), Stream.of(intake.informer()))
                    .toList();
            informers.forEach(SharedIndexInformer::start);
            relist.done();
        }
        // Before any other write, since it may be what frees a full disk.
        if (expiry.isDue()
                && !ledger.write(sql -> Retention.step(sql, config.retentionMonths(), ledger.zone(), Instant.now()))) {
            expiry.done();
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
        Sweep sweep = sweeper.latest().orElse(null);
        if (watching && sweep != null) {
            keepBooks(sweep.fleet());
            if (health.state() != LedgerHealth.State.Recording) {
                LOG.info("the ledger is recording");
            }
            health = new LedgerHealth(LedgerHealth.State.Recording, "energy is reaching the ledger");
            silence.done();
        } else if (silence.isDue()) {
            health = STARTING;
            month.forget();
        }
    }

    private void keepBooks(Fleet fleet) throws SQLException {

        if (roll.isDue() || health.state() != LedgerHealth.State.Recording) {
            ledger.change(sql -> Memberships.update(sql, memberships(fleet), Instant.now()));
            roll.done();
        }
        month.refresh(intake.post());
        if (config.annotateJobs() && annotation.isDue()) {
            annotation.done();
            annotator.annotate();
        }
    }

    private static Map<String, Memberships.Membership> memberships(Fleet fleet) {
        Map<String, Memberships.Membership> byNode = new HashMap<>();
        for (Member member : fleet.nodes()) {
            String monitor = member.spec().monitor();
            if (monitor != null) {
                byNode.put(
                        member.name(),
                        new Memberships.Membership(
                                monitor, Api.instant(member.spec().joinTime()).orElseGet(Instant::now)));
            }
        }
        return byNode;
    }

    private void stopWatching() {
        informers.forEach(SharedIndexInformer::stop);
        informers = List.of();
    }
}
