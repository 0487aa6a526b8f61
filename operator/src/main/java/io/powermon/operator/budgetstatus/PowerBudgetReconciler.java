package io.powermon.operator.budgetstatus;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.retry.GradualRetry;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.budget.BudgetOutcome;
import io.powermon.operator.cluster.Events;
import io.powermon.operator.sweep.Sweep;
import io.powermon.operator.sweep.Sweeper;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Writes what the latest sweep found. A change of state goes out at once, and mere figures at a pace. */
@ControllerConfiguration(name = "powerbudget")
@GradualRetry(maxAttempts = -1, initialInterval = 1000, maxInterval = 10_000)
public class PowerBudgetReconciler implements Reconciler<PowerBudget> {
    private static final int MAX_EVENTS_AT_ONCE = 3;

    private final Sweeper sweeper;
    private final Events events;
    private final Map<String, Written> written = new ConcurrentHashMap<>();

    private record Written(long nanos, Map<String, PowerBudgetStatus.State> states) {}

    PowerBudgetReconciler(Sweeper sweeper, Events events) {
        this.sweeper = sweeper;
        this.events = events;
    }

    @Override
    public UpdateControl<PowerBudget> reconcile(PowerBudget budget, Context<PowerBudget> context) {
        return update(budget)
                .map(UpdateControl::patchStatus)
                .orElseGet(UpdateControl::noUpdate)
                .rescheduleAfter(Sweeper.PERIOD);
    }

    private Optional<PowerBudget> update(PowerBudget budget) {
        String name = budget.getMetadata().getName();
        Sweep sweep = sweeper.latest().orElse(null);
        if (sweep == null) {
            written.clear(); // another replica may write meanwhile
            return Optional.empty();
        }
        BudgetOutcome outcome = sweep.budgets().get(name);
        if (outcome == null || !isSameSpec(outcome.budget().getMetadata(), budget.getMetadata())) {
            return Optional.empty();
        }
        PowerBudgetStatus before = budget.getStatus();
        PowerBudgetStatus after = BudgetFold.status(budget, outcome, Instant.now());
        Written last = before == null ? null : written.get(name);
        // After a restart, a group that the status did not list is Unknown until it is heard from, which is no news.
        List<PowerBudgetStatus.Group> judged = outcome.groups().stream()
                .filter(group -> group.state() != PowerBudgetStatus.State.Unknown || outcome.isSettled(group))
                .toList();
        List<PowerBudgetStatus.Group> changed = BudgetFold.changed(last == null ? null : last.states, before, judged);
        boolean paused = last != null
                && before.observedGeneration() == after.observedGeneration()
                && System.nanoTime() - last.nanos < sweep.statusPeriod().toNanos();
        if (changed.isEmpty() && (paused || after.equals(before))) {
            return Optional.empty();
        }
        written.keySet().retainAll(sweep.budgets().keySet());
        written.put(name, new Written(System.nanoTime(), BudgetFold.statesOf(judged)));
        changed.stream().limit(MAX_EVENTS_AT_ONCE).forEach(group -> announce(budget, group));

        var patch = new PowerBudget();
        patch.getMetadata().setName(name);
        patch.setStatus(after);
        return Optional.of(patch);
    }

    private static boolean isSameSpec(ObjectMeta judged, ObjectMeta current) {
        return judged.getUid().equals(current.getUid())
                && judged.getGeneration().equals(current.getGeneration());
    }

    private void announce(PowerBudget budget, PowerBudgetStatus.Group group) {
        String reason = "Budget" + group.state();
        String message = BudgetFold.describe(group, budget.getSpec());
        if (group.state() == PowerBudgetStatus.State.Within) {
            events.normal(budget, reason, message);
        } else {
            events.warning(budget, reason, message);
        }
    }
}
