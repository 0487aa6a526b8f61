package io.powermon.ledger.query;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.Schedule;
import io.powermon.ledger.tariff.Tariff;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives what one kWh comes to in each of a report's amounts, for the time that a stored row covers. */
final class Rates {
    private final Map<Factor, Schedule> schedules = new EnumMap<>(Factor.class);
    private final List<Amount> amounts;
    private final Map<Interval, List<Rate>> known = new HashMap<>();
    private final Days days;

    /** Without {@code perKwh}, {@code whyNone} says what the ledger lacks for that time. */
    record Rate(@Nullable BigDecimal perKwh, String whyNone) {}

    /** With no factor, and so no amount. */
    Rates(LedgerView ledger) {
        days = ledger.days();
        amounts = List.of();
    }

    /** A closed month has its own tariffs, and the rest of the range has the present ones. */
    Rates(LedgerView ledger, Interval range, Map<Factor, BigDecimal> asked, ReportSettings settings) {
        days = ledger.days();
        Map<Interval, Map<Factor, Schedule>> closed = ledger.closed().stream()
                .filter(month -> month.time().overlaps(range))
                .collect(toMap(ClosedMonth::time, month -> month.rates(ledger.sql())));
        List<Interval> times =
                ledger
                        .buckets()
                        .startingIn(
                                Grain.DAY, new Interval(days.at(range.starts()).starts(), range.ends()))
                        .stream()
                        .map(day -> day.time().within(range))
                        .distinct()
                        .toList();
        for (Factor factor : Factor.values()) {
            if (asked.containsKey(factor)) {
                schedules.put(factor, Schedule.of(times, second -> Optional.of(asked.get(factor))));
                continue;
            }
            Tariff present =
                    ledger.isClosed(range) ? Tariff.constant(null) : settings.tariff(ledger.sql(), factor, range);
            if (present.isSet() || closed.values().stream().anyMatch(rates -> rates.containsKey(factor))) {
                schedules.put(
                        factor,
                        Schedule.of(times, second -> figureAt(second, factor, closed, present, settings.zone())));
            }
        }
        amounts = Stream.of(Amount.values())
                .filter(amount -> schedules.containsKey(amount.factor))
                .toList();
    }

    private static Optional<BigDecimal> figureAt(
            long second, Factor factor, Map<Interval, Map<Factor, Schedule>> closed, Tariff present, ZoneId zone) {
        // Where no PUE was set, energy was billed as it is.
        Optional<BigDecimal> unset = factor == Factor.pue ? Optional.of(BigDecimal.ONE) : Optional.empty();
        for (var month : closed.entrySet()) {
            if (month.getKey().contains(second)) {
                Schedule own = month.getValue().get(factor);
                return own == null ? unset : own.at(second);
            }
        }
        return present.isSet() ? present.at(second, zone) : unset;
    }

    /** Those whose factor is set. */
    List<Amount> amounts() {
        return amounts;
    }

    /** Whether the range has several figures, or lacks one. A note then needs the time of each sum. */
    boolean vary() {
        return schedules.values().stream()
                .anyMatch(schedule -> schedule.changes().size() > 1 || !schedule.hasFigure());
    }

    boolean varyWithinDays() {
        return schedules.values().stream()
                .flatMap(Schedule::changeTimes)
                .anyMatch(second -> days.at(second).starts() != second);
    }

    /** One for each of {@link #amounts}. */
    List<Rate> over(Interval time) {
        return known.computeIfAbsent(
                time, any -> amounts.stream().map(amount -> over(time, amount)).toList());
    }

    private Rate over(Interval time, Amount amount) {
        Set<Rate> found = schedules.values().stream()
                .flatMap(schedule -> Stream.concat(
                        Stream.of(time.starts()),
                        schedule.changes().subMap(time.starts(), time.ends()).keySet().stream()))
                .map(second -> at(second, amount))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return found.stream()
                .filter(rate -> rate.perKwh == null || found.size() == 1)
                .findFirst()
                .orElse(new Rate(null, "the tariff changes within a stored sum"));
    }

    private Rate at(long second, Amount amount) {
        BigDecimal perKwh = BigDecimal.ONE.movePointLeft(amount.decimalsLeft);
        for (Factor factor : EnumSet.of(Factor.pue, amount.factor)) {
            Schedule schedule = schedules.get(factor);
            Optional<BigDecimal> value = schedule == null ? Optional.of(BigDecimal.ONE) : schedule.at(second);
            if (value.isEmpty()) {
                return new Rate(null, "there is no " + factor + " figure");
            }
            perKwh = perKwh.multiply(value.get());
        }
        return new Rate(perKwh.stripTrailingZeros(), "");
    }
}
