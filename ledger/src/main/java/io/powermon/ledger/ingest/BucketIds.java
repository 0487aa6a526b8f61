package io.powermon.ledger.ingest;

import io.powermon.ledger.db.Sql;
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
    private final Map<Long, List<Bucket>> byQuarter = new HashMap<>();

    BucketIds(Handle sql, ZoneId zone, RetentionBounds bounds) {
        this.sql = sql;
        this.zone = zone;
        days = Days.read(sql, zone);
        quartersSince = bounds.quartersSince();
    }

    /** Its day, its hour, and the quarter hour itself if those are still kept for that time. */
    List<Bucket> of(long quarter) {
        return byQuarter.computeIfAbsent(quarter, any -> {
            Interval day = days.fix(quarter);
            List<Bucket> buckets = new ArrayList<>(
                    List.of(stored(Grain.DAY, day), stored(Grain.HOUR, Interval.storedHourAt(quarter, zone, day))));
            if (quarter >= quartersSince) {
                buckets.add(stored(Grain.QUARTER, Interval.quarterAt(quarter)));
            }
            return buckets;
        });
    }

    private Bucket stored(Grain grain, Interval time) {
        long id = Sql.number(sql.select(
                        "SELECT MIN(id) FROM buckets WHERE grain = ? AND starts = ? AND ends = ?",
                        grain,
                        time.starts(),
                        time.ends()))
                .or(() -> Sql.number(sql.select(
                        "INSERT INTO buckets (id, grain, starts, ends) SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ? FROM buckets RETURNING id",
                        grain,
                        time.starts(),
                        time.ends())))
                .orElseThrow();
        return new Bucket(id, grain, time);
    }
}
