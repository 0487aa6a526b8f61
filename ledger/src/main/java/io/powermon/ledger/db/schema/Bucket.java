package io.powermon.ledger.db.schema;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** A row of the table {@code buckets}: a time that energy is summed over. */
public record Bucket(long id, Grain grain, Interval time) {
    /** In the order of time. */
    public static List<Bucket> all(Handle sql, Grain grain) {
        return sql.select("SELECT id, starts, ends FROM buckets WHERE grain = ? ORDER BY starts, ends, id", grain)
                .map((row, context) -> new Bucket(row.getLong("id"), grain, Interval.in(row)))
                .list();
    }
}
