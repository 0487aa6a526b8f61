package io.powermon.ledger.query;

import static java.util.Objects.requireNonNullElse;

import io.powermon.ledger.db.schema.Interval;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds up one amount of one row, exactly. If some of the energy has no rate, there is no sum. */
final class AmountSum {
    private static final BigDecimal JOULES_PER_KWH = BigDecimal.valueOf(Kwh.JOULES);

    private @Nullable BigDecimal rate;
    private long joulesAtRate;

    /** Joules times rate, of the rates before the present one. */
    private @Nullable BigDecimal earlier;

    private @Nullable Gap gap;

    /** The energy that has no rate, and how much time it is from. */
    private record Gap(String why, Interval bounds, long seconds, long joules) {}

    /** Takes them in the order of time, or else a gap's length is too short. */
    void add(Interval time, long joules, Rates.Rate next) {
        if (joules == 0) {
            return;
        }
        if (next.perKwh() == null) {
            Gap before =
                    requireNonNullElse(gap, new Gap(next.whyNone(), new Interval(time.starts(), time.starts()), 0, 0));
            long ends = Math.max(before.bounds.ends(), time.ends());
            gap = new Gap(
                    before.why,
                    new Interval(before.bounds.starts(), ends),
                    before.seconds + ends - Math.max(before.bounds.ends(), time.starts()),
                    before.joules + joules);
            return;
        }
        if (rate != null && rate.compareTo(next.perKwh()) != 0) {
            earlier = jouleSum(rate);
            joulesAtRate = 0;
        }
        rate = next.perKwh();
        joulesAtRate += joules;
    }

    private BigDecimal jouleSum(BigDecimal present) {
        return present.multiply(BigDecimal.valueOf(joulesAtRate)).add(requireNonNullElse(earlier, BigDecimal.ZERO));
    }

    Optional<BigDecimal> sum() {
        if (gap != null) {
            return Optional.empty();
        }
        BigDecimal present = requireNonNullElse(rate, BigDecimal.ZERO);
        // At one rate it is the row's own kWh times that rate, so that a reader can check it.
        return Optional.of(
                earlier == null
                        ? Kwh.of(joulesAtRate).multiply(present).setScale(Kwh.DECIMALS, RoundingMode.HALF_UP)
                        : jouleSum(present).divide(JOULES_PER_KWH, Kwh.DECIMALS, RoundingMode.HALF_UP));
    }

    Optional<String> whyNone(LedgerView ledger) {
        return Optional.ofNullable(gap)
                .map(known -> "%s for %s h (%s kWh) between %s and %s"
                        .formatted(
                                known.why,
                                BigDecimal.valueOf(known.seconds)
                                        .divide(BigDecimal.valueOf(Interval.HOUR_SECONDS), 2, RoundingMode.UP)
                                        .stripTrailingZeros()
                                        .toPlainString(),
                                Kwh.of(known.joules),
                                ledger.local(known.bounds.starts()),
                                ledger.local(known.bounds.ends())));
    }
}
