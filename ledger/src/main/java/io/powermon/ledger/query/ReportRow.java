package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Sums;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a report.
 *
 * @param names as in {@link GroupKey}
 * @param gpu the part of {@code energy} that was GPUs'
 * @param coverage of its own nodes, or for a namespace or workload of all nodes. Null if no time was due, or it
 *     was not asked for
 */
public record ReportRow(
        List<String> names, Sums energy, Sums gpu, @Nullable Double coverage) {
    ReportRow withCoverage(@Nullable Double known) {
        return new ReportRow(names, energy, gpu, known);
    }

    ReportRow activeOnly() {
        return new ReportRow(
                names,
                new Sums(energy.activeJoules(), 0, 0, energy.flags()),
                new Sums(gpu.activeJoules(), 0, 0, gpu.flags()),
                coverage);
    }

    ReportRow idleOnly(List<String> rowNames) {
        return new ReportRow(
                rowNames,
                new Sums(0, energy.idleJoules(), 0, energy.flags()),
                new Sums(0, gpu.idleJoules(), 0, 0),
                coverage);
    }
}
