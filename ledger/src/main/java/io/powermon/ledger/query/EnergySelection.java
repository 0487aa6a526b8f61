package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.LabelsJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows that have some attributes and pass some filters, in the smallest {@link EnergyTable} that can tell.
 *
 * @param keys the columns whose values stand for the groups
 * @param conditions SQL, which holds no text from a request
 */
record EnergySelection(EnergyTable table, List<String> keys, List<String> conditions, Map<String, String> parameters) {
    static EnergySelection of(Grouping by, Filters filters) {
        EnergyTable table = smallestFor(by, filters);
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
            parameters.put("by", by.toString());
            return new EnergySelection(table, List.of("value"), conditions, parameters);
        }
        return new EnergySelection(
                table,
                by.keys().stream().map(key -> keyOf(key, table)).distinct().toList(),
                conditions,
                parameters);
    }

    private static EnergyTable smallestFor(Grouping by, Filters filters) {
        Set<Attribute> used = new HashSet<>(by.keys());
        used.addAll(filters.values().keySet());
        Set<String> keys = used.stream().map(EnergySelection::keyOf).collect(toSet());
        if (keys.contains("node_state") && keys.size() > 1) {
            return EnergyTable.pod_energy;
        }
        if (keys.contains("workload")) {
            return EnergyTable.workload_energy;
        }
        if (used.size() == 1 && !used.contains(Attribute.NODE)) {
            return EnergyTable.label_energy;
        }
        return keys.contains("tenant") ? EnergyTable.tenant_energy : EnergyTable.node_energy;
    }

    private static String conditionOn(Attribute attribute, EnergyTable table) {
        if (table == EnergyTable.label_energy) {
            return "value = %s";
        }
        if (attribute.equals(Attribute.WORKLOAD)) {
            return "workload IN (SELECT id FROM workloads WHERE name IN (%s))";
        }
        if (keyOf(attribute, table).equals("workload")) {
            return "EXISTS (SELECT 1 FROM workloads own WHERE own.id = workload AND own." + attribute + " = %s)";
        }
        return keyOf(attribute) + " IN (SELECT id FROM " + keyOf(attribute) + "s WHERE "
                + (attribute.isLabel() ? "<position>(labels, %s) > 0)" : attribute + " IN (%s))");
    }

    /** Not every row of a workload has a tenant. */
    private static String keyOf(Attribute attribute, EnergyTable table) {
        return table == EnergyTable.workload_energy && attribute.equals(Attribute.NAMESPACE)
                ? "workload"
                : keyOf(attribute);
    }

    /** With an s, it is the name of the table that has the attribute. */
    private static String keyOf(Attribute attribute) {
        return attribute.isOfWorkloads() ? "workload" : attribute.isOfNodes() ? "node_state" : "tenant";
    }

    EnergySelection and(String condition) {
        return new EnergySelection(
                table,
                keys,
                Stream.concat(conditions.stream(), Stream.of(condition)).toList(),
                parameters);
    }

    /** Only workloads or nodes with one of those names, of which there must be some. */
    EnergySelection named(Attribute attribute, List<String> names) {
        Map<String, String> all = new HashMap<>(parameters);
        IntStream.range(0, names.size()).forEach(i -> all.put("name" + i, names.get(i)));
        String list =
                IntStream.range(0, names.size()).mapToObj(i -> ":name" + i).collect(joining(", "));
        return new EnergySelection(
                table, keys, and(conditionOn(attribute, table).formatted(list)).conditions, all);
    }

    /** What follows {@code FROM}. */
    String rowsIn(List<Bucket> buckets) {
        String ids = buckets.stream().map(bucket -> String.valueOf(bucket.id())).collect(joining(","));
        return table + " WHERE "
                + String.join(" AND ", and("bucket IN (" + (ids.isEmpty() ? "NULL" : ids) + ")").conditions);
    }
}
