package io.powermon.ledger.tariff;

import io.powermon.ledger.db.schema.Interval;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * One factor's value at each moment.
 *
 * @param undated holds before anything else begins
 * @param dated by the second at which each begins
 * @param hourly loaded from files, by the second at which each hour begins
 */
public record Tariff(
        @Nullable BigDecimal undated, NavigableMap<Long, DatedValue> dated, NavigableMap<Long, BigDecimal> hourly) {
    public static Tariff constant(@Nullable BigDecimal value) {
        return new Tariff(value, Collections.emptyNavigableMap(), Collections.emptyNavigableMap());
    }

    public boolean isSet() {
        return undated != null || !dated.isEmpty() || !hourly.isEmpty();
    }

    /** Whether it gives a figure at any time before that. */
    public boolean beginsBefore(long second) {
        return undated != null || dated.lowerKey(second) != null || hourly.lowerKey(second) != null;
    }

    /** With the ledger's hours for that range. */
    public Tariff withHours(Handle sql, Factor factor, Interval range) {
        return new Tariff(undated, dated, HourlyRates.around(sql, factor, range));
    }

    /**
     * Once a series of hours has begun, an hour that it lacks has no figure, until a dated value begins. Otherwise a
     * file that nobody loaded would be billed at an old price.
     */
    public Optional<BigDecimal> at(long second, ZoneId zone) {
        Map.Entry<Long, BigDecimal> hour = hourly.floorEntry(second);
        Map.Entry<Long, DatedValue> date = dated.floorEntry(second);
        if (hour != null && second < hour.getKey() + Interval.HOUR_SECONDS) {
            return Optional.of(hour.getValue());
        }
        if (date != null && (hour == null || date.getKey() > hour.getKey())) {
            return Optional.of(date.getValue().at(Instant.ofEpochSecond(second).atZone(zone)));
        }
        return Optional.ofNullable(hour == null ? undated : null);
    }
}
