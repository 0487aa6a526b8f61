package io.powermon.ledger.query;

import static java.util.Comparator.comparing;

import io.powermon.ledger.db.schema.Attribute;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Keeps the rows that slices are added to. There may be millions of workloads, so each one's rows are passed on as it ends. */
final class RowSums {
    private static final Comparator<List<String>> BY_NAME = comparing(names -> String.join("\t", names));

    private final int workloadColumn;
    private final Function<List<String>, RowSum> newRow;
    private final BiConsumer<List<String>, RowSum> sink;
    private final Map<List<String>, RowSum> rows = new HashMap<>();
    private List<String> workload = List.of();

    RowSums(Grouping by, Function<List<String>, RowSum> newRow, BiConsumer<List<String>, RowSum> sink) {
        workloadColumn = by.columns().indexOf(Attribute.WORKLOAD);
        this.newRow = newRow;
        this.sink = sink;
    }

    RowSum of(List<String> names) {
        if (workloadColumn >= 0) {
            List<String> next = names.subList(workloadColumn - 2, workloadColumn + 1);
            if (!next.equals(workload)) {
                finish();
                workload = next;
            }
        }
        return rows.computeIfAbsent(names, newRow);
    }

    /** Passes on those that it has, by name. */
    void finish() {
        if (rows.size() == 1) {
            rows.forEach(sink);
        } else {
            rows.entrySet().stream()
                    .sorted(Map.Entry.comparingByKey(BY_NAME))
                    .forEach(row -> sink.accept(row.getKey(), row.getValue()));
        }
        rows.clear();
    }
}
