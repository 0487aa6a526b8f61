package io.powermon.ledger.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.StoredLabels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** Lets only so many values into each {@link LabelQuota}, so that a label which holds a UID cannot fill the disk. */
final class LabelLimit {
    private final Handle sql;
    private final StoredLabels labels;
    private final Map<LabelQuota, Set<String>> admitted = new HashMap<>();
    private final List<Admission> added = new ArrayList<>();

    private record Admission(LabelQuota quota, String value) {}

    LabelLimit(Handle sql, StoredLabels labels) {
        this.sql = sql;
        this.labels = labels;
    }

    /** Returns the value, or {@link Attribute#OVER_LIMIT}. */
    String admit(LabelQuota quota, String value) {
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
            added.add(new Admission(quota, stored));
        }
        return stored;
    }

    /** One query for all quotas that differ only in their label, since a batch can have many namespaces. */
    private void loadEveryLabel(LabelQuota like) {
        Map<String, Set<String>> byLabel = like.bindTo(
                        sql.select("SELECT label, value FROM label_values WHERE " + LabelQuota.OF_EVERY_LABEL))
                .map((row, context) -> Map.entry(row.getString("label"), row.getString("value")))
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toSet())));
        for (Attribute label : labels.attributes()) {
            admitted.put(
                    new LabelQuota(like.month(), label, like.source(), like.namespace()),
                    new HashSet<>(byLabel.getOrDefault(label.name(), Set.of())));
        }
    }

    void write() {
        Sql.updateEach(
                sql,
                "INSERT INTO label_values VALUES (:month, :source, :namespace, :label, :value)",
                added,
                (batch, admission) -> admission.quota.bindTo(batch).bind("value", admission.value));
    }
}
