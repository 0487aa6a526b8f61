package io.powermon.operator.controller.budget;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.kube.Leadership;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.BudgetEvents;
import io.powermon.operator.controller.budget.model.BudgetMessages;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.budget.model.BudgetStatusDiff;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.ReconcileTriggers;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.PerTerm;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.StatusPublisher;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Writes a budget's status and Events from the latest node pass. Each pass triggers it. */
@ControllerConfiguration(name = "powerbudget")
public class PowerBudgetReconciler implements Reconciler<PowerBudget> {
    private static final int MAX_EVENTS_AT_ONCE = 3;

    /** etcd stores the whole object at each write, so a budget with 5,000 groups is written at most every 25 s. */
    private static final Duration GAP_PER_UNLISTED_GROUP = Duration.ofMillis(5);

    private final NodeSyncLoop syncLoop;
    private final ReconcileTriggers triggers;
    private final ClusterCache cache;
    private final StatusPublisher statuses;
    private final Events events;
    private final OperatorClock clock;
    private final String runbookUrl;
    private final Supplier<Map<String, BudgetEvents>> announcedInTerm;

    PowerBudgetReconciler(
            NodeSyncLoop syncLoop,
            ReconcileTriggers triggers,
            ClusterCache cache,
            Leadership leadership,
            StatusPublisher statuses,
            Events events,
            OperatorConfig config,
            OperatorClock clock) {
        this.syncLoop = syncLoop;
        this.triggers = triggers;
        this.cache = cache;
        this.statuses = statuses;
        this.events = events;
        this.clock = clock;
        runbookUrl = config.runbookUrl();
        announcedInTerm = new PerTerm<>(leadership::term, ConcurrentHashMap::new);
    }

    @Override
    public List<EventSource<?, PowerBudget>> prepareEventSources(EventSourceContext<PowerBudget> context) {
        return List.of(cache.shareBudgets(context), triggers.afterEachPass(context, Duration.ZERO));
    }

    @Override
    public UpdateControl<PowerBudget> reconcile(PowerBudget budget, Context<PowerBudget> context) {
        SyncResult pass = syncLoop.latest().orElse(null);
        if (pass == null) {
            syncLoop.whyNoResult().ifPresent(cause -> expire(budget, cause));
        } else if (!pass.evaluatedAllBudgets()) {
            expire(budget, "the operator cannot watch PowerBudgets, or has yet to list the PowerMeters; see its log");
        } else {
            BudgetEvaluation evaluation =
                    pass.budgets().get(budget.getMetadata().getName());
            if (evaluation != null && isSameSpec(evaluation.budget().getMetadata(), budget.getMetadata())) {
                announce(budget, evaluation, pass);
                publish(budget, BudgetStatusBuilder.status(budget, evaluation, clock.instant()));
            }
        }
        return UpdateControl.noUpdate();
    }

    private static boolean isSameSpec(ObjectMeta evaluated, ObjectMeta current) {
        return evaluated.getUid().equals(current.getUid())
                && evaluated.getGeneration().equals(current.getGeneration());
    }

    private void expire(PowerBudget budget, String cause) {
        statuses.expire(
                budget,
                PowerBudgetStatus::updateTime,
                current -> BudgetStatusBuilder.unconfirmed(current, "Unconfirmed", cause, clock.instant()));
    }

    private void publish(PowerBudget budget, PowerBudgetStatus status) {
        statuses.offer(
                budget,
                status,
                BudgetStatusDiff.between(budget.getStatus(), status),
                GAP_PER_UNLISTED_GROUP.multipliedBy(status.unlistedGroups().size()));
    }

    private void announce(PowerBudget budget, BudgetEvaluation evaluation, SyncResult pass) {
        if (budget.getSpec() == null) {
            return;
        }
        Map<String, BudgetEvents> announcedByUid = announcedInTerm.get();
        if (announcedByUid.size() > pass.budgets().size()) {
            announcedByUid
                    .keySet()
                    .retainAll(pass.budgets().values().stream()
                            .map(evaluated -> evaluated.budget().getMetadata().getUid())
                            .collect(toSet()));
        }
        BudgetEvents announced = announcedByUid.computeIfAbsent(
                budget.getMetadata().getUid(), uid -> new BudgetEvents(budget.getStatus()));
        announced
                .newlyUnmatchedOverrides(evaluation)
                .ifPresent(problem -> events.warning(budget, "UnmatchedOverride", problem));
        announced.changedGroups(evaluation).stream().limit(MAX_EVENTS_AT_ONCE).forEach(group -> {
            String reason = "Budget" + group.state();
            String message = BudgetMessages.forEvent(group, evaluation, runbookUrl);
            if (group.state() == PowerBudgetStatus.State.Within) {
                events.normal(budget, reason, message);
            } else {
                events.warning(budget, reason, message);
            }
        });
        announced.taintChanges(evaluation).forEach(change -> events.normal(budget, change.reason(), change.message()));
    }
}
