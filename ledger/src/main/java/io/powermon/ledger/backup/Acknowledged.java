package io.powermon.ledger.backup;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Restores;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * The energy that a ledger has acknowledged, and that agents have therefore deleted.
 *
 * @param lastSequences of the receipts, by node and epoch
 * @param losses the earlier restores that dropped some of it, with its receipts
 */
record Acknowledged(Map<List<String>, Long> lastSequences, List<Restores.Entry> losses) {
    static Acknowledged read(Handle sql) {
        Map<List<String>, Long> lastSequences = new HashMap<>();
        Sql.forEachRow(
                sql.select("SELECT node, epoch, last_sequence FROM receipts"),
                row -> lastSequences.put(
                        List.of(row.getString("node"), row.getString("epoch")), row.getLong("last_sequence")));
        return new Acknowledged(
                lastSequences,
                Restores.all(sql).stream().filter(Restores.Entry::lostSome).toList());
    }

    boolean includes(Acknowledged other) {
        return losses.containsAll(other.losses)
                && other.lastSequences.entrySet().stream()
                        .allMatch(receipt -> receipt.getValue() <= lastSequences.getOrDefault(receipt.getKey(), 0L));
    }
}
