package io.powermon.ledger.billing;

import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.query.ClosedMonth;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.tariff.Schedule;
import io.powermon.ledger.tariff.csv.HourlyFile;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Changes the hourly tariffs, within the caller's transaction. Each method returns lines for the user. */
public final class TariffLoader {
    private final Handle sql;
    private final ReportSettings settings;
    private final Changes.Author author;

    public TariffLoader(Handle sql, ReportSettings settings, Changes.Author author) {
        this.sql = sql;
        this.settings = settings;
        this.author = author;
    }

    /** Thrown where a file would change hours without leave. */
    public static final class Conflict extends LedgerException {
        private Conflict(String message) {
            super(message);
        }
    }

    public List<String> load(Factor factor, HourlyFile file, boolean replace) {
        NavigableMap<Long, BigDecimal> others = HourlyRates.changedBy(sql, factor, file.hours());
        if (!others.isEmpty() && !replace) {
            throw new Conflict(
                    "%d hours have another %s already, the first at %s. If their bills should change, give --replace"
                            .formatted(others.size(), factor, local(others.firstKey())));
        }
        HourlyRates.store(sql, factor, file.hours());
        List<String> lines = new ArrayList<>(file.describe(factor, settings.zone()));
        if (!others.isEmpty()) {
            lines.add(record(Changes.Kind.TariffReplaced, "replaced", factor, others));
        }
        lines.addAll(new MonthCloser(sql, settings, author).supply());
        lines.addAll(closedMonthsThatDiffer(factor, file.hours()));
        return lines;
    }

    public List<String> unload(Factor factor, Interval days) {
        NavigableMap<Long, BigDecimal> hours = HourlyRates.around(sql, factor, days)
                .subMap(days.starts(), true, Math.max(days.starts(), days.ends()), false);
        HourlyRates.remove(sql, factor, days);
        if (hours.isEmpty()) {
            return List.of("those days have no loaded hours");
        }
        return Stream.concat(
                        Stream.of(record(Changes.Kind.TariffRemoved, "removed", factor, hours)),
                        ClosedMonth.all(sql).stream()
                                .filter(month -> month.time().overlaps(days))
                                .map(month -> keepsItsOwn(month, factor)))
                .toList();
    }

    private String record(Changes.Kind kind, String verb, Factor factor, NavigableMap<Long, BigDecimal> hours) {
        String message = "%s the %s of %d hours from %s to %s"
                .formatted(
                        verb,
                        factor,
                        hours.size(),
                        local(hours.firstKey()),
                        local(hours.lastKey() + Interval.HOUR_SECONDS));
        Changes.add(sql, author, kind, message);
        return message;
    }

    private List<String> closedMonthsThatDiffer(Factor factor, NavigableMap<Long, BigDecimal> hours) {
        return ClosedMonth.all(sql).stream()
                .filter(month -> {
                    Optional<Schedule> own =
                            Optional.ofNullable(month.rates(sql).get(factor));
                    return hours.subMap(month.time().starts(), month.time().ends()).entrySet().stream()
                            .anyMatch(hour -> own.flatMap(schedule -> schedule.at(hour.getKey()))
                                    .filter(figure -> figure.compareTo(hour.getValue()) == 0)
                                    .isEmpty());
                })
                .map(month -> keepsItsOwn(month, factor))
                .toList();
    }

    private static String keepsItsOwn(ClosedMonth month, Factor factor) {
        return "%s is closed, and keeps its own %s unless you reopen it".formatted(month.name(), factor);
    }

    private String local(long second) {
        return LedgerView.local(second, settings.zone());
    }
}
