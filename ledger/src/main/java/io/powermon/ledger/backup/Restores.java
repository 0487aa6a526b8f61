package io.powermon.ledger.backup;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The ledger's list of the times that it was restored. */
public final class Restores {
    private Restores() {}

    /** Energy that the ledger had acknowledged between the two times is lost. */
    public record Entry(String id, Instant taken, Instant restored) {}

    static Entry add(Handle sql, long taken, Instant now) {
        var entry = new Entry(
                UUID.randomUUID().toString(), Instant.ofEpochSecond(taken), now.truncatedTo(ChronoUnit.SECONDS));
        sql.execute("INSERT INTO restores VALUES (?, ?, ?)", entry.id, taken, now.getEpochSecond());
        return entry;
    }

    /** Oldest first. */
    public static List<Entry> all(Handle sql) {
        return sql.select("SELECT * FROM restores ORDER BY restored, id")
                .map((row, context) -> new Entry(
                        row.getString("id"),
                        Instant.ofEpochSecond(row.getLong("taken")),
                        Instant.ofEpochSecond(row.getLong("restored"))))
                .list();
    }
}
