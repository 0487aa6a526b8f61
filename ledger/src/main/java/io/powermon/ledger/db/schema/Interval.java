package io.powermon.ledger.db.schema;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Seconds since 1970. It includes {@code starts} and not {@code ends}. */
public record Interval(long starts, long ends) {
    public static final long HOUR_SECONDS = 3600;
    public static final Interval ALWAYS = new Interval(0, Long.MAX_VALUE);

    public static Interval in(ResultSet row) throws SQLException {
        return new Interval(row.getLong("starts"), row.getLong("ends"));
    }

    /** The one of that length, counted from 1970, that holds the second. */
    public static Interval alignedAt(long second, long length) {
        long starts = second - Math.floorMod(second, length);
        return new Interval(starts, starts + length);
    }

    public static Interval quarterAt(long second) {
        return alignedAt(second, RetentionBounds.QUARTER_SECONDS);
    }

    /** The hour on that zone's clocks. A change of offset by half an hour cuts it short. */
    public static Interval hourAt(long second, ZoneId zone) {
        ZoneRules rules = zone.getRules();
        Instant time = Instant.ofEpochSecond(second);
        long starts = second - Math.floorMod(second + rules.getOffset(time).getTotalSeconds(), HOUR_SECONDS);
        ZoneOffsetTransition before = rules.previousTransition(time.plusSeconds(1));
        ZoneOffsetTransition after = rules.nextTransition(time);
        return new Interval(starts, starts + HOUR_SECONDS)
                .within(new Interval(
                        before == null ? Long.MIN_VALUE : before.toEpochSecond(),
                        after == null ? Long.MAX_VALUE : after.toEpochSecond()));
    }

    /**
     * The time that one hourly row covers. Tariffs change at the zone's hours, and many markets' prices at UTC's, so
     * where those differ it is cut at both.
     */
    public static Interval storedHourAt(long second, ZoneId zone, Interval day) {
        return hourAt(second, zone).within(hourAt(second, ZoneOffset.UTC)).within(day);
    }

    /** 0 if it ends before it starts. */
    public long seconds() {
        return Math.max(0, ends - starts);
    }

    public Interval within(Interval other) {
        return new Interval(Math.max(starts, other.starts), Math.min(ends, other.ends));
    }

    public boolean overlaps(Interval other) {
        return within(other).seconds() > 0;
    }

    public boolean contains(long second) {
        return starts <= second && second < ends;
    }

    /** A length of time, rounded down. */
    public static String inWords(long seconds) {
        return seconds < 120
                ? seconds + " s"
                : seconds < 2 * HOUR_SECONDS ? seconds / 60 + " minutes" : seconds / HOUR_SECONDS + " hours";
    }
}
