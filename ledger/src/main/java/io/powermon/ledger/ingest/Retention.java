package io.powermon.ledger.ingest;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;

/** Lets old rows go, a little in each transaction so that deliveries never wait long. */
public final class Retention {
    /** After this, only the day's sums are left. */
    static final Duration QUARTERS = Duration.ofDays(7);

    /** The operator notes every living object again each day. */
    private static final Duration NOTES = Duration.ofDays(14);

    private static final int ROWS_PER_STEP = 20_000;

    private Retention() {}

    /**
     * Keeps the present month and that many whole ones before it. Returns true if there is more to do.
     *
     * @param clock the earliest time that any clock shows
     */
    public static boolean step(Sql sql, int months, ZoneId zone, Instant clock) throws SQLException {
        Instant now = confirmed(sql, clock);
        RetentionBounds before = RetentionBounds.read(sql);
        Days days = Days.read(sql, zone);
        long firstMonth = YearMonth.from(now.atZone(zone))
                .minusMonths(months)
                .atDay(1)
                .atStartOfDay(zone)
                .toEpochSecond();
        // Rows go by these, and not by the stored ones, which a wrong clock may have moved.
        long daysSince = days.at(firstMonth).starts();
        long quartersSince = days.at(now.minus(QUARTERS).getEpochSecond()).starts();
        sql.update(
                "UPDATE ledger SET days_since = ?, quarters_since = ?",
                Math.max(before.daysSince(), daysSince),
                Math.max(before.quartersSince(), quartersSince));

        for (Dimension dimension : Dimension.values()) {
            if (dropOldest(sql, dimension.quarterSeries(), quartersSince)
                    || dropOldest(sql, dimension.daySeries(), daysSince)) {
                return true;
            }
        }
        long stale = now.minus(NOTES).getEpochSecond();
        if (dropSome(sql, "owners", "uid", "noted", stale) || dropSome(sql, "jobs", "uid", "touched", stale)) {
            return true;
        }
        sql.update("DELETE FROM set_aside WHERE noted < ?", stale);
        sql.update("DELETE FROM node_problems WHERE expires < ?", stale);
        // Subjects have no index by age, so they are searched only when a month has gone.
        if (sql.number("SELECT MIN(starts) FROM days").orElse(daysSince) < daysSince) {
            if (dropSome(sql, "subjects", "id", "last_day", daysSince)) {
                return true;
            }
            sql.update("DELETE FROM memberships WHERE ends < ?", daysSince);
            sql.update("DELETE FROM days WHERE starts < ?", daysSince);
        }
        return false;
    }

    /**
     * The start of the last day that follows seven others with energy within two weeks. On a small cluster all clocks
     * can be one, so a leap in time counts only when the ledger has gone on from there for a week.
     */
    private static Instant confirmed(Sql sql, Instant clock) throws SQLException {
        return Instant.ofEpochSecond(
                sql.number("""
                SELECT MAX(starts) FROM (SELECT starts, LAG(starts, 7) OVER (ORDER BY starts) AS earlier FROM days) runs
                WHERE starts <= ? AND starts - earlier <= ?""", clock.getEpochSecond(), Duration.ofDays(14).toSeconds())
                        .orElse(0L));
    }

    private static boolean dropOldest(Sql sql, int series, long horizon) throws SQLException {
        long oldest = sql.number("SELECT MIN(starts) FROM energy WHERE series = ?", series)
                .orElse(horizon);
        return oldest < horizon && sql.update("DELETE FROM energy WHERE series = ? AND starts = ?", series, oldest) > 0;
    }

    private static boolean dropSome(Sql sql, String table, String key, String age, long horizon) throws SQLException {
        return sql.update(
                        "DELETE FROM %1$s WHERE %2$s IN (SELECT %2$s FROM %1$s WHERE %3$s < ? LIMIT %4$d)"
                                .formatted(table, key, age, ROWS_PER_STEP),
                        horizon)
                > 0;
    }
}
