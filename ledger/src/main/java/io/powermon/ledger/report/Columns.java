package io.powermon.ledger.report;

import io.powermon.api.Scope;
import io.powermon.ledger.schema.Dimension;
import io.powermon.ledger.schema.Sums;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A report's columns, the same in CSV and in JSON. A value is text, a number, a Boolean, or null if it is unknown. */
final class Columns {
    private static final BigDecimal JOULES_PER_KWH = BigDecimal.valueOf(3_600_000);

    /** Enough to show a single joule. */
    private static final int DECIMALS = 9;

    private final Dimension by;
    private final Factors factors;

    Columns(ReportRequest request) {
        by = request.by();
        factors = request.factors();
    }

    List<String> names() {
        List<String> names = new ArrayList<>(
                by == Dimension.workload ? List.of("namespace", "kind", "workload") : List.of(by.name()));
        names.addAll(List.of("kwh", "active_kwh", "idle_kwh", "joules", "scope", "coverage", "gpu_nodes"));
        if (factors.pue() != null) {
            names.add("facility_kwh");
        }
        if (factors.pricePerKwh() != null) {
            names.add("cost");
        }
        if (factors.co2GramsPerKwh() != null) {
            names.add("co2_kg");
        }
        return names;
    }

    List<@Nullable Object> values(Row row) {
        Sums energy = row.energy();
        List<@Nullable Object> values = new ArrayList<>(16);
        values.addAll(row.names());
        BigDecimal active = kwh(energy.activeJoules());
        BigDecimal kwh = kwh(energy.joules());
        values.add(kwh);
        values.add(active);
        values.add(kwh.subtract(active));
        values.add(BigDecimal.valueOf(energy.joules()));
        Scope scope = energy.scope();
        values.add(scope == null ? null : scope.name());
        values.add(row.coverage() == null ? null : BigDecimal.valueOf(Math.round(row.coverage() * 10_000), 4));
        values.add(energy.has(Sums.GPUS));
        BigDecimal facility = factors.pue() == null ? kwh : kwh.multiply(factors.pue());
        if (factors.pue() != null) {
            values.add(rounded(facility));
        }
        if (factors.pricePerKwh() != null) {
            values.add(rounded(facility.multiply(factors.pricePerKwh())));
        }
        if (factors.co2GramsPerKwh() != null) {
            values.add(rounded(facility.multiply(factors.co2GramsPerKwh()).movePointLeft(3)));
        }
        return values;
    }

    private static BigDecimal kwh(long joules) {
        return BigDecimal.valueOf(joules).divide(JOULES_PER_KWH, DECIMALS, RoundingMode.HALF_UP);
    }

    private static BigDecimal rounded(BigDecimal value) {
        return value.setScale(DECIMALS, RoundingMode.HALF_UP);
    }
}
