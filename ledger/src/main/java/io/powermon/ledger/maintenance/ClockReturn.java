package io.powermon.ledger.maintenance;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Acts once, when every clock is back before the ledger's last write: it moves the times that were stored under the
 * wrong clock to the present. It changes no row of energy, but only the bounds of their buckets.
 */
public final class ClockReturn {
    private static final Logger LOG = LoggerFactory.getLogger(ClockReturn.class);

    private final Handle sql;
    private final ZoneId zone;
    private final Days days;
    private final long now;

    /** No right clock has stored a later time. */
    private final long future;

    private final long nextHour;

    private ClockReturn(Handle sql, ZoneId zone, long now, long future) {
        this.sql = sql;
        this.zone = zone;
        this.now = now;
        this.future = future;
        days = Days.read(sql, zone);
        nextHour = Interval.hourAt(future, zone).ends();
    }

    /** {@code latest} is the latest time that any clock shows. */
    public static void check(Handle sql, ZoneId zone, Instant now, Instant latest) {
        long future = latest.getEpochSecond() + RetentionBounds.QUARTER_SECONDS;
        // A clock that shows a closed month would move energy into it.
        if (Sql.number(sql.select("SELECT last_write FROM bounds")).orElseThrow() > future
                && now.getEpochSecond() >= RetentionBounds.read(sql).closedUntil()) {
            new ClockReturn(sql, zone, now.getEpochSecond(), future).apply();
        }
    }

    private void apply() {
        if (isThePresentWrong()) {
            return;
        }
        LOG.warn("the ledger was written under a clock that was ahead; times in the future now count as the present");
        moveBuckets();
        moveBounds();
        moveSpans();
        moveMemberships();
        sql.execute("UPDATE receipts SET recorded_until = 0 WHERE recorded_until > ?", future);
        sql.execute("UPDATE jobs SET not_before = 0 WHERE not_before > ?", future);
    }

    /**
     * A clock that leapt ahead left a gap within two days, and fewer days beyond it than before it. Otherwise the clocks are
     * behind now, and true days would be merged for good.
     */
    private boolean isThePresentWrong() {
        Interval tomorrow = days.at(days.at(future).ends());
        return (countDays("=", tomorrow.starts()) > 0 && (hasNextHour() || countDays("=", tomorrow.ends()) > 0))
                || countDays(">", tomorrow.starts())
                        > Math.max(1, countDays("<", days.at(now).starts()));
    }

    private boolean hasNextHour() {
        return Bucket.all(sql, Grain.HOUR).stream().anyMatch(hour -> hour.time().contains(nextHour));
    }

    private long countDays(String comparison, long starts) {
        return Sql.number(sql.select(
                        "SELECT COUNT(DISTINCT starts) FROM buckets WHERE grain = 'DAY' AND starts " + comparison
                                + " ?",
                        starts))
                .orElseThrow();
    }

    /** The true time of that energy is unknown. Reports add up buckets that have the same bounds. */
    private void moveBuckets() {
        Interval today = days.at(now);
        // Today's later hours move only if a gap comes before them.
        long since = today.contains(future) && !hasNextHour()
                ? nextHour
                : days.at(future).ends();
        Map.of(
                        Grain.DAY,
                        today,
                        Grain.HOUR,
                        Interval.storedHourAt(now, zone, today),
                        Grain.QUARTER,
                        Interval.quarterAt(now))
                .forEach((grain, time) -> sql.execute(
                        "UPDATE buckets SET starts = ?, ends = ? WHERE grain = ? AND starts >= ?",
                        time.starts(),
                        time.ends(),
                        grain,
                        since));
    }

    /** Retention has gone by the wrong clock if its bounds are in the future, so they return to what it has left whole. */
    private void moveBounds() {
        RetentionBounds stored = RetentionBounds.read(sql);
        Interval today = days.at(now);
        long firstDay = Sql.number(sql.select("SELECT MIN(starts) FROM buckets WHERE grain = 'DAY'"))
                .orElse(now);
        sql.execute(
                "UPDATE bounds SET last_write = ?, opened = ?, days_since = ?, quarters_since = ?",
                now,
                stored.opened() > future ? Math.min(now, firstDay) : stored.opened(),
                stored.daysSince() > future ? Math.min(today.starts(), firstDay) : stored.daysSince(),
                stored.quartersSince() > today.ends() ? afterLastDayThatLacksQuarters() : stored.quartersSince());
    }

    /** They expire oldest first, so no day after that of the oldest one has lost any. */
    private long afterLastDayThatLacksQuarters() {
        Query oldest =
                sql.select("SELECT COALESCE(MIN(starts) FILTER (WHERE grain = 'QUARTER'), MAX(starts)) FROM buckets");
        return days.at(Math.min(now, Sql.number(oldest).orElse(now))).ends();
    }

    /** An object that has no span left gets one when it changes, or with the daily list. */
    private void moveSpans() {
        sql.execute("DELETE FROM spans WHERE starts > ?", future);
        sql.createUpdate(
                        "UPDATE spans SET ends = :open, seen = :now WHERE seen > :future OR (ends > :future AND ends <> :open)")
                .bind("open", Span.OPEN)
                .bind("now", now)
                .bind("future", future)
                .execute();
    }

    /** The next update of memberships adds the present ones again. A node that left is taken to have left at its last period. */
    private void moveMemberships() {
        sql.execute("DELETE FROM memberships WHERE starts > ?", future);
        sql.createUpdate("""
                UPDATE memberships SET ends = <greatest>(:closedUntil, COALESCE(
                  (SELECT MAX(recorded_until) FROM receipts
                   WHERE receipts.node = memberships.node AND recorded_until BETWEEN memberships.starts AND :future), :now))
                WHERE ends > :future""")
                .bind("closedUntil", RetentionBounds.read(sql).closedUntil())
                .bind("now", now)
                .bind("future", future)
                .execute();
    }
}
