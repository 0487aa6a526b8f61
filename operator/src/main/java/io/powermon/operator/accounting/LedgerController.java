package io.powermon.operator.accounting;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.monitor.AccountingStatus;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.node.Receipts;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.sync.FleetSource;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Scheduler;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the ledger pass on the leader, once a second: it checks the clocks, expires old rows, and writes the budgets' history, owners and then
 * energy. It reports how that goes as a {@link LedgerHealth}. It has its own thread and does not affect liveness, so a
 * database outage stops nothing else.
 */
@Singleton
public class LedgerController implements AccountingStatus {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerController.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final LedgerHealth OFF = new LedgerHealth(LedgerHealth.Reason.Off, "");

    private final FleetSource fleets;
    private final Ledger ledger;
    private final MonthToDate month;
    private final LedgerHealthTracker tracker;
    private final OperatorClock clock;
    private final ClusterClocks clusterClocks;
    private final LedgerMaintenance maintenance;
    private final AccountingWatches watches;
    private final LedgerRecorder recorder;
    private final MonthKeeper months;
    private final BudgetHistory history;
    private final PodWorkloads workloads;
    private boolean failing;

    LedgerController(
            AccountingClient client,
            FleetSource fleets,
            Ledger ledger,
            Receipts receipts,
            MonthToDate month,
            BudgetHistory history,
            PodWorkloads workloads,
            LedgerHealthTracker tracker,
            OperatorConfig config,
            OperatorClock clock) {
        this.fleets = fleets;
        this.ledger = ledger;
        this.month = month;
        this.history = history;
        this.workloads = workloads;
        this.tracker = tracker;
        this.clock = clock;
        clusterClocks = new ClusterClocks(client, ledger.clock(), clock);
        maintenance = new LedgerMaintenance(ledger, config.ledger().retentionMonths(), clock);
        JobAnnotator annotator = config.ledger().annotateJobs()
                ? new JobAnnotator(client, ledger, config.writesPerSecond(), clock)
                : null;
        var ingester = new EnergyRecordIngester(client, ledger, receipts, clusterClocks, config.writesPerSecond());
        watches = new AccountingWatches(client, ledger, new OwnerWatch(ledger, annotator), ingester, clock);
        recorder = new LedgerRecorder(ledger, ingester, month, annotator, clock);
        months = new MonthKeeper(ledger, client, config.ledger().closeAfterDays(), clock);
    }

    @Override
    public LedgerHealth health() {
        return ledger.upgradeProgress()
                .map(progress -> new LedgerHealth(
                        LedgerHealth.Reason.Starting,
                        "the ledger is being upgraded, and " + progress + "; the agents keep their energy meanwhile"))
                .orElseGet(() -> ledger.isOn() ? tracker.health() : OFF);
    }

    @Override
    public Map<String, String> nodeProblems() {
        return fleets.isLeader() ? recorder.nodeProblems() : Map.of();
    }

    public void start(Scheduler scheduler) {
        if (ledger.isOn()) {
            tracker.reset();
            scheduler.repeatUnwatched(this::runPass);
        }
    }

    /** Returns the pause before the next. */
    Duration runPass() {
        long start = clock.nanoTime();
        return (tryPass() ? PERIOD : AFTER_FAILURE).minus(clock.since(start));
    }

    private boolean tryPass() {
        try {
            if (fleets.isLeader() && ledger.isPaused()) {
                tracker.failed("accounting.paused is set");
            } else if (fleets.isLeader()) {
                lead();
            } else {
                standBy();
            }
            return true;
        } catch (LedgerRestored e) {
            LOG.info("the ledger has been restored; listing all objects again");
            stopRecording();
            return true;
        } catch (JdbiException e) {
            fail(Ledger.explain(e));
        } catch (KubernetesClientException e) {
            fail("a request to the API server failed: " + ApiErrors.message(e));
        } catch (RuntimeException | LinkageError e) {
            LOG.debug("the pass failed", e);
            fail(e.toString());
        }
        return false;
    }

    private void lead() {
        if (!tracker.isRecording()) {
            fleets.currentFleet().ifPresent(recorder::remember);
        }
        clusterClocks.checkIfDue(fleets.currentFleet());
        // A list of every pod would slow the lists that monitoring waits for after a restart.
        if (fleets.currentFleet().isPresent()) {
            watches.start();
        }
        if (clusterClocks.includedMostNodes()) {
            maintenance.run();
        }
        history.flush();
        boolean hasAllObjects = watches.flush();
        workloads.lookUp();
        Optional<Fleet> fleet = fleets.currentFleet();
        Optional<String> clockProblem = ledger.clock().problem();
        // While two clocks disagree, only the nodes can tell which is right.
        if (!hasAllObjects || fleet.isEmpty() || (clockProblem.isPresent() && !clusterClocks.includedMostNodes())) {
            tracker.waited();
            return;
        }
        recorder.record(fleet.get(), !tracker.isRecording());
        if (clusterClocks.includedMostNodes()) {
            months.run(fleet.get());
        }
        if (!tracker.isRecording()) {
            LOG.info("the ledger is recording");
        }
        failing = false;
        tracker.recorded(
                "energy is reaching the ledger" + clockProblem.map("; "::concat).orElse(""),
                recorder.gaps(),
                months.unclosed());
    }

    private void stopRecording() {
        watches.stop();
        month.forget();
        tracker.reset();
    }

    private void standBy() {
        stopRecording();
        try {
            clusterClocks.checkIfDue(fleets.currentFleet()); // a standby serves reports too
        } catch (KubernetesClientException e) {
            LOG.debug("cannot check the clock", e);
        }
    }

    private void fail(String cause) {
        if (!failing) {
            LOG.warn("the ledger fails, and the agents keep their energy until it works: {}", cause);
        }
        failing = true;
        tracker.failed(cause);
        month.forget();
    }
}
