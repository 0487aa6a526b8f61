package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Sums;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a report.
 *
 * @param names as in {@link GroupKey}
 * @param coverage of its own nodes, or for a namespace or workload of all nodes. Null if no time was due, or it
 *     was not asked for
 */
public record ReportRow(
        List<String> names, Sums energy, @Nullable Double coverage) {}
