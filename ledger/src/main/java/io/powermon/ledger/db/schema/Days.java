package io.powermon.ledger.db.schema;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/**
 * Gives the stored day that a time belongs to. Stored days keep their bounds and never overlap, so after a change of
 * time zone one day is shorter.
 */
public final class Days {
    private final NavigableMap<Long, Long> endByStart = new TreeMap<>();
    private final ZoneId zone;

    private Days(ZoneId zone) {
        this.zone = zone;
    }

    public static Days read(Handle sql, ZoneId zone) {
        var days = new Days(zone);
        Bucket.all(sql, Grain.DAY)
                .forEach(day ->
                        days.endByStart.put(day.time().starts(), day.time().ends()));
        return days;
    }

    /** The day that holds a moment, or that would if it were stored now. */
    public Interval at(long second) {
        Map.Entry<Long, Long> before = endByStart.floorEntry(second);
        if (before != null && second < before.getValue()) {
            return new Interval(before.getKey(), before.getValue());
        }
        LocalDate date = Instant.ofEpochSecond(second).atZone(zone).toLocalDate();
        long starts = Math.max(midnight(date), before == null ? Long.MIN_VALUE : before.getValue());
        // Where clocks go back at midnight, a date can return after the next one has begun.
        long ends = Math.max(
                midnight(date.plusDays(1)), RetentionBounds.quarterOf(second) + RetentionBounds.QUARTER_SECONDS);
        return new Interval(starts, Math.min(ends, requireNonNullElse(endByStart.higherKey(second), Long.MAX_VALUE)));
    }

    private long midnight(LocalDate date) {
        return RetentionBounds.quarterOf(date.atStartOfDay(zone).toEpochSecond());
    }

    /** Like {@link #at}, for a day that is about to be stored, so that no other overlaps it. */
    public Interval fix(long second) {
        Interval day = at(second);
        endByStart.putIfAbsent(day.starts(), day.ends());
        return day;
    }

    /** The start or the end of that moment's day, whichever is nearer. */
    public long nearestMidnight(long second) {
        Interval day = at(second);
        return second - day.starts() < day.ends() - second ? day.starts() : day.ends();
    }
}
