package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.tariff.Tariff;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives what one kWh comes to in each of a report's amounts, for the time that a stored row covers. */
final class Rates {
    private final Map<Factor, Tariff> tariffs = new EnumMap<>(Factor.class);
    private final ZoneId zone;
    private final List<Amount> amounts;
    private final Map<Interval, List<Rate>> known = new HashMap<>();

    /** Without {@code perKwh}, {@code whyNone} says what the ledger lacks for that time. */
    record Rate(@Nullable BigDecimal perKwh, String whyNone) {}

    Rates(LedgerView ledger, ReportRequest request, Map<Factor, Tariff> configured) {
        zone = ledger.zone();
        // The range that is answered may be up to a day longer at each end.
        long day = Duration.ofDays(1).toSeconds();
        var range =
                new Interval(request.from().getEpochSecond() - day, request.to().getEpochSecond() + day);
        for (Factor factor : Factor.values()) {
            Tariff set = configured.getOrDefault(factor, Tariff.constant(null));
            Tariff tariff = request.factors().containsKey(factor)
                    ? Tariff.constant(request.factors().get(factor))
                    : new Tariff(set.undated(), set.dated(), HourlyRates.around(ledger.sql(), factor, range));
            if (tariff.isSet()) {
                tariffs.put(factor, tariff);
            }
        }
        amounts = Stream.of(Amount.values())
                .filter(amount -> tariffs.containsKey(amount.factor))
                .toList();
    }

    /** Those whose factor is set. */
    List<Amount> amounts() {
        return amounts;
    }

    boolean vary() {
        return tariffs.values().stream().anyMatch(Tariff::varies);
    }

    /** A dated value begins within a stored day if the time zone has been changed. */
    boolean varyWithin(Days days) {
        return tariffs.values().stream()
                .anyMatch(tariff -> tariff.variesByHour()
                        || tariff.dated().keySet().stream()
                                .anyMatch(second -> days.at(second).starts() != second));
    }

    /** One for each of {@link #amounts}. */
    List<Rate> over(Interval time) {
        return known.computeIfAbsent(
                time, any -> amounts.stream().map(amount -> over(time, amount)).toList());
    }

    private Rate over(Interval time, Amount amount) {
        Rate first = at(time.starts(), amount);
        // Every tariff changes at a quarter hour.
        for (long second = time.starts(); second < time.ends() && vary(); second += RetentionBounds.QUARTER_SECONDS) {
            Rate later = at(second, amount);
            if (later.perKwh == null) {
                return later;
            }
            if (!later.equals(first)) {
                return new Rate(null, "the tariff changes within a stored sum");
            }
        }
        return first;
    }

    private Rate at(long second, Amount amount) {
        BigDecimal perKwh = BigDecimal.ONE.movePointLeft(amount.decimalsLeft);
        for (Factor factor : EnumSet.of(Factor.pue, amount.factor)) {
            Tariff tariff = tariffs.get(factor);
            Optional<BigDecimal> value = tariff == null ? Optional.of(BigDecimal.ONE) : tariff.at(second, zone);
            if (value.isEmpty()) {
                return new Rate(null, "there is no " + factor + " figure");
            }
            perKwh = perKwh.multiply(value.get());
        }
        return new Rate(perKwh.stripTrailingZeros(), "");
    }
}
