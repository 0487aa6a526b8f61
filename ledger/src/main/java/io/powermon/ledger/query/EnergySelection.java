package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.LabelsJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The rows that have one attribute and pass some filters, in the smallest {@link EnergyTable} that can tell.
 *
 * @param key the column whose values stand for the groups
 * @param conditions SQL, which holds no text from a request
 */
record EnergySelection(EnergyTable table, String key, List<String> conditions, Map<String, String> parameters) {
    static EnergySelection of(Attribute by, Filters filters) {
        EnergyTable table = smallestFor(by, filters.values().keySet());
        List<String> conditions = new ArrayList<>();
        Map<String, String> parameters = new HashMap<>();
        filters.values().forEach((attribute, value) -> {
            String parameter = "filter" + parameters.size();
            conditions.add(conditionOn(attribute, table).formatted(":" + parameter));
            parameters.put(
                    parameter,
                    attribute.isLabel() && table != EnergyTable.label_energy
                            ? LabelsJson.member(attribute.key(), value)
                            : value);
        });
        if (table == EnergyTable.label_energy) {
            conditions.add("attribute = :by");
            parameters.put("by", by.name());
            return new EnergySelection(table, "value", conditions, parameters);
        }
        return new EnergySelection(
                table, by.equals(Attribute.WORKLOAD) ? "workload" : keyOf(by), conditions, parameters);
    }

    private static EnergyTable smallestFor(Attribute by, Set<Attribute> filtered) {
        if (by.equals(Attribute.WORKLOAD)) {
            return Set.of(Attribute.NAMESPACE).containsAll(filtered)
                    ? EnergyTable.workload_energy
                    : EnergyTable.pod_energy;
        }
        if (!by.equals(Attribute.NODE) && Set.of(by).containsAll(filtered)) {
            return EnergyTable.label_energy;
        }
        if (filtered.stream().anyMatch(attribute -> attribute.isOfNodes() != by.isOfNodes())) {
            return EnergyTable.pod_energy;
        }
        return by.isOfNodes() ? EnergyTable.node_energy : EnergyTable.tenant_energy;
    }

    private static String conditionOn(Attribute attribute, EnergyTable table) {
        return switch (table) {
            case label_energy -> "value = %s";
            case workload_energy ->
                "EXISTS (SELECT 1 FROM workloads own WHERE own.id = workload AND own.namespace = %s)";
            default ->
                keyOf(attribute) + " IN (SELECT id FROM " + keyOf(attribute) + "s WHERE "
                        + (attribute.isLabel() ? "<position>(labels, %s) > 0)" : attribute + " = %s)");
        };
    }

    /** With an s, it is the name of the table that has the attribute. */
    private static String keyOf(Attribute attribute) {
        return attribute.isOfNodes() ? "node_state" : "tenant";
    }

    EnergySelection and(String condition) {
        return new EnergySelection(
                table,
                key,
                Stream.concat(conditions.stream(), Stream.of(condition)).toList(),
                parameters);
    }

    /** What follows {@code FROM}. */
    String rowsIn(List<Bucket> buckets) {
        String ids = buckets.stream().map(bucket -> String.valueOf(bucket.id())).collect(joining(","));
        return table + " WHERE "
                + String.join(" AND ", and("bucket IN (" + (ids.isEmpty() ? "NULL" : ids) + ")").conditions);
    }
}
