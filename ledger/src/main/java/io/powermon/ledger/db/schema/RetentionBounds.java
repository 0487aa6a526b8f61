package io.powermon.ledger.db.schema;

import io.powermon.api.EnergyRecordSpec;
import java.time.Duration;
import org.jdbi.v3.core.Handle;

/**
 * How far back the ledger goes, in seconds since 1970.
 *
 * @param opened the time of its first write
 * @param daysSince nothing is kept from before this
 * @param quartersSince only whole days are kept from before this
 * @param upgraded workloads have no hours before this
 * @param closedUntil the end of the last closed month, or 0. Nothing before it is written any more
 */
public record RetentionBounds(long opened, long daysSince, long quartersSince, long upgraded, long closedUntil) {
    /** By now a period has reached the ledger, even from the largest fleet, unless something is wrong. */
    public static final Duration OVERDUE = Duration.ofMinutes(40);

    /** After this, only the day's sums are left. */
    public static final Duration QUARTERS_KEPT = Duration.ofDays(7);

    public static final long QUARTER_SECONDS = EnergyRecordSpec.QUARTER.toSeconds();

    public static RetentionBounds read(Handle sql) {
        return sql.select("SELECT *, (SELECT MAX(ends) FROM months WHERE state = 'Closed') AS closed_until FROM bounds")
                .map((row, context) -> new RetentionBounds(
                        row.getLong("opened"),
                        row.getLong("days_since"),
                        row.getLong("quarters_since"),
                        row.getLong("upgraded"),
                        row.getLong("closed_until")))
                .one();
    }

    /** For reports, a closed month loses its quarter hours at once, so that nothing changes when they expire. */
    public RetentionBounds withoutClosedQuarters() {
        return new RetentionBounds(opened, daysSince, Math.max(quartersSince, closedUntil), upgraded, closedUntil);
    }

    public static long quarterOf(long second) {
        return second - Math.floorMod(second, QUARTER_SECONDS);
    }
}
