package io.powermon.ledger.billing;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.query.ClosedMonth;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Gives the hourly figures that bills rest on: those that were loaded, but in a closed month its own. */
public final class BilledHours {
    private BilledHours() {}

    /** As CSV that {@code load} takes. Prices are for a kWh. */
    public static String csv(Handle sql, Factor factor, ZoneId zone) {
        NavigableMap<Long, BigDecimal> hours = HourlyRates.around(sql, factor, Interval.ALWAYS);
        for (ClosedMonth month : ClosedMonth.all(sql)) {
            Interval time = month.time();
            hours.subMap(time.starts(), time.ends()).clear();
            Optional.ofNullable(month.rates(sql).get(factor))
                    .ifPresent(schedule -> Stream.concat(
                                    Stream.iterate(
                                            time.starts(),
                                            second -> second < time.ends(),
                                            second -> second + Interval.HOUR_SECONDS),
                                    schedule.changeTimes())
                            .forEach(second -> schedule.at(second).ifPresent(figure -> hours.put(second, figure))));
        }
        var csv = new StringBuilder("from,value\n");
        hours.forEach((starts, value) -> csv.append(LedgerView.local(starts, zone))
                .append(',')
                .append(value.stripTrailingZeros().toPlainString())
                .append('\n'));
        return csv.toString();
    }
}
