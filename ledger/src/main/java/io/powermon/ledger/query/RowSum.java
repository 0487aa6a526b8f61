package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds up the slices of one row. */
final class RowSum {
    private final List<String> names;
    private final Interval range;
    private final Rates rates;
    private final AmountSum[] amounts;
    private final @Nullable WattsSum watts;
    private final List<String> notes = new ArrayList<>(0);
    private final Map<String, Long> joulesByNamespace = new TreeMap<>();
    private Sums energy = Sums.NONE;
    private Sums gpu = Sums.NONE;
    private long lateJoules;
    private long gpuPartialJoules;

    RowSum(List<String> names, Interval range, Rates rates, @Nullable WattsSum watts) {
        this.names = names;
        this.range = range;
        this.rates = rates;
        this.watts = watts;
        amounts = new AmountSum[rates.amounts().size()];
        Arrays.setAll(amounts, any -> new AmountSum());
    }

    Sums energy() {
        return energy;
    }

    /** Filled only where overhead is spread. */
    Map<String, Long> joulesByNamespace() {
        return joulesByNamespace;
    }

    /** {@code charged} is the part of the slice that the row gets. */
    void add(Slice slice, Usage charged) {
        add(slice.time(), charged);
        if (watts != null && !charged.energy().has(Sums.LATE)) {
            watts.add(slice);
        }
    }

    void add(Interval time, Usage charged) {
        Sums added = charged.energy();
        energy = energy.plus(added);
        gpu = gpu.plus(charged.gpu());
        lateJoules += added.has(Sums.LATE) ? added.joules() : 0;
        gpuPartialJoules += added.has(Sums.GPUS_UNMEASURED) ? added.joules() : 0;
        if (amounts.length > 0) {
            List<Rates.Rate> rate = rates.over(time);
            for (int i = 0; i < amounts.length; i++) {
                amounts[i].add(time, added.joules(), rate.get(i));
            }
        }
    }

    void note(String text) {
        notes.add(text);
    }

    List<Optional<BigDecimal>> amounts() {
        return Stream.of(amounts).map(AmountSum::sum).toList();
    }

    ReportRow finish(LedgerView ledger, @Nullable Double coverage, Overhead.@Nullable Share overhead) {
        List<Optional<BigDecimal>> sums = new ArrayList<>(amounts.length);
        for (int i = 0; i < amounts.length; i++) {
            Amount column = rates.amounts().get(i);
            Optional<BigDecimal> own = amounts[i].sum();
            Optional<BigDecimal> share = overhead == null
                    ? Optional.of(BigDecimal.ZERO)
                    : overhead.amounts().get(i);
            sums.add(own.flatMap(sum -> share.map(sum::add)));
            amounts[i]
                    .whyNone(ledger)
                    .or(() -> Optional.of("some of the overhead has no figure").filter(any -> share.isEmpty()))
                    .ifPresent(why -> note("no " + column + ": " + why));
        }
        ReportRow.Watts power = null;
        if (watts != null) {
            power = watts.finish();
            notes.addAll(watts.notes());
        }
        if (energy.has(Sums.GPUS_UNMEASURED) && energy.has(Sums.GPUS_MEASURED)) {
            note("gpu_partial concerns at most " + Kwh.of(gpuPartialJoules) + " kWh of this row");
        }
        if (lateJoules > 0) {
            note(Kwh.of(lateJoules) + " kWh were used in a closed month, and are billed when they arrived");
        }
        int cost = rates.amounts().indexOf(Amount.cost);
        return new ReportRow(
                names,
                range,
                energy,
                gpu,
                lateJoules,
                overhead == null ? 0 : overhead.joules(),
                overhead == null || cost < 0
                        ? Optional.of(BigDecimal.ZERO)
                        : overhead.amounts().get(cost),
                coverage,
                sums,
                power,
                notes);
    }
}
