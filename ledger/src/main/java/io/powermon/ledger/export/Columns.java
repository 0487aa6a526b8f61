package io.powermon.ledger.export;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.Kwh;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import io.powermon.ledger.query.Terms;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A report's columns: each one's name, and how a row gives its value. A new column goes at the end, so that none moves. */
final class Columns {
    private final Map<String, Function<ReportRow, @Nullable Object>> byName = new LinkedHashMap<>();

    /** In the format that the report's request asks for. */
    static Columns of(Report report) throws BadRequest {
        var own = new Columns(report);
        return report.request().format() == ReportRequest.Format.focus
                ? new Columns(FocusColumns.of(report, own.byName))
                : own;
    }

    private Columns(Map<String, Function<ReportRow, @Nullable Object>> columns) {
        byName.putAll(columns);
    }

    private Columns(Report report) {
        ReportRequest request = report.request();
        Map<Long, String> formatted = new HashMap<>();
        Function<Long, String> local = second -> formatted.computeIfAbsent(second, report.ledger()::local);

        List<Attribute> names = request.by().columns();
        IntStream.range(0, names.size())
                .forEach(i -> byName.put(names.get(i).name(), row -> row.names().get(i)));
        addEnergy();
        IntStream.range(0, report.amounts().size())
                .forEach(i -> byName.put(
                        report.amounts().get(i).name(),
                        row -> row.amounts().get(i).orElse(null)));
        // The ledger may have had to move the range, so each row states it. JSON has it once, unless there are steps.
        if (request.format() == ReportRequest.Format.csv || request.step() != null) {
            byName.put("from", row -> local.apply(row.time().starts()));
            byName.put("to", row -> local.apply(row.time().ends()));
        }
        byName.put("gpu_kwh", Columns::gpuKwh);
        byName.put("gpu_estimated", row -> row.gpu().has(Sums.GPU_ESTIMATED));
        byName.put("gpu_partial", row -> row.energy().has(Sums.GPUS_UNMEASURED));
        if (request.hasWatts()) {
            addOfWatts("mean_watts", watts -> rounded(watts.mean(), 1));
            addOfWatts("peak_watts", watts -> rounded(watts.peak(), 1));
            addOfWatts("peak_from", watts -> local.apply(watts.peakTime().starts()));
            addOfWatts("peak_to", watts -> local.apply(watts.peakTime().ends()));
        }
        byName.put("note", Columns::noteOf);
        byName.put("no_baseline", row -> row.energy().has(Sums.NO_BASELINE));
        long delivered = report.deliveredUntil();
        byName.put(
                "delivered_until",
                row -> local.apply(Math.min(delivered, row.time().ends())));
        byName.put("late_kwh", row -> Kwh.of(row.lateJoules()));
        addTerms(report);
    }

    private void addTerms(Report report) {
        if (report.request().overhead() == ReportRequest.Overhead.shared) {
            byName.put(
                    "overhead_kwh",
                    row -> Kwh.of(row.joules()).subtract(Kwh.of(row.energy().joules())));
            if (report.hasCost()) {
                byName.put("overhead_cost", row -> row.overheadCost().orElse(null));
            }
        }
        Terms terms = report.terms();
        if (report.hasCost() && !terms.currency().isEmpty()) {
            byName.put("currency", row -> terms.currency());
        }
        if (!terms.cluster().isEmpty()) {
            byName.put("cluster", row -> terms.cluster());
        }
    }

    private static @Nullable String noteOf(ReportRow row) {
        return row.notes().isEmpty() ? null : String.join("; ", row.notes());
    }

    private void addEnergy() {
        byName.put("kwh", row -> Kwh.of(row.joules()));
        byName.put("active_kwh", row -> Kwh.of(row.energy().activeJoules()));
        byName.put(
                "idle_kwh",
                row -> Kwh.of(row.energy().joules())
                        .subtract(Kwh.of(row.energy().activeJoules())));
        byName.put("joules", ReportRow::joules);
        byName.put("scope", row -> Objects.toString(row.energy().scope(), null));
        byName.put("coverage", row -> row.coverage() == null ? null : rounded(row.coverage(), 4));
        byName.put("gpu_nodes", row -> row.energy().has(Sums.GPUS_UNMEASURED | Sums.GPUS_MEASURED));
    }

    private void addOfWatts(String name, Function<ReportRow.Watts, Object> value) {
        byName.put(name, row -> row.watts() == null ? null : value.apply(row.watts()));
    }

    private static @Nullable BigDecimal gpuKwh(ReportRow row) {
        boolean unknown =
                row.energy().has(Sums.GPUS_UNMEASURED) && !row.energy().has(Sums.GPUS_MEASURED);
        return unknown ? null : Kwh.of(row.gpu().joules());
    }

    private static BigDecimal rounded(double value, int decimals) {
        return BigDecimal.valueOf(Math.round(value * Math.pow(10, decimals)), decimals);
    }

    List<String> names() {
        return List.copyOf(byName.keySet());
    }

    /** Each is a text, a number or a boolean, or null if it is unknown. */
    List<@Nullable Object> valuesOf(ReportRow row) {
        List<@Nullable Object> values = new ArrayList<>(byName.size());
        byName.values().forEach(column -> values.add(column.apply(row)));
        return values;
    }
}
