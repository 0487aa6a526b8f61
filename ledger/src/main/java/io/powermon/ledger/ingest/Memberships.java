package io.powermon.ledger.ingest;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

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
    public static void update(Sql sql, Map<String, Membership> current, Instant now) throws SQLException {
        Map<String, Membership> joining = new HashMap<>(current);
        Map<String, Long> leaving = new HashMap<>();
        sql.query("SELECT node, monitor FROM memberships WHERE ends IS NULL", row -> {
            String node = row.getString(1);
            Membership next = current.get(node);
            if (next != null && next.monitor.equals(row.getString(2))) {
                joining.remove(node);
            } else {
                leaving.put(node, now.getEpochSecond());
            }
        });
        long opened = RetentionBounds.read(sql).opened();
        Map<String, Long> starts = new HashMap<>();
        for (var node : joining.entrySet()) {
            starts.put(
                    node.getKey(), Math.max(opened, start(sql, node.getKey(), node.getValue(), now.getEpochSecond())));
        }
        sql.updateEach(
                "UPDATE memberships SET ends = ? WHERE node = ? AND ends IS NULL",
                leaving.entrySet(),
                left -> Sql.row(starts.getOrDefault(left.getKey(), left.getValue()), left.getKey()));
        sql.updateEach(
                "INSERT INTO memberships VALUES (?, ?, ?, NULL)",
                joining.entrySet(),
                node -> Sql.row(node.getKey(), node.getValue().monitor, starts.get(node.getKey())));
    }

    /** The join time, unless it cannot be true. */
    private static long start(Sql sql, String node, Membership next, long now) throws SQLException {
        Optional<Long> lastChange =
                sql.number("SELECT MAX(COALESCE(ends, starts)) FROM memberships WHERE node = ?", node);
        long earliest = Math.max(next.firstMonitored.getEpochSecond(), lastChange.orElse(0L));
        long joined = next.joined.getEpochSecond();
        if (joined >= earliest && joined <= now) {
            return joined;
        }
        return lastChange.isPresent() ? now : Math.min(earliest, now);
    }
}
