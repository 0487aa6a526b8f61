package io.powermon.ledger.ingest;

import static io.powermon.ledger.db.schema.RetentionBounds.QUARTER_SECONDS;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Corrects the times that were stored under a wrong clock. It changes nothing in a sound ledger. */
public final class ClockRepair {
    private static final Logger LOG = LoggerFactory.getLogger(ClockRepair.class);

    /** A node can claim a time that no calendar has. */
    private static final long LAST_SECOND =
            Instant.parse("9999-01-01T00:00:00Z").getEpochSecond();

    private final Sql sql;
    private final Days days;
    private final long now;

    /** No right clock has stored a later time. */
    private final long future;

    private ClockRepair(Sql sql, ZoneId zone, Instant now, Instant latest) throws SQLException {
        this.sql = sql;
        this.now = now.getEpochSecond();
        future = Math.min(latest.getEpochSecond(), LAST_SECOND) + QUARTER_SECONDS;
        days = Days.read(sql, zone);
    }

    /** {@code latest} is the latest time that any clock shows. */
    public static void apply(Sql sql, ZoneId zone, Instant now, Instant latest) throws SQLException {
        var repair = new ClockRepair(sql, zone, now, latest);
        if (!repair.clockWentBack()) {
            repair.horizons();
            repair.energy();
            repair.memberships();
            repair.notes();
        }
    }

    /**
     * A clock that leapt ahead left a gap after today, and fewer days beyond it than before it. Otherwise it is the
     * present that is wrong, and a repair would merge true days for good.
     */
    private boolean clockWentBack() throws SQLException {
        long tomorrow = days.at(future).ends();
        return countDays("=", tomorrow) > 0
                || countDays(">", tomorrow)
                        > Math.max(1, countDays("<", days.at(now).starts()));
    }

    private long countDays(String comparison, long starts) throws SQLException {
        return sql.number("SELECT COUNT(*) FROM days WHERE starts " + comparison + " ?", starts)
                .orElse(0L);
    }

    /** Each goes back as far as the rows are whole. */
    private void horizons() throws SQLException {
        RetentionBounds stored = RetentionBounds.read(sql);
        long daysSince = stored.daysSince() > future ? firstWholeDay() : stored.daysSince();
        long quartersSince = stored.quartersSince() > days.at(future).ends()
                ? firstDayWithAllQuarters(daysSince)
                : stored.quartersSince();
        long opened = stored.opened() > future
                ? Math.min(now, sql.number("SELECT MIN(starts) FROM days").orElse(now))
                : stored.opened();
        if (!stored.equals(new RetentionBounds(opened, daysSince, quartersSince))) {
            LOG.warn(
                    "a wrong clock had put the start of the ledger in the future; it now has days from {}",
                    Instant.ofEpochSecond(Math.max(opened, daysSince)));
            sql.update(
                    "UPDATE ledger SET opened = ?, days_since = ?, quarters_since = ?",
                    opened,
                    daysSince,
                    quartersSince);
        }
    }

    private long firstWholeDay() throws SQLException {
        long first = 0;
        for (Dimension dimension : Dimension.values()) {
            first = Math.max(
                    first,
                    sql.number("SELECT MIN(starts) FROM energy WHERE series = ?", dimension.daySeries())
                            .orElse(now));
        }
        return days.at(Math.min(first, now)).starts();
    }

    private long firstDayWithAllQuarters(long daysSince) throws SQLException {
        long first = days.at(now).ends();
        long earliest = Math.max(daysSince, now - Retention.QUARTERS.toSeconds());
        while (first > earliest && hasAllQuarters(days.at(first - 1))) {
            first = days.at(first - 1).starts();
        }
        return first;
    }

    private boolean hasAllQuarters(Days.Day day) throws SQLException {
        String joules =
                "SELECT CAST(SUM(active + idle) AS BIGINT) FROM energy WHERE series = ? AND starts >= ? AND starts < ?";
        for (Dimension dimension : Dimension.values()) {
            if (!sql.number(joules, dimension.quarterSeries(), day.starts(), day.ends())
                    .equals(sql.number(joules, dimension.daySeries(), day.starts(), day.ends()))) {
                return false;
            }
        }
        return true;
    }

    /** Nobody knows when it was used, so it is filed under the present, like a period whose time cannot be true. */
    private void energy() throws SQLException {
        long tomorrow = days.at(future).ends();
        if (sql.update("DELETE FROM days WHERE starts >= ?", tomorrow) == 0) {
            return;
        }
        LOG.warn("a wrong clock had filed energy in the future; it is now filed under the present");
        long today = days.store(sql, now).starts();
        boolean hasQuarters = now >= RetentionBounds.read(sql).quartersSince();
        for (Dimension dimension : Dimension.values()) {
            if (hasQuarters) {
                copyDays(dimension, tomorrow, dimension.quarterSeries(), RetentionBounds.quarterOf(now));
            }
            copyDays(dimension, tomorrow, dimension.daySeries(), today);
            sql.update(
                    "DELETE FROM energy WHERE series IN (?, ?) AND starts >= ?",
                    dimension.quarterSeries(),
                    dimension.daySeries(),
                    tomorrow);
        }
    }

    private void copyDays(Dimension dimension, long from, int series, long starts) throws SQLException {
        sql.update("""
                INSERT INTO energy SELECT ?, ?, subject, SUM(active), SUM(idle), SUM(measured),
                    MAX(flags & 1) + MAX(flags & 2) + MAX(flags & 4)
                FROM energy WHERE series = ? AND starts >= ? GROUP BY subject
                """ + EnergyRows.ADD_ON_CONFLICT, series, starts, dimension.daySeries(), from);
    }

    /** {@link Memberships} then enters the present members anew. A node that left is taken to have at its last period. */
    private void memberships() throws SQLException {
        sql.update("DELETE FROM memberships WHERE starts > ?", future);
        sql.update("""
                UPDATE memberships SET ends = COALESCE(
                    (SELECT MAX(recorded_until) FROM receipts
                     WHERE receipts.node = memberships.node AND recorded_until BETWEEN memberships.starts AND ?), ?)
                WHERE ends > ? OR (ends < starts AND node NOT IN (SELECT node FROM memberships WHERE ends IS NULL))""", future, now, future);
    }

    private void notes() throws SQLException {
        sql.update("UPDATE receipts SET recorded_until = 0 WHERE recorded_until > ?", future);
        sql.update(
                "UPDATE jobs SET not_before = 0 WHERE announced = 0 AND finished IS NOT NULL AND not_before > ?",
                future);
    }
}
