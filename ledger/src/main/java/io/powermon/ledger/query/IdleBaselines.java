package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the idle baseline, without GPUs, that each node had at the end of a range. A mean over the range would be too low
 * for a node that learned its baseline on the way, so it is the highest of the last few stored sums.
 */
public final class IdleBaselines {
    private static final int LAST_SUMS = 4;

    private IdleBaselines() {}

    /** Watts by node. A node that had no baseline or no reading then is missing. */
    public static Map<String, Double> atEndOf(LedgerView ledger, Interval range) {
        Grain grain = range.ends() > ledger.bounds().quartersSince() ? Grain.QUARTER : Grain.DAY;
        List<Bucket> buckets = ledger.buckets().startingIn(grain, range);
        Map<String, Double> watts = new HashMap<>();
        new EnergyQuery(ledger, Attribute.NODE, Filters.NONE)
                .forEachRow(buckets.subList(Math.max(0, buckets.size() - LAST_SUMS), buckets.size()), slice -> {
                    long joules = slice.usage().energy().idleJoules()
                            - slice.usage().gpu().idleJoules();
                    long millis = slice.usage().energy().measuredMillis();
                    if (joules > 0 && millis > 0) {
                        watts.merge(slice.names().get(0), 1000.0 * joules / millis, Math::max);
                    }
                });
        return watts;
    }
}
