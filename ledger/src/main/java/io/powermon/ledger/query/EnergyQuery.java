package io.powermon.ledger.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Usage;
import io.powermon.ledger.db.schema.Workload;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * Reads energy by one attribute, from the smallest {@link EnergyTable} that has it and the filters'. Every report, chart
 * and metric gets its energy here. Energy that was stored without one of those attributes is left out.
 */
final class EnergyQuery {
    private final LedgerView ledger;
    private final Attribute by;
    private final EnergyTable table;

    /** The column whose values stand for the groups. */
    private final String key;

    /** For the ids of tenants and of nodes' states. */
    private final Map<Long, List<String>> namesById = new HashMap<>();

    /** They hold no text from a request. */
    private final List<String> conditions = new ArrayList<>();

    private final Map<String, Object> parameters = new HashMap<>();

    EnergyQuery(LedgerView ledger, Attribute by, Filters filters) {
        this.ledger = ledger;
        this.by = by;
        table = smallestFor(by, filters.values().keySet());
        key = table == EnergyTable.label_energy
                ? "value"
                : by.equals(Attribute.WORKLOAD) ? "workload" : by.isOfNodes() ? "node_state" : "tenant";
        String only = filters.values().get(table == EnergyTable.label_energy ? by : Attribute.NAMESPACE);
        switch (table) {
            case label_energy -> {
                where("attribute = :attribute", "attribute", by.name());
                where("value = :only", "only", only);
            }
            case workload_energy ->
                where(
                        "EXISTS (SELECT 1 FROM workloads own WHERE own.id = workload AND own.namespace = :only)",
                        "only",
                        only);
            default -> {
                select("node_state", ledger::nodeStates, filters.ofNodes());
                select("tenant", ledger::tenants, filters.ofTenants());
            }
        }
    }

