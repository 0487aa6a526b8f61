package io.powermon.ledger.db.schema;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.ledger.db.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How far back the ledger goes, in seconds since 1970.
 *
 * @param opened the time of its first write
 * @param daysSince nothing is kept from before this
 * @param quartersSince only whole days are kept from before this
 */
public record RetentionBounds(long opened, long daysSince, long quartersSince) {
    /** By now a period has reached the ledger, even from the largest fleet, unless something is wrong. */
    public static final Duration OVERDUE = Duration.ofMinutes(40);

    /** After this, only the day's sums are left. */
    public static final Duration QUARTERS_KEPT = Duration.ofDays(7);

    public static final long QUARTER_SECONDS = EnergyRecordSpec.QUARTER.toSeconds();

    public static RetentionBounds read(Sql sql) throws SQLException {
        List<RetentionBounds> only = new ArrayList<>();
        sql.query(
                "SELECT opened, days_since, quarters_since FROM ledger",
                row -> only.add(new RetentionBounds(row.getLong(1), row.getLong(2), row.getLong(3))));
        return only.get(0);
    }

    public static long quarterOf(long second) {
        return second - Math.floorMod(second, QUARTER_SECONDS);
    }
}
