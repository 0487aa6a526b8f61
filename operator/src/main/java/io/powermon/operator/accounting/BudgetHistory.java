package io.powermon.operator.accounting;

import static java.util.Objects.requireNonNull;

import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredIncident;
import io.powermon.ledger.ingest.BudgetRecords;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.operator.accounting.model.Backlog;
import io.powermon.operator.accounting.model.GroupMinute;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.sync.BudgetRecorder;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes the groups' watts and incidents from each node pass, and holds them until the ledger pass writes them. */
@Singleton
class BudgetHistory implements BudgetRecorder {

    /** About 10 MB while the database is away, which is five hours of 125 groups. What does not fit is a gap. */
    private static final int MINUTES_HELD = 40_000;

    private static final int INCIDENTS_HELD = 5000;
    private static final int ROWS_PER_WRITE = 2000;

    /** After a longer pause between two passes, nothing is known of the time between them. */
    private static final double LONGEST_PASS_SECONDS = 10;

    private final Ledger ledger;
    private final Backlog<BudgetRecords.Minute> minutes = new Backlog<>(MINUTES_HELD);
    private final Backlog<BudgetRecords.Sighting> sightings = new Backlog<>(INCIDENTS_HELD);
    private final Map<GroupKey, GroupMinute> openMinutes = new HashMap<>();
    private Map<String, Set<Incident>> offeredByBudget = Map.of();
    private Interval minute = new Interval(0, 0);
    private @Nullable Long lastNanos;

    BudgetHistory(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public void record(Collection<BudgetEvaluation> budgets, long nowNanos) {
        if (!ledger.isOn()) {
            return;
        }
        Instant now = ledger.now();
        double sincePass = lastNanos == null ? 0 : (nowNanos - lastNanos) / 1e9;
        double seconds = sincePass > LONGEST_PASS_SECONDS ? 0 : sincePass;
        lastNanos = nowNanos;
        // The ledger's clock is set a little at each check, which must not open the last minute again.
        boolean minuteEnds = now.getEpochSecond() >= minute.ends()
                || now.getEpochSecond() < minute.starts() - GroupWatts.MINUTE_SECONDS;
        if (minuteEnds) {
            double intoNext =
                    Math.min(seconds, Math.floorMod(now.toEpochMilli(), 1000 * GroupWatts.MINUTE_SECONDS) / 1e3);
            addWatts(budgets, seconds - intoNext);
            closeMinute();
            minute = Interval.alignedAt(now.getEpochSecond(), GroupWatts.MINUTE_SECONDS);
            seconds = intoNext;
        }
        addWatts(budgets, seconds);
        offerIncidents(budgets, minuteEnds, now);
    }

    private void addWatts(Collection<BudgetEvaluation> budgets, double seconds) {
        for (BudgetEvaluation budget : budgets) {
            for (Group group :
                    budget.groups().size() <= GroupHistory.MOST_GROUPS ? budget.groups() : List.<Group>of()) {
                if (group.watts() != null && budget.isConfirmed(group)) {
                    openMinutes
                            .computeIfAbsent(new GroupKey(budget.name(), group.name()), key -> new GroupMinute())
                            .add(group, seconds, budget.budget().getSpec().holdSeconds());
                }
            }
        }
    }

    private void closeMinute() {
        for (GroupKey group : List.copyOf(openMinutes.keySet())) {
            requireNonNull(openMinutes.get(group))
                    .close(minute)
                    .ifPresentOrElse(
                            watts -> minutes.offer(keyOf(group, minute), new BudgetRecords.Minute(group, watts)),
                            () -> openMinutes.remove(group));
        }
    }

    /** Each is offered when it changes. One that goes on is also offered once a minute, so that the ledger can tell one whose end was never seen. */
    private void offerIncidents(Collection<BudgetEvaluation> budgets, boolean minuteEnds, Instant now) {
        Map<String, Set<Incident>> offered = new HashMap<>();
        for (BudgetEvaluation budget : budgets) {
            Set<Incident> before = offeredByBudget.getOrDefault(budget.name(), Set.of());
            for (Incident incident : budget.incidents()) {
                if (!before.contains(incident) || (minuteEnds && incident.endTime() == null)) {
                    var group = new GroupKey(budget.name(), incident.group());
                    StoredIncident stored = StoredIncident.of(incident, now);
                    sightings.offer(keyOf(group, stored.time()), new BudgetRecords.Sighting(group, stored));
                }
            }
            offered.put(budget.name(), Set.copyOf(budget.incidents()));
        }
        offeredByBudget = offered;
    }

    private static String keyOf(GroupKey group, Interval time) {
        return group.budget() + "/" + group.name() + "/" + time.starts();
    }

    /** Writes some of what is waiting. Only the ledger pass's thread may call it. */
    void flush() {
        Map<String, BudgetRecords.Minute> closed = minutes.oldest(ROWS_PER_WRITE);
        Map<String, BudgetRecords.Sighting> seen = sightings.oldest(ROWS_PER_WRITE);
        if (!closed.isEmpty() || !seen.isEmpty()) {
            ledger.change(sql -> {
                BudgetRecords.addMinutes(sql, closed.values());
                BudgetRecords.addIncidents(sql, seen.values());
            });
            minutes.done(closed);
            sightings.done(seen);
        }
    }
}