    /** By node, of these nodes alone. */
    static EnergyQuery ofNodes(LedgerView ledger, Set<String> nodes) {
        var query = new EnergyQuery(ledger, Attribute.NODE, Filters.NONE);
        query.namesById.values().removeIf(names -> !nodes.contains(names.get(0)));
        query.conditions.add(isIn(query.key, query.namesById.keySet().stream()));
        return query;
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

    private void where(String condition, String parameter, @Nullable String value) {
        if (value != null) {
            conditions.add(condition);
            parameters.put(parameter, value);
        }
    }

    /** Finds the tenants or nodes' states that pass the filters, and the group of each. */
    private void select(String column, Supplier<Map<Long, Map<Attribute, String>>> all, Filters filters) {
        if (column.equals(key)) {
            Map<String, List<String>> distinct = new HashMap<>();
            all.get()
                    .forEach((id, values) -> Optional.ofNullable(values.get(by))
                            .ifPresent(name -> namesById.put(id, distinct.computeIfAbsent(name, List::of))));
        }
        if (!filters.values().isEmpty()) {
            conditions.add(isIn(
                    column,
                    all.get().entrySet().stream()
                            .filter(each -> filters.admit(each.getValue()))
                            .map(Map.Entry::getKey)));
        }
    }

    private static String isIn(String column, Stream<Long> ids) {
        String list = ids.map(String::valueOf).collect(joining(","));
        return column + " IN (" + (list.isEmpty() ? "NULL" : list) + ")";
    }

    EnergyTable table() {
        return table;
    }

    /** Gives sums over all the buckets, dated as {@code time}. A workload has one, and another group may have several. */
    void forEachSum(List<Bucket> buckets, Interval time, Consumer<Slice> sink) {
        read(named(sums(buckets, "")), row -> time, sink);
    }

    /** Like {@link #forEachSum}, for the namespaces or workloads with the most active energy. */
    void forLargestSums(List<Bucket> buckets, Interval time, int count, Consumer<Slice> sink) {
        String largest = "SELECT " + key + " FROM " + rows(buckets) + " GROUP BY " + key
                + " ORDER BY SUM(active) DESC, " + key + " LIMIT " + count;
        read(named(sums(buckets, " AND " + key + " IN (" + largest + ")")), row -> time, sink);
    }

    private String sums(List<Bucket> buckets, String condition) {
        String measures = table.eachMeasure()
                .map(column ->
                        (column.equals("flags") ? "<flags>" : "CAST(SUM(" + column + ") AS BIGINT)") + " AS " + column)
                .collect(joining(", "));
        return "SELECT " + key + ", " + measures + " FROM " + rows(buckets) + condition + " GROUP BY " + key;
    }

    /** SQLite keeps the order of a CROSS JOIN, and so does not go through every workload that there ever was. */
    private String named(String query) {
        return by.equals(Attribute.WORKLOAD)
                ? "SELECT namespace, kind, name, found.* FROM (" + query
                        + ") found CROSS JOIN workloads WHERE workloads.id = workload"
                : query;
    }

    /** Gives each stored row. Each group's come in the order of time, and those of a workload come together. */
    void forEachRow(List<Bucket> buckets, Consumer<Slice> sink) {
        readRows(buckets, table.measures, sink);
    }

    private void readRows(List<Bucket> buckets, String measures, Consumer<Slice> sink) {
        Map<Long, Interval> times = buckets.stream().collect(toMap(Bucket::id, Bucket::time));
        TimeReader time = row -> requireNonNull(times.get(row.getLong("bucket")));
        String select = "SELECT bucket, " + key + ", " + measures + " FROM ";
        if (by.equals(Attribute.WORKLOAD)) {
            read(
                    named(select + rows(buckets))
                            + " ORDER BY workload, (SELECT starts FROM buckets WHERE buckets.id = bucket)",
                    time,
                    sink);
            return;
        }
        // Rows are stored in the order of their buckets' ids, so a run of rising ids needs no sorting.
        for (int first = 0, next = 1; first < buckets.size(); next++) {
            if (next == buckets.size()
                    || buckets.get(next).id() < buckets.get(next - 1).id()) {
                read(select + rows(buckets.subList(first, next)) + " ORDER BY bucket", time, sink);
                first = next;
            }
        }
    }

    /** Only for a query by node. */
    Map<String, Long> measuredMillis(List<Bucket> buckets) {
        return query("SELECT node_state, CAST(SUM(measured_ms) AS BIGINT) AS millis FROM " + rows(buckets)
                        + " GROUP BY node_state")
                .map((row, context) -> Map.entry(requireNonNull(namesIn(row)).get(0), row.getLong("millis")))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
    }

    /** Like {@link #forEachRow} by workload, with only what GPUs drew while they did nothing. */
    static void forEachUnusedGpuRow(LedgerView ledger, List<Bucket> buckets, Consumer<Slice> sink) {
        var query = new EnergyQuery(ledger, Attribute.WORKLOAD, Filters.NONE);
        query.conditions.add("gpu_unused > 0");
        query.readRows(
                buckets, "gpu_unused AS active, 0 AS idle, 0 AS reserved, 0 AS gpu_active, 0 AS gpu_idle, flags", sink);
    }

    private String rows(List<Bucket> buckets) {
        return table + " WHERE "
                + Stream.concat(Stream.of(isIn("bucket", buckets.stream().map(Bucket::id))), conditions.stream())
                        .collect(joining(" AND "));
    }

    private Query query(String text) {
        return ledger.sql().createQuery(text).bindMap(parameters);
    }

    private interface TimeReader {
        Interval in(ResultSet row) throws SQLException;
    }

    private void read(String text, TimeReader time, Consumer<Slice> sink) {
        boolean hasTime = by.isOfNodes() && table != EnergyTable.pod_energy;
        query(text)
                .map((row, context) -> {
                    List<String> names = namesIn(row);
                    if (names == null) {
                        return Optional.<Slice>empty();
                    }
                    long millis = hasTime ? row.getLong("measured_ms") : 0;
                    long longest = hasTime && table == EnergyTable.label_energy ? row.getLong("longest_ms") : millis;
                    return Optional.of(new Slice(names, time.in(row), Usage.in(row, millis), longest));
                })
                .forEach(slice -> slice.ifPresent(sink));
    }

    private @Nullable List<String> namesIn(ResultSet row) throws SQLException {
        return switch (key) {
            case "workload" -> Workload.in(row).names();
            case "value" -> List.of(row.getString(key));
            default -> namesById.get(row.getLong(key));
        };
    }
}
