package io.powermon.ledger.db.schema;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of the table {@code node_states}: a node, as it was when it used some energy.
 *
 * @param monitor null for energy that version 0.1.0 stored
 * @param storedKeys as in {@link Attribute#STORED_KEYS}
 */
public record StoredNode(String node, @Nullable String monitor, Map<String, String> labels, String storedKeys) {
    public static StoredNode in(ResultSet row) throws SQLException {
        return new StoredNode(
                row.getString("node"), row.getString("monitor"), LabelsJson.in(row), row.getString("stored_keys"));
    }

    public Map<Attribute, String> attributes() {
        Map<Attribute, String> values = new HashMap<>(Map.of(Attribute.NODE, node, Attribute.STORED_KEYS, storedKeys));
        if (monitor != null) {
            values.put(Attribute.MONITOR, monitor);
        }
        labels.forEach((key, value) -> values.put(Attribute.nodeLabel(key), value));
        return values;
    }
}
