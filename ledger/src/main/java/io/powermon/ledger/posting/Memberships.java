package io.powermon.ledger.posting;

import io.powermon.ledger.schema.Horizons;
import io.powermon.ledger.sql.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Which nodes should be delivering. Coverage needs this, because a dead node sends no word of its own. */
public final class Memberships {
    private Memberships() {}

    public record Membership(String monitor, Instant joined) {}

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
                leaving.put(node, (next == null ? now : next.joined).getEpochSecond());
            }
        });
        long opened = Horizons.read(sql).opened();
        sql.updateEach(
                "UPDATE memberships SET ends = ? WHERE node = ? AND ends IS NULL",
                leaving.entrySet(),
                left -> Sql.row(left.getValue(), left.getKey()));
        sql.updateEach(
                "INSERT INTO memberships VALUES (?, ?, ?, NULL)",
                joining.entrySet(),
                node -> Sql.row(
                        node.getKey(),
                        node.getValue().monitor,
                        Math.max(opened, node.getValue().joined.getEpochSecond())));
    }
}
