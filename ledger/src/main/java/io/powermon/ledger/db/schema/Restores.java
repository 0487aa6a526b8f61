package io.powermon.ledger.db.schema;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The ledger's list of the times that it was restored. */
public final class Restores {
    private Restores() {}

    /** Energy that the ledger had acknowledged between the two times is lost. */
    public record Entry(String id, Instant taken, Instant restored, long closedUntil) {
        public boolean lostSome() {
            return taken.isBefore(restored);
        }

        /** When the lost energy may have been used. */
        public Interval lostTime() {
            return lostSome()
                    ? new Interval(
                            Math.max(
                                    closedUntil,
                                    taken.minus(RetentionBounds.OVERDUE).getEpochSecond()),
                            restored.getEpochSecond())
                    : new Interval(0, 0);
        }

        public String loss() {
            return "the ledger was restored from a backup, so the energy that reached it from %s to %s is lost"
                    .formatted(taken, restored);
        }
    }

    public static Entry add(Handle sql, long taken, Instant now) {
        var entry = new Entry(
                UUID.randomUUID().toString(),
                Instant.ofEpochSecond(taken),
                now.truncatedTo(ChronoUnit.SECONDS),
                RetentionBounds.read(sql).closedUntil());
        sql.execute(
                "INSERT INTO restores VALUES (?, ?, ?, ?)", entry.id, taken, now.getEpochSecond(), entry.closedUntil);
        return entry;
    }

    /** Oldest first. */
    public static List<Entry> all(Handle sql) {
        return sql.select("SELECT * FROM restores ORDER BY restored, id")
                .map((row, context) -> new Entry(
                        row.getString("id"),
                        Instant.ofEpochSecond(row.getLong("taken")),
                        Instant.ofEpochSecond(row.getLong("restored")),
                        row.getLong("closed_until")))
                .list();
    }
}
