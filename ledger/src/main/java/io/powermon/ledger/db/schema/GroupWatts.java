package io.powermon.ledger.db.schema;

import io.powermon.ledger.db.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jdbi.v3.core.Handle;

/**
 * A group's watts over some time, as its budget judged them. One of a minute or an hour is a row of the table {@code group_power}.
 *
 * @param lowerBoundSeconds the part of {@code measuredSeconds} in which some reading was missing
 * @param meanWatts over {@code measuredSeconds}
 * @param limitWatts the last in that time
 */
public record GroupWatts(
        Interval time,
        long measuredSeconds,
        long lowerBoundSeconds,
        long meanWatts,
        long highestWatts,
        int limitWatts) {

    public static final long MINUTE_SECONDS = 60;
    public static final Duration MINUTES_KEPT = Duration.ofDays(35);

    /** The rows of one length that overlap a range, in the order of time. */
    public static List<GroupWatts> read(Handle sql, long group, long seconds, Interval range) {
        List<GroupWatts> rows = new ArrayList<>();
        Sql.forEachRow(sql.select("""
                        SELECT starts, measured_seconds, lower_bound_seconds, mean_watts, highest_watts, limit_watts FROM group_power
                        WHERE budget_group = ? AND seconds = ? AND starts > ? AND starts < ? ORDER BY starts""", group, seconds, range.starts() - seconds, range.ends()), row -> {
            long starts = row.getLong("starts");
            rows.add(new GroupWatts(
                    new Interval(starts, starts + seconds),
                    row.getLong("measured_seconds"),
                    row.getLong("lower_bound_seconds"),
                    row.getLong("mean_watts"),
                    row.getLong("highest_watts"),
                    row.getInt("limit_watts")));
        });
        return rows;
    }

    /** Takes each with its group's id. A row of the same time is replaced, so a repeat changes nothing. */
    public static void write(Handle sql, List<Map.Entry<Long, GroupWatts>> rows) {
        Sql.updateEach(sql, """
                INSERT INTO group_power VALUES (:starts, :mean, :highest, :group, :limit, :seconds, :measured, :lower_bound)
                ON CONFLICT (budget_group, seconds, starts) DO UPDATE SET mean_watts = excluded.mean_watts,
                  highest_watts = excluded.highest_watts, limit_watts = excluded.limit_watts,
                  measured_seconds = excluded.measured_seconds, lower_bound_seconds = excluded.lower_bound_seconds""", rows, (batch, row) -> {
            GroupWatts watts = row.getValue();
            batch.bind("group", row.getKey())
                    .bind("starts", watts.time.starts())
                    .bind("seconds", watts.time.seconds())
                    .bind("measured", watts.measuredSeconds)
                    .bind("lower_bound", watts.lowerBoundSeconds)
                    .bind("mean", watts.meanWatts)
                    .bind("highest", watts.highestWatts)
                    .bind("limit", watts.limitWatts);
        });
    }

    /** {@code parts} are in the order of time, and not empty. */
    public static GroupWatts over(Interval time, List<GroupWatts> parts) {
        long measured = 0;
        long lowerBound = 0;
        long highest = 0;
        double joules = 0;
        for (GroupWatts part : parts) {
            measured += part.measuredSeconds;
            lowerBound += part.lowerBoundSeconds;
            highest = Math.max(highest, part.highestWatts);
            joules += (double) part.meanWatts * part.measuredSeconds;
        }
        return new GroupWatts(
                time,
                measured,
                lowerBound,
                Math.round(joules / measured),
                highest,
                parts.get(parts.size() - 1).limitWatts);
    }

    /** Cuts rows that are in the order of time into steps. {@code stepAt} gives the step of a second, and a longer row is a step of its own. */
    public static Map<Interval, List<GroupWatts>> byStep(List<GroupWatts> rows, LongFunction<Interval> stepAt) {
        Map<Interval, List<GroupWatts>> steps = new LinkedHashMap<>();
        int first = 0;
        while (first < rows.size()) {
            Interval own = rows.get(first).time;
            Interval asked = stepAt.apply(own.starts());
            Interval step = asked.seconds() < own.seconds() ? own : asked;
            int end = first + 1;
            while (end < rows.size() && step.contains(rows.get(end).time.starts())) {
                end++;
            }
            steps.put(step, rows.subList(first, end));
            first = end;
        }
        return steps;
    }

    public boolean isLowerBound() {
        return lowerBoundSeconds > 0;
    }
}
