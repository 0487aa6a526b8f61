package io.powermon.ledger.export;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.EnergyScope;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.Kwh;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Names a report's columns, and turns a row into their values. A new column goes at the end, so that none moves.
 */
final class Columns {
    private final Report report;
    private final boolean timeInRows;
    private final boolean hasWatts;
    private final boolean hasNotes;

    /** Rows come in the order of time, so a step's times are formatted once. */
    private Interval time = new Interval(0, 0);

    private String from = "";
    private String to = "";

    Columns(Report report) {
        this.report = report;
        hasWatts = report.request().hasWatts();
        hasNotes = report.hasNotes();
        // The ledger may have had to move the range, so each row states it. JSON has it once, unless there are steps.
        timeInRows = report.request().format() == ReportRequest.Format.csv
                || report.request().step() != null;
    }

    List<String> names() {
        Attribute by = report.request().by();
        List<String> names = new ArrayList<>(
                by.equals(Attribute.WORKLOAD) ? List.of("namespace", "kind", "workload") : List.of(by.name()));
        names.addAll(List.of("kwh", "active_kwh", "idle_kwh", "joules", "scope", "coverage", "gpu_nodes"));
        report.amounts().forEach(amount -> names.add(amount.name()));
        if (timeInRows) {
            names.addAll(List.of("from", "to"));
        }
        names.addAll(List.of("gpu_kwh", "gpu_estimated", "gpu_partial"));
        if (hasWatts) {
            names.addAll(List.of("mean_watts", "peak_watts", "peak_from", "peak_to"));
        }
        if (hasNotes) {
            names.add("note");
        }
        names.add("no_baseline");
        return names;
    }

    void write(ReportRow row, Cells cells) throws IOException {
        for (String name : row.names()) {
            cells.text(name);
        }
        writeEnergy(row, cells);
        for (Optional<BigDecimal> amount : row.amounts()) {
            cells.number(amount.map(BigDecimal::toPlainString).orElse(null));
        }
        if (timeInRows) {
            writeTime(row.time(), cells);
        }
        writeGpu(row, cells);
        if (hasWatts) {
            writeWatts(Optional.ofNullable(row.watts()), cells);
        }
        if (hasNotes) {
            cells.text(row.notes().isEmpty() ? null : String.join("; ", row.notes()));
        }
        cells.bool(row.energy().has(Sums.NO_BASELINE));
    }

    private static void writeEnergy(ReportRow row, Cells cells) throws IOException {
        Sums energy = row.energy();
        BigDecimal kwh = Kwh.of(energy.joules());
        BigDecimal active = Kwh.of(energy.activeJoules());
        cells.number(kwh.toPlainString());
        cells.number(active.toPlainString());
        cells.number(kwh.subtract(active).toPlainString());
        cells.number(Long.toString(energy.joules()));
        EnergyScope scope = energy.scope();
        cells.text(scope == null ? null : scope.name());
        cells.number(
                row.coverage() == null
                        ? null
                        : BigDecimal.valueOf(Math.round(row.coverage() * 10_000), 4)
                                .toPlainString());
        cells.bool(energy.has(Sums.GPUS_UNMEASURED | Sums.GPUS_MEASURED));
    }

    private void writeTime(Interval ofRow, Cells cells) throws IOException {
        if (!ofRow.equals(time)) {
            time = ofRow;
            from = report.ledger().local(time.starts());
            to = report.ledger().local(time.ends());
        }
        cells.text(from);
        cells.text(to);
    }

    private static void writeGpu(ReportRow row, Cells cells) throws IOException {
        boolean partial = row.energy().has(Sums.GPUS_UNMEASURED);
        boolean unknown = partial && !row.energy().has(Sums.GPUS_MEASURED);
        cells.number(unknown ? null : Kwh.of(row.gpu().joules()).toPlainString());
        cells.bool(row.gpu().has(Sums.GPU_ESTIMATED));
        cells.bool(partial);
    }

    private void writeWatts(Optional<ReportRow.Watts> watts, Cells cells) throws IOException {
        cells.number(watts.map(known -> tenths(known.mean())).orElse(null));
        cells.number(watts.map(known -> tenths(known.peak())).orElse(null));
        cells.text(watts.map(known -> report.ledger().local(known.peakTime().starts()))
                .orElse(null));
        cells.text(watts.map(known -> report.ledger().local(known.peakTime().ends()))
                .orElse(null));
    }

    private static String tenths(double value) {
        return BigDecimal.valueOf(Math.round(value * 10), 1).toPlainString();
    }
}
