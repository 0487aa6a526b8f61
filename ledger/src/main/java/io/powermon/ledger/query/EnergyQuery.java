package io.powermon.ledger.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredNode;
import io.powermon.ledger.db.schema.Tenant;
import io.powermon.ledger.db.schema.Usage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * Reads energy by group. Every report, chart and metric gets its energy here. Energy that was stored without a
 * key, or without a filter's attribute, is left out.
 */
final class EnergyQuery {
    private final Handle sql;
    private final Grouping by;
    private final List<Attribute> columns;
    private final EnergyTable table;
    private final String key;
    private final boolean readsWorkloads;
    /** The attributes of each tenant and each node's state, if the rows are keyed by those. */
    private final Map<String, Map<Long, Map<Attribute, String>>> attributes = new HashMap<>();

    private EnergySelection selection;

    EnergyQuery(LedgerView ledger, Attribute by, Filters filters) {
        this(ledger, Grouping.of(by), filters);
    }

    EnergyQuery(LedgerView ledger, Grouping by, Filters filters) {
        this.by = by;
        columns = by.columns();
        sql = ledger.sql();
        selection = EnergySelection.of(by, filters);
        table = selection.table();
        key = String.join(", ", selection.keys());
        readsWorkloads = selection.keys().contains("workload");
        load("tenant", row -> Tenant.in(row).attributes());
        load(
                "node_state",
                !by.equals(Grouping.of(Attribute.NODE))
                        ? row -> StoredNode.in(row).attributes()
                        : row -> Map.of(Attribute.NODE, row.getString("node")));
    }

    private void load(String column, Sql.Reader<Map<Attribute, String>> reader) {
        if (selection.keys().contains(column)) {
            Map<Long, Map<Attribute, String>> byId = new HashMap<>();
            Map<Map<Attribute, String>, Map<Attribute, String>> distinct = new HashMap<>();
            Sql.forEachRow(sql.select("SELECT * FROM " + column + "s"), row -> {
                Map<Attribute, String> values = new HashMap<>(reader.in(row));
                values.keySet().retainAll(columns);
                byId.put(row.getLong("id"), distinct.computeIfAbsent(values, Map::copyOf));
            });
            attributes.put(column, byId);
        }
    }

    EnergyTable table() {
        return table;
    }

    /** Gives sums over all the buckets, dated as {@code time}. A group may have several, and those of a workload come together. */
    void forEachSum(List<Bucket> buckets, Interval time, Consumer<Slice> sink) {
        String sums = table.eachMeasure()
                .map(column ->
                        (column.equals("flags") ? "<flags>" : "CAST(SUM(" + column + ") AS BIGINT)") + " AS " + column)
                .collect(joining(", "));
        // The order is fixed, so that a closed month's report is the same whatever plan the database picks.
        read(
                named(grouped(key + ", " + sums, buckets)) + (readsWorkloads ? " ORDER BY workload" : ""),
                row -> time,
                sink);
    }

    /** Narrows it to the namespaces or workloads with the most active energy in those buckets. */
    EnergyQuery largest(int count, List<Bucket> buckets) {
        selection = selection.and("%1$s IN (%2$s ORDER BY SUM(active) DESC, %1$s LIMIT %3$d)"
                .formatted(key, grouped(key, buckets), count));
        return this;
    }

    /** Narrows it to the workloads or nodes that have the names of those rows, if it is by either. */
    EnergyQuery narrowedTo(List<ReportRow> rows) {
        for (Attribute named : List.of(Attribute.WORKLOAD, Attribute.NODE)) {
            if (by.has(named)) {
                selection = selection.named(
                        named,
                        rows.stream()
                                .map(row -> row.names().get(columns.indexOf(named)))
                                .toList());
            }
        }
        return this;
    }

    /** Only for a query by node. */
    Map<String, Long> measuredMillis(List<Bucket> buckets) {
        return query(grouped(key + ", CAST(SUM(measured_ms) AS BIGINT) AS millis", buckets))
                .map((row, context) -> Map.entry(requireNonNull(namesIn(row)).get(0), row.getLong("millis")))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
    }

    private String grouped(String columns, List<Bucket> buckets) {
        return "SELECT " + columns + " FROM " + selection.rowsIn(buckets) + " GROUP BY " + key;
    }

