package io.powermon.ledger.db.schema;

import io.powermon.ledger.db.Sql;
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

    /** Stores it if it is new. */
    public static Bucket stored(Handle sql, Grain grain, Interval time, boolean late) {
        Object[] values = {grain, time.starts(), time.ends(), late ? 1 : 0};
        long id = Sql.number(sql.select(
                        "SELECT MIN(id) FROM buckets WHERE grain = ? AND starts = ? AND ends = ? AND late = ?", values))
                .or(() -> Sql.number(sql.select(
                        "INSERT INTO buckets SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ?, ? FROM buckets RETURNING id",
                        values)))
                .orElseThrow();
        return new Bucket(id, grain, time);
    }
}
