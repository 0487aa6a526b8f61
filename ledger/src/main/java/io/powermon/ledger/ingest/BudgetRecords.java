package io.powermon.ledger.ingest;

import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredIncident;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Stores the watts and the incidents of budgets' groups. A repeat changes nothing. */
public final class BudgetRecords {

    private BudgetRecords() {}

    public record Minute(GroupKey group, GroupWatts watts) {}

    public record Sighting(GroupKey group, StoredIncident incident) {}

    public static void addMinutes(Handle sql, Collection<Minute> minutes) {
        Map<GroupKey, Long> ids = new HashMap<>();
        GroupWatts.write(
                sql,
                minutes.stream()
                        .map(minute ->
                                Map.entry(ids.computeIfAbsent(minute.group, group -> idOf(sql, group)), minute.watts))
                        .toList());
    }

    public static void addIncidents(Handle sql, Collection<Sighting> sightings) {
        for (Sighting sighting : sightings) {
            long group = idOf(sql, sighting.group);
            Interval time = sighting.incident.time();
            Incident latest = sighting.incident.incident();
            // A new operator goes on from the status, which may lack the highest peak.
            Incident whole = sql.select(
                            "SELECT * FROM incidents WHERE budget_group = ? AND starts = ?", group, time.starts())
                    .map(StoredIncident::in)
                    .findOne()
                    .map(StoredIncident::incident)
                    .filter(stored -> stored.peakWatts() > latest.peakWatts())
                    .map(stored -> stored.withState(latest.state()).withEndTime(latest.endTime()))
                    .orElse(latest);
            sql.execute("""
                    INSERT INTO incidents VALUES (?, ?, ?, ?)
                    ON CONFLICT (budget_group, starts) DO UPDATE SET seen = excluded.seen, content = excluded.content""", group, time.starts(), time.ends(), new StoredIncident(time, whole).content());
        }
    }

    private static long idOf(Handle sql, GroupKey group) {
        return group.id(sql).orElseGet(() -> {
            sql.execute(
                    "INSERT INTO budget_groups SELECT COALESCE(MAX(id), 0) + 1, ?, ? FROM budget_groups",
                    group.budget(),
                    group.name());
            return group.id(sql).orElseThrow();
        });
    }
}
