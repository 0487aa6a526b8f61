package io.powermon.ledger.maintenance;

import static java.util.Comparator.comparingLong;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** Deletes expired rows, a few in each transaction, so that ingest never waits long. */
public final class Retention {
    /** For owners, Jobs and diagnostics. The operator stores every living owner again each day. */
    private static final Duration DETAILS_KEPT = Duration.ofDays(14);

    /** However few months of energy are kept. */
    private static final Duration RECEIPTS_KEPT_AT_LEAST = Duration.ofDays(366);

    private static final int ROWS_PER_STEP = 20_000;

    private Retention() {}

    /**
     * Keeps the present month and that many whole ones before it. Returns true if there is more to do.
     *
     * @param clock the earliest time that any clock shows
     */
    public static boolean step(Handle sql, int months, ZoneId zone, Instant clock) {
        Instant now = confirmed(sql, clock);
        RetentionBounds before = RetentionBounds.read(sql);
        Days days = Days.read(sql, zone);
        long firstMonth = Months.startOf(YearMonth.from(now.atZone(zone)).minusMonths(months), zone)
                .getEpochSecond();
        // Rows expire by these bounds, and not by the stored ones, which a wrong clock may have moved.
        long daysSince = days.at(firstMonth).starts();
        long quartersSince = days.at(now.minus(RetentionBounds.QUARTERS_KEPT).getEpochSecond())
                .starts();
        sql.execute(
                "UPDATE bounds SET days_since = ?, quarters_since = ?",
                Math.max(before.daysSince(), daysSince),
                Math.max(before.quartersSince(), quartersSince));

        List<Bucket> expired = Stream.of(Grain.values())
                .flatMap(grain -> Bucket.all(sql, grain).stream())
                .filter(bucket ->
                        bucket.time().starts() < (bucket.grain() == Grain.QUARTER ? quartersSince : daysSince))
                // A day goes before its hours, so that the oldest day which is left is whole.
                .sorted(comparingLong((Bucket bucket) -> bucket.time().starts())
                        .thenComparing(Bucket::grain, Comparator.reverseOrder()))
                .toList();
        if (!expired.isEmpty()) {
            Bucket oldest = expired.get(0);
            boolean isLastDay = oldest.grain() == Grain.DAY
                    && expired.stream().skip(1).noneMatch(bucket -> bucket.grain() == Grain.DAY);
            if (!isLastDay || !deleteNames(sql, daysSince, firstMonth, now)) {
                Stream.of(EnergyTable.values())
                        .forEach(table -> sql.execute("DELETE FROM " + table + " WHERE bucket = ?", oldest.id()));
                sql.execute("DELETE FROM buckets WHERE id = ?", oldest.id());
            }
            return true;
        }

        long stale = now.minus(DETAILS_KEPT).getEpochSecond();
        if (deleteSome(sql, "owners", "uid", "noted", stale)
                || deleteSome(sql, "jobs", "uid", "touched", stale)
                || HistoryRetention.step(sql, daysSince, now, ROWS_PER_STEP)) {
            return true;
        }
        // Coverage by a node's labels needs them for as long as its energy is kept.
        sql.execute(
                "DELETE FROM spans WHERE ends < ? AND (object NOT LIKE ? OR ends < ?)",
                stale,
                Span.NODE + "%",
                daysSince);
        sql.execute("DELETE FROM set_aside WHERE noted < ?", stale);
        sql.execute("DELETE FROM node_problems WHERE expires < ?", stale);
        return false;
    }

    /** These tables have no index by age, so they are searched only once for each month. Returns true if there is more to do. */
    private static boolean deleteNames(Handle sql, long daysSince, long firstMonth, Instant now) {
        if (Stream.of("workloads", "tenants", "node_states")
                .anyMatch(table -> deleteSome(sql, table, "id", "last_day", daysSince))) {
            return true;
        }
        sql.execute("DELETE FROM label_values WHERE month_starts < ?", firstMonth);
        sql.execute("DELETE FROM memberships WHERE ends < ?", daysSince);
        deleteReplacedReceipts(
                sql, Math.min(daysSince, now.minus(RECEIPTS_KEPT_AT_LEAST).getEpochSecond()));
        return false;
    }

    /**
     * Deletes the receipts of epochs that a later epoch of the same node had replaced before {@code keepSince}. An agent
     * begins an epoch only when it has lost its spool, so it cannot repeat an earlier one, unless its disk is restored
     * from a backup that is over a year old.
     *
     * <p>A node's latest receipt is kept for ever: the node may return at any time with periods that it never saw
     * acknowledged, the ledger accepts periods of any age, and coverage reads that receipt. A receipt whose
     * {@code recorded_until} is 0 is kept too, since its age is unknown.
     */
    private static void deleteReplacedReceipts(Handle sql, long keepSince) {
        sql.execute("""
                DELETE FROM receipts WHERE recorded_until > 0 AND recorded_until <
                    (SELECT MAX(recorded_until) FROM receipts later WHERE later.node = receipts.node AND later.recorded_until < ?)""", keepSince);
    }

    /**
     * The start of the last day that follows seven others with energy within two weeks. On a small cluster all clocks
     * can be one, so a leap in time counts only when the ledger has gone on from there for a week.
     */
    public static Instant confirmed(Handle sql, Instant clock) {
        Query lastDay =
                sql.select("""
                SELECT MAX(starts) FROM (
                  SELECT starts, LAG(starts, 7) OVER (ORDER BY starts) AS earlier FROM buckets WHERE grain = 'DAY' GROUP BY starts) runs
                WHERE starts <= ? AND starts - earlier <= ?""", clock.getEpochSecond(), Duration.ofDays(14).toSeconds());
        return Instant.ofEpochSecond(Sql.number(lastDay).orElse(0L));
    }

    private static boolean deleteSome(Handle sql, String table, String key, String age, long keepSince) {
        return sql.execute(
                        "DELETE FROM %1$s WHERE %2$s IN (SELECT %2$s FROM %1$s WHERE %3$s < ? LIMIT %4$d)"
                                .formatted(table, key, age, ROWS_PER_STEP),
                        keepSince)
                > 0;
    }
}
