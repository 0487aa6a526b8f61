package io.powermon.ledger.ingest;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Grain;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** What is to be added to the rows of one table. */
final class Additions<K> {
    private final EnergyTable table;
    private final Map<RowKey<K>, Measures> rows = new LinkedHashMap<>();

    record RowKey<K>(Bucket bucket, K key) {}

    Additions(EnergyTable table) {
        this.table = table;
    }

    /** To each of the buckets whose grain the table has. */
    void add(List<Bucket> buckets, K key, Measures measures) {
        for (Bucket bucket : buckets) {
            if (table.hasHours || bucket.grain() != Grain.HOUR) {
                rows.merge(new RowKey<>(bucket, key), measures, Measures::plus);
            }
        }
    }

    void forEach(BiConsumer<RowKey<K>, Measures> action) {
        rows.forEach(action);
    }

    void write(Handle sql, BiConsumer<PreparedBatch, K> bindKey) {
        String columns = "bucket, " + table.keys + ", " + table.measures;
        String upsert = "INSERT INTO %s (%s) VALUES (:%s) ON CONFLICT (bucket, %s) DO UPDATE SET %s"
                .formatted(
                        table,
                        columns,
                        columns.replace(", ", ", :"),
                        table.keys,
                        table.eachMeasure()
                                .map(column -> Measures.sumOf(table, column))
                                .collect(joining(", ")));
        Sql.updateEach(sql, upsert, rows.entrySet(), (batch, row) -> {
            bindKey.accept(batch.bind("bucket", row.getKey().bucket.id()), row.getKey().key);
            row.getValue().bindTo(batch);
        });
    }
}
