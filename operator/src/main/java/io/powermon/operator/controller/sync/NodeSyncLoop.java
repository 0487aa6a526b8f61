package io.powermon.operator.controller.sync;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.PowerBudget;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.BudgetEvaluator;
import io.powermon.operator.controller.budget.model.PriorityReporters;
import io.powermon.operator.controller.drift.AgentRestarter;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.NodeReconciler;
import io.powermon.operator.controller.node.NodeWriter;
import io.powermon.operator.controller.node.Receipts;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.kube.ApiServerHealth;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.Leadership;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.WriteQueue;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Goes over the cached nodes once a second. It only queues its writes, so a slow API server delays no judgement.
 */
@Singleton
public class NodeSyncLoop {
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private static final long LONGEST_USE_NANOS = Duration.ofSeconds(10).toNanos();

    private final ApiServerHealth apiServer;
    private final Leadership leadership;
    private final WriteQueue queue;
    private final Receipts receipts;
    private final NodeReconciler nodeReconciler;
    private final AgentRestarter restarter;
    private final ClusterCache cache;
    private final PriorityReporters priorityReporters;
    private final BudgetEvaluator budgets = new BudgetEvaluator();
    private volatile @Nullable TimedResult latest;
    private String term = "";

    private record TimedResult(SyncResult pass, long startNanos) {}

    NodeSyncLoop(
            KubernetesClient client,
            ClusterCache cache,
            ApiServerHealth apiServer,
            Leadership leadership,
            Events events,
            WriteQueue queue,
            Receipts receipts,
            OperatorConfig config) {
        this.cache = cache;
        this.receipts = receipts;
        this.apiServer = apiServer;
        this.leadership = leadership;
        priorityReporters = new PriorityReporters(config.writesPerSecond());
        var writer = new NodeWriter(client);
        this.queue = queue;
        nodeReconciler = new NodeReconciler(cache, writer, queue, receipts, config.writesPerSecond());
        restarter = new AgentRestarter(client, cache, writer, events, queue);
    }

    /** Empty unless this replica leads, can see the cluster, and has swept it in the last 10 s. */
    public Optional<SyncResult> latest() {
        return Optional.ofNullable(latest)
                .filter(result -> leadership.isLeader()
                        && apiServer.healthySince().isPresent()
                        && System.nanoTime() - result.startNanos <= LONGEST_USE_NANOS)
                .map(TimedResult::pass);
    }

    /** Why the leader has no sweep, for a status. Empty on a standby, which writes none. */
    public Optional<String> whyNoResult() {
        if (!leadership.isLeader() || latest().isPresent()) {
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
            latest = null; // an old sweep must not pass for a current one
            throw e;
        }
    }

    private void pass() {
        OptionalLong healthySince = apiServer.healthySince();
        if (healthySince.isEmpty()) {
            latest = null;
            return;
        }
        long nowNanos = System.nanoTime();
        Fleet fleet = nodeReconciler.observe(healthySince.getAsLong(), nowNanos);
        if (!leadership.isLeader()) {
            latest = null;
            return;
        }
        // A leader that only missed a renewal keeps its history, which may be ahead of the statuses.
        if (!leadership.term().equals(term)) {
            term = leadership.term();
            budgets.forget();
        }
        Instant now = Instant.now();
        queue.leaveForAgents(fleet.reportsPerSecond() + receipts.handOversPerSecond(fleet));
        Map<String, RestartDecision> decisions = restarter.reconcile(fleet, now, nowNanos);
        List<PowerBudget> known = cache.budgets();
        boolean current = apiServer.isWatchingBudgets() || known.isEmpty();
        Map<String, BudgetEvaluation> evaluations =
                current ? budgets.evaluate(known, fleet.nodes(), now, nowNanos) : Map.of();
        latest = new TimedResult(new SyncResult(fleet, decisions, evaluations, current, now), nowNanos);
        nodeReconciler.reconcile(
                priorityReporters.choose(evaluations.values(), fleet.intervalSeconds(), nowNanos), now, nowNanos);
    }
}
