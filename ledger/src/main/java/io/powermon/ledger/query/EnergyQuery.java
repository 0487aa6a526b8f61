package io.powermon.ledger.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelsJson;
import io.powermon.ledger.db.schema.Usage;
import io.powermon.ledger.db.schema.Workload;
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
 * Reads energy by one attribute. Every report, chart and metric gets its energy here. Energy that was stored without that
 * attribute, or without a filter's, is left out.
 */
final class EnergyQuery {
    private final Handle sql;
    private final Attribute by;
    private final EnergyTable table;
    private final String key;

    /** The group of each tenant or node's state, if the rows are keyed by those. */
    private final Map<Long, List<String>> namesById = new HashMap<>();

    private EnergySelection selection;

    EnergyQuery(LedgerView ledger, Attribute by, Filters filters) {
        this.by = by;
        sql = ledger.sql();
        selection = EnergySelection.of(by, filters);
        table = selection.table();
        key = selection.key();
        if (key.equals("tenant") || key.equals("node_state")) {
            Map<String, List<String>> distinct = new HashMap<>();
            Sql.forEachRow(sql.select("SELECT id, " + (by.isLabel() ? "labels" : by) + " FROM " + key + "s"), row -> {
                String name = by.isLabel() ? LabelsJson.in(row).get(by.key()) : row.getString(by.name());
                if (name != null) {
                    namesById.put(row.getLong("id"), distinct.computeIfAbsent(name, List::of));
                }
            });
        }
    }

    EnergyTable table() {
        return table;
    }

    /** Gives sums over all the buckets, dated as {@code time}. A workload has one, and another group may have several. */
    void forEachSum(List<Bucket> buckets, Interval time, Consumer<Slice> sink) {
        String sums = table.eachMeasure()
                .map(column ->
                        (column.equals("flags") ? "<flags>" : "CAST(SUM(" + column + ") AS BIGINT)") + " AS " + column)
                .collect(joining(", "));
        read(named(grouped(key + ", " + sums, buckets)), row -> time, sink);
    }

    /** Narrows it to the namespaces or workloads with the most active energy in those buckets. */
    EnergyQuery largest(int count, List<Bucket> buckets) {
        selection = selection.and("%1$s IN (%2$s ORDER BY SUM(active) DESC, %1$s LIMIT %3$d)"
                .formatted(key, grouped(key, buckets), count));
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

    /** Like {@link #forEachRow} by workload, with only what GPUs drew while they did nothing. */
    static void forEachUnusedGpuRow(LedgerView ledger, List<Bucket> buckets, Consumer<Slice> sink) {
        var query = new EnergyQuery(ledger, Attribute.WORKLOAD, Filters.NONE);
        query.selection = query.selection.and("gpu_unused > 0");
        query.readRows(
                buckets, "gpu_unused AS active, 0 AS idle, 0 AS reserved, 0 AS gpu_active, 0 AS gpu_idle, flags", sink);
    }

    private void readRows(List<Bucket> buckets, String measures, Consumer<Slice> sink) {
        Map<Long, Interval> times = buckets.stream().collect(toMap(Bucket::id, Bucket::time));
        Sql.Reader<Interval> time = row -> requireNonNull(times.get(row.getLong("bucket")));
        String select = "SELECT bucket, " + key + ", " + measures + " FROM ";
        if (by.equals(Attribute.WORKLOAD)) {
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
        return by.equals(Attribute.WORKLOAD) ? join.formatted(query) : query;
    }

    private Query query(String text) {
        return sql.createQuery(text).bindMap(selection.parameters());
    }

    private void read(String text, Sql.Reader<Interval> time, Consumer<Slice> sink) {
        boolean hasTime = by.isOfNodes() && table != EnergyTable.pod_energy;
        var ofNodes = new LongestTimes();
        Sql.forEachRow(query(text), row -> {
            List<String> names = namesIn(row);
            if (names != null) {
                long millis = hasTime ? row.getLong("measured_ms") : 0;
                Interval when = time.in(row);
                long longest = !hasTime || by.equals(Attribute.NODE)
                        ? millis
                        : table == EnergyTable.label_energy
                                ? row.getLong("longest_ms")
                                : ofNodes.growth(names, when, millis);
                sink.accept(new Slice(names, when, Usage.in(row, millis), longest));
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
        return switch (key) {
            case "workload" -> Workload.in(row).names();
            case "value" -> List.of(row.getString(key));
            default -> namesById.get(row.getLong(key));
        };
    }
}
