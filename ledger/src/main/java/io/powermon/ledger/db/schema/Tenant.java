package io.powermon.ledger.db.schema;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** A row of the table {@code tenants}: a namespace, and a value for each pod label that was stored. */
public record Tenant(String namespace, Map<String, String> labels) {
    public static Tenant in(ResultSet row) throws SQLException {
        return new Tenant(row.getString("namespace"), LabelsJson.in(row));
    }

    public Map<Attribute, String> attributes() {
        Map<Attribute, String> values = new HashMap<>(Map.of(Attribute.NAMESPACE, namespace));
        labels.forEach((key, value) -> values.put(Attribute.label(key), value));
        return values;
    }
}