    /** Gives each stored row. Each group's come in the order of time, and those of a workload come together. */
    void forEachRow(List<Bucket> buckets, Consumer<Slice> sink) {
        readRows(buckets, table.measures, sink);
    }

    /** Like {@link #forEachRow} for workloads with GPUs. The energy is only what those drew while they did nothing. */
    void forEachUnusedGpuRow(List<Bucket> buckets, Consumer<Slice> sink) {
        selection = selection.and("gpu_active + gpu_unused > 0");
        readRows(buckets, "gpu_unused AS active, 0 AS idle, 0 AS reserved, gpu_active, 0 AS gpu_idle, flags", sink);
    }

    private void readRows(List<Bucket> buckets, String measures, Consumer<Slice> sink) {
        Map<Long, Interval> times = buckets.stream().collect(toMap(Bucket::id, Bucket::time));
        Sql.Reader<Interval> time = row -> requireNonNull(times.get(row.getLong("bucket")));
        String select = "SELECT bucket, " + key + ", " + measures + " FROM ";
        if (readsWorkloads) {
            String order = " ORDER BY workload, (SELECT starts FROM buckets WHERE buckets.id = bucket)";
            read(named(select + selection.rowsIn(buckets)) + order, time, sink);
            return;
        }
        // Rows are stored in the order of their buckets' ids, so a run of rising ids needs no sorting.
        for (int first = 0, next = 1; first < buckets.size(); next++) {
            if (next == buckets.size()
                    || buckets.get(next).id() < buckets.get(next - 1).id()) {
                read(select + selection.rowsIn(buckets.subList(first, next)) + " ORDER BY bucket", time, sink);
                first = next;
            }
        }
    }

    /** SQLite keeps the order of a CROSS JOIN, and so does not go through every workload that there ever was. */
    private String named(String query) {
        String join = "SELECT namespace, kind, name, found.* FROM (%s) found CROSS JOIN workloads WHERE id = workload";
        return readsWorkloads ? join.formatted(query) : query;
    }

    private Query query(String text) {
        return sql.createQuery(text).bindMap(selection.parameters());
    }

    private void read(String text, Sql.Reader<Interval> timeIn, Consumer<Slice> sink) {
        boolean hasTime = by.isOfNodes() && table != EnergyTable.pod_energy;
        var longest = new LongestTimes();
        Sql.forEachRow(query(text), row -> {
            List<String> names = namesIn(row);
            if (names != null) {
                Interval time = timeIn.in(row);
                long millis = hasTime ? row.getLong("measured_ms") : 0;
                long longestMillis = !hasTime || columns.contains(Attribute.NODE)
                        ? millis
                        : table == EnergyTable.label_energy
                                ? row.getLong("longest_ms")
                                : longest.growth(names, time, millis);
                sink.accept(new Slice(names, time, Usage.in(row, millis), longestMillis));
            }
        });
    }

    /** A group's nodes measure at the same time, so their slices must add up to the longest of their times. */
    private static final class LongestTimes {
        private final Map<List<String>, Long> millisByGroup = new HashMap<>();
        private Interval time = Interval.ALWAYS;

        long growth(List<String> group, Interval next, long millis) {
            if (!next.equals(time)) {
                time = next;
                millisByGroup.clear();
            }
            long before = millisByGroup.getOrDefault(group, 0L);
            return millisByGroup.merge(group, millis, Math::max) - before;
        }
    }

    private @Nullable List<String> namesIn(ResultSet row) throws SQLException {
        String[] names = new String[columns.size()];
        for (int i = 0; i < names.length; i++) {
            String name = nameIn(row, columns.get(i));
            if (name == null) {
                return null;
            }
            names[i] = name;
        }
        return List.of(names);
    }

    private @Nullable String nameIn(ResultSet row, Attribute column) throws SQLException {
        if (table == EnergyTable.label_energy) {
            return row.getString(key);
        }
        if (column.isOfWorkloads() || (readsWorkloads && column.equals(Attribute.NAMESPACE))) {
            return row.getString(column.equals(Attribute.WORKLOAD) ? "name" : column.name());
        }
        String id = column.isOfNodes() ? "node_state" : "tenant";
        return requireNonNull(attributes.get(id))
                .getOrDefault(row.getLong(id), Map.of())
                .get(column);
    }
}
