package io.powermon.ledger.tariff;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Interval;
import java.math.BigDecimal;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/** Stores and reads the series of hourly figures that were loaded from files. */
public final class HourlyRates {
    private HourlyRates() {}

    /**
     * The hours in a range, and the nearest on either side. So it is empty only if the factor has no series at all, and
     * {@link Tariff#at} can tell whether the series had begun.
     */
    public static NavigableMap<Long, BigDecimal> around(Handle sql, Factor factor, Interval range) {
        return new TreeMap<>(sql.createQuery("""
                SELECT starts, value FROM hourly_rates WHERE factor = :factor AND starts
                  BETWEEN COALESCE((SELECT MAX(starts) FROM hourly_rates WHERE factor = :factor AND starts <= :starts), :starts)
                  AND COALESCE((SELECT MIN(starts) FROM hourly_rates WHERE factor = :factor AND starts >= :ends), :ends)""")
                .bind("factor", factor)
                .bindMethods(range)
                .map((row, context) -> Map.entry(row.getLong("starts"), new BigDecimal(row.getString("value"))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The stored hours that these would change or overlap. */
    public static NavigableMap<Long, BigDecimal> changedBy(
            Handle sql, Factor factor, NavigableMap<Long, BigDecimal> hours) {
        NavigableMap<Long, BigDecimal> stored =
                around(sql, factor, new Interval(hours.firstKey(), hours.lastKey() + 1));
        stored.entrySet()
                .removeIf(old -> hours
                        .subMap(
                                old.getKey() - Interval.HOUR_SECONDS,
                                false,
                                old.getKey() + Interval.HOUR_SECONDS,
                                false)
                        .entrySet()
                        .stream()
                        .allMatch(hour -> hour.getKey().equals(old.getKey())
                                && hour.getValue().compareTo(old.getValue()) == 0));
        return stored;
    }

    /** They replace the hours that they overlap. */
    public static void store(Handle sql, Factor factor, NavigableMap<Long, BigDecimal> hours) {
        Sql.updateEach(
                sql,
                "DELETE FROM hourly_rates WHERE factor = :factor AND starts > :starts - 3600 AND starts < :starts + 3600",
                hours.keySet(),
                (batch, starts) -> batch.bind("factor", factor).bind("starts", starts));
        Sql.updateEach(
                sql,
                "INSERT INTO hourly_rates VALUES (:factor, :starts, :value)",
                hours.entrySet(),
                (batch, hour) -> batch.bind("factor", factor)
                        .bind("starts", hour.getKey())
                        .bind("value", hour.getValue().toPlainString()));
    }

    public static void remove(Handle sql, Factor factor, Interval range) {
        sql.execute(
                "DELETE FROM hourly_rates WHERE factor = ? AND starts >= ? AND starts < ?",
                factor.name(),
                range.starts(),
                range.ends());
    }
}
