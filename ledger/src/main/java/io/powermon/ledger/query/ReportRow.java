package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One line of a report.
 *
 * @param names one for each of the {@link Grouping#columns}
 * @param energy its own, without overhead
 * @param gpu the part of {@code energy} that was GPUs'
 * @param lateJoules the part of {@code energy} that was used in a closed month
 * @param overheadJoules its share of what is no tenant's. The amounts include it
 * @param coverage of its own nodes, or for a tenant of all nodes. Null if no time was due
 * @param amounts in the order of the report's. Each is empty if it is unknown
 * @param notes why a figure is missing, or what it leaves out
 */
public record ReportRow(
        List<String> names,
        Interval time,
        Sums energy,
        Sums gpu,
        long lateJoules,
        long overheadJoules,
        Optional<BigDecimal> overheadCost,
        @Nullable Double coverage,
        List<Optional<BigDecimal>> amounts,
        @Nullable Watts watts,
        List<String> notes) {
    /** Each of {@code picked}, as {@code others} gives a row with its names. They are not asked for none. */
    static List<ReportRow> replaced(List<ReportRow> picked, Consumer<Consumer<ReportRow>> others) {
        Map<List<String>, ReportRow> byNames = new LinkedHashMap<>();
        picked.forEach(row -> byNames.put(row.names, row));
        if (!picked.isEmpty()) {
            others.accept(row -> byNames.replace(row.names, row));
        }
        return List.copyOf(byNames.values());
    }

    /** With its overhead. */
    public long joules() {
        return energy.joules() + overheadJoules;
    }

    /** {@code peak} is the mean over {@code peakTime}. */
    public record Watts(double mean, double peak, Interval peakTime) {}
}
