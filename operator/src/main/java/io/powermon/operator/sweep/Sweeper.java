package io.powermon.operator.sweep;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.operator.budget.BudgetJudge;
import io.powermon.operator.budget.BudgetOutcome;
import io.powermon.operator.budget.ExpressLane;
import io.powermon.operator.cluster.ClusterCache;
import io.powermon.operator.cluster.Events;
import io.powermon.operator.cluster.Leadership;
import io.powermon.operator.cluster.Sight;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.drift.DriftGuard;
import io.powermon.operator.drift.Verdict;
import io.powermon.operator.fleet.Fleet;
import io.powermon.operator.fleet.FleetKeeper;
import io.powermon.operator.fleet.NodeWriter;
import io.powermon.operator.fleet.Receipts;
import io.powermon.operator.fleet.WritePace;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Goes over the cached nodes once a second. Acting on the whole state, not on each event, puts every per-node
 * write behind one pace.
 */
@Singleton
public class Sweeper {
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private final Sight sight;
    private final Leadership leadership;
    private final WritePace pace;
    private final Receipts receipts;
    private final FleetKeeper keeper;
    private final DriftGuard driftGuard;
    private final ClusterCache cache;
    private final ExpressLane expressLane;
    private final BudgetJudge budgets = new BudgetJudge();
    private volatile @Nullable Sweep latest;

    Sweeper(
            KubernetesClient client,
            ClusterCache cache,
            Sight sight,
            Leadership leadership,
            Events events,
            Receipts receipts,
            OperatorConfig config) {
        this.cache = cache;
        this.receipts = receipts;
        this.sight = sight;
        this.leadership = leadership;
        expressLane = new ExpressLane(config.writesPerSecond());
        var writer = new NodeWriter(client);
        pace = new WritePace(config.writesPerSecond(), System.nanoTime());
        keeper = new FleetKeeper(cache, writer, pace, receipts, config.writesPerSecond());
        driftGuard = new DriftGuard(client, cache, writer, events, pace);
    }

    /** Empty unless this replica leads and can see the cluster. */
    public Optional<Sweep> latest() {
        return leadership.isLeader() && sight.clearSince().isPresent() ? Optional.ofNullable(latest) : Optional.empty();
    }

    public void sweep() {
        try {
            pass();
        } catch (RuntimeException e) {
            latest = null; // an old sweep must not pass for a current one
            throw e;
        }
    }

    private void pass() {
        OptionalLong clearSince = sight.clearSince();
        if (clearSince.isEmpty()) {
            latest = null;
            return;
        }
        long nowNanos = System.nanoTime();
        Fleet fleet = keeper.survey(clearSince.getAsLong(), nowNanos);
        if (!leadership.isLeader()) {
            latest = null;
            budgets.forget();
            return;
        }
        Instant now = Instant.now();
        pace.refill(fleet.reportsPerSecond() + receipts.handOversPerSecond(fleet), nowNanos);
        Map<String, Verdict> verdicts = driftGuard.review(fleet, now, nowNanos);
        if (!keeper.markSilentNodes(fleet, nowNanos)) {
            fleet = keeper.survey(clearSince.getAsLong(), nowNanos);
        }
        Map<String, BudgetOutcome> outcomes = budgets.judge(cache.budgets(), fleet.nodes(), now, nowNanos);
        latest = new Sweep(fleet, verdicts, outcomes);
        keeper.assign(expressLane.choose(outcomes.values(), fleet.intervalSeconds(), nowNanos), now, nowNanos);
    }
}
