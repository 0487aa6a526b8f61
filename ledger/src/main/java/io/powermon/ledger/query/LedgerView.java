package io.powermon.ledger.query;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.jdbi.v3.core.Handle;

/** One snapshot of the ledger, with what every query needs to know of it. */
public record LedgerView(
        Handle sql,
        RetentionBounds bounds,
        Days days,
        Buckets buckets,
        List<ClosedMonth> closed,
        ZoneId zone,
        Instant now) {
    public static LedgerView of(LedgerSnapshot snapshot, ZoneId zone, Instant now) {
        return of(snapshot.sql(), zone, now);
    }

    /** A clock that shows a closed month is wrong, and must not change its reports. */
    public static LedgerView of(Handle sql, ZoneId zone, Instant clock) {
        Days days = Days.read(sql, zone);
        RetentionBounds bounds = RetentionBounds.read(sql).withoutClosedQuarters();
        Instant now = Instant.ofEpochSecond(Math.max(clock.getEpochSecond(), bounds.closedUntil()));
        return new LedgerView(sql, bounds, days, new Buckets(sql, days), ClosedMonth.all(sql), zone, now);
    }

    /**
     * A month is made of whole stored days. Where a closed month begins or ends, its neighbour does too, whatever the
     * time zone is now.
     */
    public long startOf(YearMonth month) {
        return closedBound(month)
                .orElseGet(
                        () -> days.nearestMidnight(Months.startOf(month, zone).getEpochSecond()));
    }

    private Optional<Long> closedBound(YearMonth month) {
        return closed.stream()
                .filter(each ->
                        each.name().equals(month) || each.name().plusMonths(1).equals(month))
                .map(each -> each.name().equals(month)
                        ? each.time().starts()
                        : each.time().ends())
                .findFirst();
    }

    /** The month that a moment is billed in. */
    public YearMonth monthAt(long second) {
        YearMonth month = YearMonth.from(Instant.ofEpochSecond(second).atZone(zone));
        // After a change of time zone, a month's first stored day can begin in the month before.
        return second < startOf(month)
                ? month.minusMonths(1)
                : second < startOf(month.plusMonths(1)) ? month : month.plusMonths(1);
    }

    public boolean isClosed(Interval range) {
        return range.seconds()
                == closed.stream()
                        .mapToLong(month -> month.time().within(range).seconds())
                        .sum();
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
        // Whole months begin and end where they are billed, though the time zone has changed since.
        boolean ofMonths = beginsMonth(from) && beginsMonth(to);
        long first = boundary(Math.max(from.getEpochSecond(), bounds.daysSince()), ofMonths, oldBoundary);
        long last = boundary(to.getEpochSecond(), ofMonths, oldBoundary);
        // Whoever asks up to now wants the quarter hour that has begun, too.
        if (last < to.getEpochSecond()
                && last == RetentionBounds.quarterOf(to.getEpochSecond())
                && last + RetentionBounds.QUARTER_SECONDS > now.getEpochSecond()) {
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

    private boolean beginsMonth(Instant time) {
        return time.getEpochSecond() == Months.startAt(time.getEpochSecond(), zone);
    }

    private long boundary(long second, boolean ofMonths, LongUnaryOperator oldBoundary) {
        Instant time = Instant.ofEpochSecond(second);
        if (ofMonths && beginsMonth(time)) {
            return startOf(YearMonth.from(time.atZone(zone)));
        }
        return second >= bounds.quartersSince() ? RetentionBounds.quarterOf(second) : oldBoundary.applyAsLong(second);
    }

    /** The quarter hour or day in which the ledger was opened, unless the agents had kept older energy for it. */
    public long beginning() {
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
