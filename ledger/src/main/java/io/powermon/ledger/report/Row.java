package io.powermon.ledger.report;

import io.powermon.ledger.schema.Subject;
import io.powermon.ledger.schema.Sums;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a report.
 *
 * @param names as in {@link Subject}
 * @param coverage of its own nodes, or for a namespace or workload of all nodes. Null if no time was due
 */
public record Row(List<String> names, Sums energy, @Nullable Double coverage) {}
