package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Usage;
import java.util.List;

/**
 * A part of one group's energy, as a query gives it.
 *
 * @param names one for each of the {@link Grouping#columns}
 * @param longestMillis the most time that one of its nodes measured. Only for one bucket of whole nodes
 */
record Slice(List<String> names, Interval time, Usage usage, long longestMillis) {}
