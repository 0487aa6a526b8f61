package io.powermon.ledger.query;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.function.LongUnaryOperator;
import org.jdbi.v3.core.Handle;

/** One snapshot of the ledger, with what every query needs to know of it. */
public record LedgerView(Handle sql, RetentionBounds bounds, Days days, Buckets buckets, ZoneId zone, Instant now) {
    public static LedgerView of(LedgerSnapshot snapshot, ZoneId zone, Instant now) {
        Handle sql = snapshot.sql();
        Days days = Days.read(sql, zone);
        return new LedgerView(sql, RetentionBounds.read(sql), days, new Buckets(sql, days), zone, now);
    }

    /** The nearest range that the ledger can answer exactly. Where quarter hours have expired, it ends at midnights. */
    public Interval rangeNear(Instant from, Instant to) throws BadRequest {
        // The nearest midnight, and not the one before, so that months keep their days after a change of time zone.
        return rangeNear(from, to, days::nearestMidnight);
    }

    /** Both ends move the same way, so that reports for adjacent ranges add up. */
    Interval rangeNear(Instant from, Instant to, LongUnaryOperator oldBoundary) throws BadRequest {
        if (to.getEpochSecond() <= bounds.daysSince()) {
            throw new BadRequest(
                    "to", "the ledger keeps nothing from before " + Instant.ofEpochSecond(bounds.daysSince()));
        }
        long first = boundary(Math.max(from.getEpochSecond(), bounds.daysSince()), oldBoundary);
        long last = boundary(to.getEpochSecond(), oldBoundary);
        // Whoever asks up to now wants the quarter hour that has begun, too.
        if (last < to.getEpochSecond() && last + RetentionBounds.QUARTER_SECONDS > now.getEpochSecond()) {
            last += RetentionBounds.QUARTER_SECONDS;
        }
        if (first >= last) {
            throw new BadRequest(
                    "to",
                    "the range is too short: the ledger has only whole "
                            + (from.getEpochSecond() < bounds.quartersSince()
                                    ? "days from that time, except that step=hour has hours by namespace, label or node"
                                    : "quarter hours"));
        }
        // The ledger knows nothing of the time before it began, so no range reaches across that.
        long begins = beginning();
        return new Interval(first < begins && begins < last ? begins : first, last);
    }

    long boundary(long second, LongUnaryOperator oldBoundary) {
        return second >= bounds.quartersSince() ? RetentionBounds.quarterOf(second) : oldBoundary.applyAsLong(second);
    }

    /** The quarter hour or day in which the ledger was opened, unless the agents had kept older energy for it. */
    private long beginning() {
        long day = Math.min(days.at(bounds.opened()).starts(), oldestRow(Grain.DAY));
        return day < bounds.quartersSince()
                ? day
                : Math.min(RetentionBounds.quarterOf(bounds.opened()), oldestRow(Grain.QUARTER));
    }

    private long oldestRow(Grain grain) {
        return buckets.startingIn(grain, Interval.ALWAYS).stream()
                .mapToLong(bucket -> bucket.time().starts())
                .findFirst()
                .orElse(bounds.opened());
    }

    /** As reports spell a time. */
    public String local(long second) {
        return local(second, zone);
    }

    public static String local(long second, ZoneId zone) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                Instant.ofEpochSecond(second).atZone(zone));
    }
}
