package io.powermon.operator.controller.sync;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMeter;
import io.powermon.kube.Leadership;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.BudgetEvaluator;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.budget.model.Pdu;
import io.powermon.operator.controller.budget.model.PduReadings;
import io.powermon.operator.controller.budget.model.PriorityReporters;
import io.powermon.operator.controller.budget.model.Workloads;
import io.powermon.operator.controller.drift.AgentRestarter;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.NodeReconciler;
import io.powermon.operator.controller.node.NodeWriter;
import io.powermon.operator.controller.node.Receipts;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.taint.NodeTainter;
import io.powermon.operator.kube.ApiServerHealth;
import io.powermon.operator.kube.ClusterView;
import io.powermon.operator.kube.PerTerm;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.StatusPatch;
import io.powermon.operator.kube.write.WriteQueue;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the node pass: it updates every node's state from the caches, decides drift restarts, evaluates the budgets, decides taints, and
 * publishes the {@link SyncResult}. It only queues its writes, so a slow API server does not delay it.
 *
 * <p>One pass covers all nodes, because a reconciler for each node would not hold 5,000.
 */
@Singleton
public class NodeSyncLoop implements FleetSource {
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private static final Duration RESULT_LIFETIME = Duration.ofSeconds(10);

    private final ClusterView cluster;
    private final ApiServerHealth apiServer;
    private final Leadership leadership;
    private final WriteQueue queue;
    private final Receipts receipts;
    private final ReconcileTriggers triggers;
    private final OperatorClock clock;
    private final NodeReconciler nodeReconciler;
    private final AgentRestarter restarter;
    private final NodeTainter tainter;
    private final BudgetRecorder recorder;
    private final PriorityReporters priorityReporters;
    private final PduReadings pduReadings = new PduReadings();
    private final StaleMeterMarker meterMarker;
    private final Supplier<BudgetEvaluator> budgetEvaluator;
    private volatile @Nullable TimedResult latest;

    private record TimedResult(SyncResult result, long startNanos) {}

    NodeSyncLoop(
            KubernetesClient client,
            ClusterView cluster,
            ApiServerHealth apiServer,
            Leadership leadership,
            Events events,
            WriteQueue queue,
            Receipts receipts,
            ReconcileTriggers triggers,
            Workloads workloads,
            BudgetRecorder recorder,
            OperatorConfig config,
            OperatorClock clock) {
        this.cluster = cluster;
        this.apiServer = apiServer;
        this.leadership = leadership;
        this.queue = queue;
        this.receipts = receipts;
        this.triggers = triggers;
        this.recorder = recorder;
        this.clock = clock;
        var writer = new NodeWriter(client);
        nodeReconciler = new NodeReconciler(cluster, writer::send, queue, receipts, config.writesPerSecond(), clock);
        restarter = new AgentRestarter(client, cluster, writer, events, queue);
        tainter = new NodeTainter(writer, queue, events, clock);
        meterMarker = new StaleMeterMarker(
                (meter, status) -> StatusPatch.replaceIfUnchanged(client, meter, status), queue, clock);
        priorityReporters = new PriorityReporters(config.writesPerSecond());
        budgetEvaluator = new PerTerm<>(leadership::term, () -> new BudgetEvaluator(workloads));
    }

    /** Empty unless this replica leads, its caches are current, and the last pass began within 10 s. */
    public Optional<SyncResult> latest() {
        return Optional.ofNullable(latest)
                .filter(pass -> isLeader()
                        && apiServer.healthySince().isPresent()
                        && clock.since(pass.startNanos).compareTo(RESULT_LIFETIME) <= 0)
                .map(TimedResult::result);
    }

    @Override
    public boolean isLeader() {
        return leadership.isLeader();
    }

    @Override
    public Optional<Fleet> currentFleet() {
        return latest().map(SyncResult::fleet);
    }

    /** Why the leader has no {@link #latest}, for a status. Empty on a standby, which writes none. */
    public Optional<String> whyNoResult() {
        if (!isLeader() || latest().isPresent()) {
            return Optional.empty();
        }
        return Optional.of("the operator cannot confirm the figures: "
                + apiServer.problem().orElse("it has not finished a pass over the nodes")
                + "; if that lasts, see its log");
    }

    public void runPass() {
        try {
            pass();
        } catch (RuntimeException e) {
            latest = null; // an old result must not be taken for a current one
            throw e;
        } finally {
            triggers.passEnded();
        }
    }

    private void pass() {
        OptionalLong healthySince = apiServer.healthySince();
        if (healthySince.isEmpty()) {
            latest = null;
            return;
        }
        long nowNanos = clock.nanoTime();
        Fleet fleet = nodeReconciler.observe(healthySince.getAsLong(), nowNanos);
        boolean metersAreListed = cluster.hasListedMeters(); // asked first, because the list may arrive in between
        List<PowerMeter> meters = cluster.meters();
        Map<String, Map<String, List<Pdu>>> pdus = pduReadings.update(meters, healthySince.getAsLong(), nowNanos);
        if (!isLeader()) {
            latest = null;
            return;
        }
        Instant now = clock.instant();
        queue.leaveForAgents(fleet.reportsPerSecond() + receipts.recordsPerSecond(fleet) + statusesPerSecond(meters));
        Map<String, RestartDecision> restarts = restarter.reconcile(fleet, now, nowNanos);

        boolean budgetsAreListed = cluster.hasListedBudgets();
        List<PowerBudget> budgets = cluster.budgets();
        boolean budgetsAreCurrent = (apiServer.isWatchingBudgets() || budgets.isEmpty())
                && (metersAreListed || budgets.stream().noneMatch(BudgetStatusBuilder::hasHadPdus));
        Map<String, BudgetEvaluation> evaluations = budgetsAreCurrent
                ? budgetEvaluator.get().evaluate(budgets, fleet.nodes(), pdus, now, nowNanos)
                : Map.of();

        latest = new TimedResult(new SyncResult(fleet, restarts, evaluations, budgetsAreCurrent, now), nowNanos);
        nodeReconciler.reconcile(
                priorityReporters.choose(evaluations.values(), fleet.intervalSeconds(), nowNanos), now, nowNanos);
        if (budgetsAreCurrent && budgetsAreListed) {
            tainter.reconcile(fleet, evaluations.values(), nowNanos);
        }
        meterMarker.reconcile(pduReadings.overdueMeters());
        recorder.record(evaluations.values(), nowNanos);
    }

    private static double statusesPerSecond(List<PowerMeter> meters) {
        return meters.stream()
                .map(PowerMeter::getStatus)
                .filter(status -> status != null && status.intervalSeconds() > 0)
                .mapToDouble(status -> 1.0 / status.intervalSeconds())
                .sum();
    }
}
