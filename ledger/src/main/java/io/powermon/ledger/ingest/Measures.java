package io.powermon.ledger.ingest;

import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import org.jdbi.v3.core.statement.PreparedBatch;

/** What is added to a row of an {@link EnergyTable}. Each table keeps the measures that it has columns for. */
record Measures(Usage usage, long unusedGpuJoules, long longestMillis) {
    Measures plus(Measures other) {
        return new Measures(
                usage.plus(other.usage),
                unusedGpuJoules + other.unusedGpuJoules,
                Math.max(longestMillis, other.longestMillis));
    }

    /** {@link #plus} in SQL, for an upsert. */
    static String sumOf(EnergyTable table, String column) {
        String sum = switch (column) {
            case "flags" -> "%s | %s";
            case "longest_ms" -> "<greatest>(%s, %s)";
            default -> "%s + %s";
        };
        return column + " = " + sum.formatted(table + "." + column, "excluded." + column);
    }

    void bindTo(PreparedBatch row) {
        Sums energy = usage.energy();
        row.bind("active", energy.activeJoules())
                .bind("idle", energy.idleJoules())
                .bind("reserved", usage.reservedJoules())
                .bind("gpu_active", usage.gpu().activeJoules())
                .bind("gpu_idle", usage.gpu().idleJoules())
                .bind("gpu_unused", unusedGpuJoules)
                .bind("measured_ms", energy.measuredMillis())
                .bind("longest_ms", longestMillis)
                .bind("flags", energy.flags() | usage.gpu().flags());
    }
}
