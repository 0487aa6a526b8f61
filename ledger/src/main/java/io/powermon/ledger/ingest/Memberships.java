package io.powermon.ledger.ingest;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** Stores when each node was in which monitor. Coverage needs this, because a dead node sends nothing. */
public final class Memberships {
    private Memberships() {}

    /**
     * A node's present monitor.
     *
     * @param joined on the clock of the operator at that time, which may have been wrong
     * @param firstMonitored when the API server created the node's NodePower
     */
    public record Membership(String monitor, Instant joined, Instant firstMonitored) {}

    /** Takes every monitored node, by name. */
    public static void update(Handle sql, Map<String, Membership> current, Instant now) {
        Map<String, String> monitors = sql.select("SELECT node, monitor FROM memberships WHERE ends IS NULL")
                .map((row, context) -> Map.entry(row.getString("node"), row.getString("monitor")))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue);
        RetentionBounds bounds = RetentionBounds.read(sql);
        current.forEach((node, next) -> {
            if (!next.monitor.equals(monitors.remove(node))) {
                long starts = Math.max(earliestStart(bounds), start(sql, node, next, now));
                end(sql, node, starts);
                sql.execute(
                        "INSERT INTO memberships (node, monitor, starts) VALUES (?, ?, ?)", node, next.monitor, starts);
            }
        });
        monitors.keySet().forEach(node -> end(sql, node, Math.max(bounds.closedUntil(), present(sql, node, now))));
    }

    /** For a node that has left again. It changes nothing if the ledger knows that it was there. */
    public static void addPast(Handle sql, String node, Membership past, Instant left) {
        long starts = Math.max(earliestStart(RetentionBounds.read(sql)), start(sql, node, past, left));
        sql.createUpdate("""
                INSERT INTO memberships SELECT :node, :monitor, :starts, :ends
                WHERE NOT EXISTS (SELECT 1 FROM memberships WHERE node = :node AND (ends IS NULL OR ends > :starts))""")
                .bind("node", node)
                .bind("monitor", past.monitor)
                .bind("starts", starts)
                .bind("ends", Math.max(starts, left.getEpochSecond()))
                .execute();
    }

    /** An earlier one would change a closed month's coverage, or lie before the ledger began. */
    private static long earliestStart(RetentionBounds bounds) {
        return Math.max(bounds.opened(), bounds.closedUntil());
    }

    private static void end(Handle sql, String node, long ends) {
        sql.execute("UPDATE memberships SET ends = ? WHERE node = ? AND ends IS NULL", ends, node);
    }

    /** The join time, unless it cannot be true. */
    private static long start(Handle sql, String node, Membership next, Instant clock) {
        long now = present(sql, node, clock);
        Optional<Long> lastChange =
                Sql.number(sql.select("SELECT MAX(COALESCE(ends, starts)) FROM memberships WHERE node = ?", node));
        long earliest = Math.max(next.firstMonitored.getEpochSecond(), lastChange.orElse(0L));
        long joined = next.joined.getEpochSecond();
        if (joined >= earliest && joined <= now) {
            return joined;
        }
        return lastChange.isPresent() ? now : Math.min(earliest, now);
    }

    /** Never before what is known of the node, so that a clock which is behind erases no time that was due. */
    private static long present(Handle sql, String node, Instant clock) {
        Query known = sql.createQuery("""
                SELECT MAX(latest) FROM (SELECT COALESCE(ends, starts) AS latest FROM memberships WHERE node = :node
                  UNION ALL SELECT recorded_until FROM receipts WHERE node = :node) times""");
        return Math.max(
                clock.getEpochSecond(), Sql.number(known.bind("node", node)).orElse(0L));
    }
}
