package io.powermon.ledger.maintenance;

import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Turns the budgets' expired minutes into hours, and deletes the hours and incidents that are as old as expired energy. */
final class HistoryRetention {

    private HistoryRetention() {}

    /** Returns true if there is more to do. */
    static boolean step(Handle sql, long keepSince, Instant now, int mostRows) {
        long minutesSince =
                hourAt(now.minus(GroupWatts.MINUTES_KEPT).getEpochSecond()).starts();
        int rows = 0;
        for (long group :
                sql.select("SELECT id FROM budget_groups").mapTo(Long.class).list()) {
            List<GroupWatts> minutes =
                    GroupWatts.read(sql, group, GroupWatts.MINUTE_SECONDS, new Interval(0, minutesSince));
            GroupWatts.write(
                    sql,
                    GroupWatts.byStep(minutes, HistoryRetention::hourAt).entrySet().stream()
                            .map(hour -> Map.entry(group, GroupWatts.over(hour.getKey(), hour.getValue())))
                            .toList());
            rows += delete(sql, group, GroupWatts.MINUTE_SECONDS, minutesSince)
                    + delete(sql, group, Interval.HOUR_SECONDS, keepSince);
            if (rows >= mostRows) {
                return true;
            }
        }
        sql.execute("DELETE FROM incidents WHERE seen < ?", keepSince);
        sql.execute("""
                DELETE FROM budget_groups WHERE NOT EXISTS (SELECT 1 FROM group_power WHERE budget_group = id)
                  AND NOT EXISTS (SELECT 1 FROM incidents WHERE budget_group = id)""");
        return false;
    }

    private static Interval hourAt(long second) {
        return Interval.alignedAt(second, Interval.HOUR_SECONDS);
    }

    private static int delete(Handle sql, long group, long seconds, long before) {
        return sql.execute(
                "DELETE FROM group_power WHERE budget_group = ? AND seconds = ? AND starts < ?",
                group,
                seconds,
                before);
    }
}
