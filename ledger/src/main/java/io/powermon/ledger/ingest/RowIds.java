package io.powermon.ledger.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.LabelsJson;
import io.powermon.ledger.db.schema.StoredNode;
import io.powermon.ledger.db.schema.Tenant;
import io.powermon.ledger.db.schema.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * Finds or makes the ids of workloads, tenants or nodes' states, and is the one writer of their tables. With names in
 * place of ids, the tables of energy would be eight times the size.
 */
final class RowIds<T> {
    private final String table;
    private final String indexedColumn;
    private final Sql.Reader<T> reader;
    private final Function<T, Map<String, String>> columnsOf;
    private final Map<T, Long> lastDays = new LinkedHashMap<>();
    private final Map<T, Long> ids = new HashMap<>();

    private record Stored<T>(T value, long id, long lastDay) {}

    private RowIds(
            String table, String indexedColumn, Sql.Reader<T> reader, Function<T, Map<String, String>> columnsOf) {
        this.table = table;
        this.indexedColumn = indexedColumn;
        this.reader = reader;
        this.columnsOf = columnsOf;
    }

    static RowIds<Workload> ofWorkloads() {
        return new RowIds<>(
                "workloads",
                "name",
                Workload::in,
                workload ->
                        Map.of("namespace", workload.namespace(), "kind", workload.kind(), "name", workload.name()));
    }

    static RowIds<Tenant> ofTenants() {
        return new RowIds<>(
                "tenants",
                "labels",
                Tenant::in,
                tenant -> Map.of("namespace", tenant.namespace(), "labels", LabelsJson.of(tenant.labels())));
    }

    static RowIds<StoredNode> ofNodes() {
        return new RowIds<>(
                "node_states",
                "node",
                StoredNode::in,
                node -> Map.of(
                        "node",
                        node.node(),
                        "monitor",
                        requireNonNull(node.monitor()),
                        "labels",
                        LabelsJson.of(node.labels()),
                        "stored_keys",
                        node.storedKeys()));
    }

    /** Keeps the row from expiring before that day. */
    void use(T value, long day) {
        lastDays.merge(value, day, Math::max);
    }

    /** Gives each value in use an id. */
    void store(Handle sql) {
        Map<T, Map<String, String>> unknown = new LinkedHashMap<>();
        lastDays.keySet().forEach(value -> unknown.put(value, columnsOf.apply(value)));
        List<T> renewed = new ArrayList<>();
        for (Stored<T> stored : Sql.selectIn(
                sql,
                "SELECT * FROM " + table + " WHERE " + indexedColumn + " IN (<keys>)",
                unknown.values().stream()
                        .map(columns -> columns.get(indexedColumn))
                        .collect(toSet()),
                (row, context) -> new Stored<>(reader.in(row), row.getLong("id"), row.getLong("last_day")))) {
            if (unknown.remove(stored.value) != null) {
                ids.put(stored.value, stored.id);
                if (stored.lastDay < requireNonNull(lastDays.get(stored.value))) {
                    renewed.add(stored.value);
                }
            }
        }
        Sql.updateEach(sql, "UPDATE " + table + " SET last_day = :last_day WHERE id = :id", renewed, this::bind);
        if (!unknown.isEmpty()) {
            insert(sql, unknown);
        }
    }

    private void insert(Handle sql, Map<T, Map<String, String>> rows) {
        long id = Sql.number(sql.select("SELECT MAX(id) FROM " + table)).orElse(0L);
        for (T value : rows.keySet()) {
            ids.put(value, ++id);
        }
        Set<String> columns = rows.values().iterator().next().keySet();
        Sql.updateEach(
                sql,
                "INSERT INTO %s (id, last_day, %s) VALUES (:id, :last_day, :%s)"
                        .formatted(table, String.join(", ", columns), String.join(", :", columns)),
                rows.entrySet(),
                (batch, row) -> {
                    bind(batch, row.getKey());
                    row.getValue().forEach(batch::bind);
                });
    }

    private void bind(PreparedBatch batch, T value) {
        batch.bind("id", of(value)).bind("last_day", lastDays.get(value));
    }

    long of(T value) {
        return requireNonNull(ids.get(value), "not stored");
    }
}
