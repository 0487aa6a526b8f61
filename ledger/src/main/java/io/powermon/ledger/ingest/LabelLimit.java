package io.powermon.ledger.ingest;

import static java.util.Objects.requireNonNull;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.StoredLabels;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lets only so many values into each {@link LabelQuota}, so that a label which holds a UID cannot fill the disk. */
final class LabelLimit {
    private final Sql sql;
    private final StoredLabels labels;
    private final Map<LabelQuota, Set<String>> admitted = new HashMap<>();
    private final List<Object[]> added = new ArrayList<>();

    LabelLimit(Sql sql, StoredLabels labels) {
        this.sql = sql;
        this.labels = labels;
    }

    /** Returns the value, or {@link Attribute#OVER_LIMIT}. */
    String admit(LabelQuota quota, String value) throws SQLException {
        if (value.equals(Attribute.UNLABELLED)) {
            return value;
        }
        if (!admitted.containsKey(quota)) {
            loadEveryLabel(quota);
        }
        Set<String> values = requireNonNull(admitted.get(quota));
        String stored = values.contains(value) || values.size() < labels.mostValuesOf(quota.label())
                ? value
                : Attribute.OVER_LIMIT;
        if (values.add(stored)) {
            added.add(Sql.row(quota.month(), quota.name(), stored));
        }
        return stored;
    }

    /** One query for all quotas that differ only in their label, since a batch can have many namespaces. */
    private void loadEveryLabel(LabelQuota like) throws SQLException {
        Map<String, Set<String>> valuesByName = new HashMap<>();
        for (Attribute label : labels.attributes()) {
            var quota = new LabelQuota(like.month(), label, like.source(), like.namespace());
            Set<String> values = new HashSet<>();
            admitted.put(quota, values);
            valuesByName.put(quota.name(), values);
        }
        sql.queryIn(
                "SELECT name, value FROM label_values WHERE month_starts = " + like.month() + " AND name",
                valuesByName.keySet(),
                row -> requireNonNull(valuesByName.get(row.getString(1))).add(row.getString(2)));
    }

    void write() throws SQLException {
        sql.updateEach("INSERT INTO label_values VALUES (?, ?, ?)", added, row -> row);
    }
}
