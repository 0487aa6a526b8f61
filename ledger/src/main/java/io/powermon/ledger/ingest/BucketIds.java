package io.powermon.ledger.ingest;

import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Gives the buckets that a quarter hour's energy goes into, and stores those that are new. */
final class BucketIds {
    private final Handle sql;
    private final ZoneId zone;
    private final Days days;
    private final long quartersSince;
    private final Map<Filing, List<Bucket>> known = new HashMap<>();

    /** The quarter hour that a period is billed in. It is late if that is not its own. */
    record Filing(long quarter, boolean isLate) {}

    BucketIds(Handle sql, ZoneId zone, RetentionBounds bounds) {
        this.sql = sql;
        this.zone = zone;
        days = Days.read(sql, zone);
        quartersSince = bounds.quartersSince();
    }

    /** Its day, its hour, and the quarter hour itself if those are still kept for that time. */
    List<Bucket> of(Filing filing) {
        return known.computeIfAbsent(filing, any -> {
            long quarter = filing.quarter;
            boolean late = filing.isLate;
            Interval day = days.fix(quarter);
            List<Bucket> buckets = new ArrayList<>(List.of(
                    Bucket.stored(sql, Grain.DAY, day, late),
                    Bucket.stored(sql, Grain.HOUR, Interval.storedHourAt(quarter, zone, day), late)));
            if (quarter >= quartersSince) {
                buckets.add(Bucket.stored(sql, Grain.QUARTER, Interval.quarterAt(quarter), late));
            }
            return buckets;
        });
    }
}
