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
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.BudgetEvents;
import io.powermon.operator.controller.budget.model.BudgetMessages;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.controller.sync.Ticks;
import io.powermon.operator.kube.Leadership;
import io.powermon.operator.kube.write.Events;
import io.powermon.operator.kube.write.StatusPublisher;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** Publishes what the latest sweep found for a budget, as its status and as Events. */
@ControllerConfiguration(name = "powerbudget")
public class PowerBudgetReconciler implements Reconciler<PowerBudget> {
    private static final int MAX_EVENTS_AT_ONCE = 3;

    /** etcd stores the whole object at each write, so a budget with 5,000 groups is written at most every 25 s. */
    private static final Duration GAP_PER_UNLISTED_GROUP = Duration.ofMillis(5);

    private final NodeSyncLoop sweeper;
    private final Leadership leadership;
    private final StatusPublisher statuses;
    private final Events events;
    private final Map<String, BudgetEvents> newsByUid = new ConcurrentHashMap<>();
    private final AtomicReference<String> term = new AtomicReference<>("");

    PowerBudgetReconciler(NodeSyncLoop sweeper, Leadership leadership, StatusPublisher statuses, Events events) {
        this.sweeper = sweeper;
        this.leadership = leadership;
        this.statuses = statuses;
        this.events = events;
    }

    @Override
    public List<EventSource<?, PowerBudget>> prepareEventSources(EventSourceContext<PowerBudget> context) {
        return List.of(new Ticks<>(context, NodeSyncLoop.PERIOD));
    }

    @Override
    public UpdateControl<PowerBudget> reconcile(PowerBudget budget, Context<PowerBudget> context) {
        SyncResult sweep = sweeper.latest().orElse(null);
        if (sweep == null) {
            sweeper.whyNoSweep().ifPresent(cause -> expire(budget, cause));
        } else if (!sweep.judgedAllBudgets()) {
            expire(budget, "the operator cannot watch PowerBudgets; see its log");
        } else {
            BudgetEvaluation outcome = sweep.budgets().get(budget.getMetadata().getName());
            if (outcome != null && isSameSpec(outcome.budget().getMetadata(), budget.getMetadata())) {
                announce(budget, outcome, sweep);
                publish(budget, BudgetStatusBuilder.status(budget, outcome, Instant.now()));
            }
        }
        return UpdateControl.noUpdate();
    }

    private static boolean isSameSpec(ObjectMeta judged, ObjectMeta current) {
        return judged.getUid().equals(current.getUid())
                && judged.getGeneration().equals(current.getGeneration());
    }

    private void expire(PowerBudget budget, String cause) {
        statuses.expire(
                budget,
                PowerBudgetStatus::updateTime,
                current -> BudgetStatusBuilder.unconfirmed(current, cause, Instant.now()));
    }

    private void publish(PowerBudget budget, PowerBudgetStatus status) {
        statuses.offer(
                budget,
                status,
                BudgetStatusBuilder.change(budget.getStatus(), status),
                GAP_PER_UNLISTED_GROUP.multipliedBy(status.unlistedGroups().size()));
    }

    private void announce(PowerBudget budget, BudgetEvaluation outcome, SyncResult sweep) {
        if (budget.getSpec() == null) {
            return;
        }
        if (!leadership.term().equals(term.getAndSet(leadership.term()))) {
            newsByUid.clear();
        }
        if (newsByUid.size() > sweep.budgets().size()) {
            newsByUid
                    .keySet()
                    .retainAll(sweep.budgets().values().stream()
                            .map(judged -> judged.budget().getMetadata().getUid())
                            .collect(toSet()));
        }
        BudgetEvents news =
                newsByUid.computeIfAbsent(budget.getMetadata().getUid(), uid -> new BudgetEvents(budget.getStatus()));
        news.newlyUnmatchedOverrides(outcome)
                .ifPresent(problem -> events.warning(budget, "UnmatchedOverride", problem));
        news.changedGroups(outcome).stream().limit(MAX_EVENTS_AT_ONCE).forEach(group -> {
            String reason = "Budget" + group.state();
            String message = BudgetMessages.describe(group, outcome);
            if (group.state() == PowerBudgetStatus.State.Within) {
                events.normal(budget, reason, message);
            } else {
                events.warning(budget, reason, message);
            }
        });
    }
}
