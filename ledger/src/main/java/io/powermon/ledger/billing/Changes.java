package io.powermon.ledger.billing;

import io.powermon.ledger.db.schema.Names;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/** The record of what changed a bill, or kept it from changing. */
public final class Changes {
    private Changes() {}

    /** Each is also the reason of an Event. */
    public enum Kind {
        MonthClosed,
        MonthReopened,
        FigureSupplied,
        TariffReplaced,
        TariffRemoved
    }

    public record Change(long id, Instant made, Kind kind, String actor, String message) {}

    /** Who makes a change, and when. */
    public record Author(String name, Instant now) {}

    static void add(Handle sql, Author author, Kind kind, String message) {
        sql.execute(
                "INSERT INTO changes SELECT COALESCE(MAX(id), 0) + 1, ?, ?, ?, ?, 0 FROM changes",
                author.now.getEpochSecond(),
                kind.name(),
                Names.storable(author.name),
                message);
    }

    /** Newest first. */
    public static List<Change> latest(Handle sql, int count) {
        return sql.select("SELECT * FROM changes ORDER BY id DESC LIMIT ?", count)
                .map(Changes::in)
                .list();
    }

    /** The oldest that has had no Event yet. */
    public static Optional<Change> nextToAnnounce(Handle sql) {
        return sql.select("SELECT * FROM changes WHERE announced = 0 ORDER BY id LIMIT 1")
                .map(Changes::in)
                .findOne();
    }

    public static void announced(Handle sql, Change change) {
        sql.execute("UPDATE changes SET announced = 1 WHERE id = ?", change.id);
    }

    private static Change in(ResultSet row, StatementContext context) throws SQLException {
        return new Change(
                row.getLong("id"),
                Instant.ofEpochSecond(row.getLong("made")),
                Kind.valueOf(row.getString("kind")),
                row.getString("actor"),
                row.getString("message"));
    }
}
