package io.powermon.ledger.export;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.Factors;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Names a report's columns, and turns a row into their values. They are the same in CSV and in JSON. */
final class Columns {
    private static final long JOULES_PER_KWH = 3_600_000;

    /** Enough to show a single joule. */
    private static final int DECIMALS = 9;

    private static final long ONE = 1_000_000_000;

    private final Dimension by;
    private final Map<String, BigDecimal> perKwh = new LinkedHashMap<>();

    Columns(ReportRequest request) {
        by = request.by();
        Factors factors = request.factors();
        BigDecimal pue = requireNonNullElse(factors.pue(), BigDecimal.ONE);
        if (factors.pue() != null) {
            perKwh.put("facility_kwh", pue);
        }
        if (factors.pricePerKwh() != null) {
            perKwh.put("cost", pue.multiply(factors.pricePerKwh()));
        }
        if (factors.co2GramsPerKwh() != null) {
            perKwh.put("co2_kg", pue.multiply(factors.co2GramsPerKwh()).movePointLeft(3));
        }
    }

    List<String> names() {
        List<String> names = new ArrayList<>(
                by == Dimension.workload ? List.of("namespace", "kind", "workload") : List.of(by.name()));
        names.addAll(List.of("kwh", "active_kwh", "idle_kwh", "joules", "scope", "coverage", "gpu_nodes"));
        names.addAll(perKwh.keySet());
        return names;
    }

    void write(ReportRow row, Cells cells) throws IOException {
        for (String name : row.names()) {
            cells.text(name);
        }
        Sums energy = row.energy();
        long kwh = scaledKwh(energy.joules());
        long active = scaledKwh(energy.activeJoules());
        cells.number(decimal(kwh, DECIMALS));
        cells.number(decimal(active, DECIMALS));
        cells.number(decimal(kwh - active, DECIMALS));
        cells.number(Long.toString(energy.joules()));
        Scope scope = energy.scope();
        cells.text(scope == null ? null : scope.name());
        cells.number(row.coverage() == null ? null : decimal(Math.round(row.coverage() * 10_000), 4));
        cells.bool(energy.has(Sums.GPUS));
        for (BigDecimal factor : perKwh.values()) {
            cells.number(BigDecimal.valueOf(kwh, DECIMALS)
                    .multiply(factor)
                    .setScale(DECIMALS, RoundingMode.HALF_UP)
                    .toPlainString());
        }
    }

    private static long scaledKwh(long joules) {
        return Math.addExact(
                Math.multiplyExact(joules / JOULES_PER_KWH, ONE),
                (joules % JOULES_PER_KWH * ONE + JOULES_PER_KWH / 2) / JOULES_PER_KWH);
    }

    private static String decimal(long unscaled, int decimals) {
        return BigDecimal.valueOf(unscaled, decimals).toPlainString();
    }
}
