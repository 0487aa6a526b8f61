package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.energy.Component;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Series;
import java.time.Instant;
import java.util.stream.Stream;

/**
 * The nearest range that the ledger can answer exactly, in seconds since 1970. Whole days come from the day series, and
 * what is left on either side from the quarter hours.
 */
public record QueryRange(long from, long firstDay, long afterLastDay, long to) {

    /**
     * Both ends move the same way, so that reports for adjacent ranges add up.
     *
     * @param begins the ledger knows nothing of the time before this, so no range reaches across it
     */
    static QueryRange of(
            Instant askedFrom, Instant askedTo, long begins, RetentionBounds bounds, Days days, Instant now)
            throws BadRequest {
        if (askedTo.getEpochSecond() <= bounds.daysSince()) {
            throw new BadRequest(
                    "to", "the ledger keeps nothing from before " + Instant.ofEpochSecond(bounds.daysSince()));
        }
        long first = boundary(Math.max(askedFrom.getEpochSecond(), bounds.daysSince()), bounds, days);
        long last = boundary(askedTo.getEpochSecond(), bounds, days);
        // Whoever asks up to now wants the quarter hour that has begun, too.
        if (last < askedTo.getEpochSecond() && last + RetentionBounds.QUARTER_SECONDS > now.getEpochSecond()) {
            last += RetentionBounds.QUARTER_SECONDS;
        }
        if (first >= last) {
            throw new BadRequest(
                    "to",
                    "the range is too short: the ledger has only whole "
                            + (askedFrom.getEpochSecond() < bounds.quartersSince()
                                    ? "days from that time"
                                    : "quarter hours"));
        }
        if (first < begins && begins < last) {
            first = begins;
        }
        long firstDay = Math.min(last, days.at(first - 1).ends());
        return new QueryRange(first, firstDay, Math.max(firstDay, days.at(last).starts()), last);
    }

    /** The nearest midnight, and not the one before, so that months keep their days after a change of time zone. */
    private static long boundary(long second, RetentionBounds bounds, Days days) {
        if (second >= bounds.quartersSince()) {
            return RetentionBounds.quarterOf(second);
        }
        Days.Day day = days.at(second);
        return second - day.starts() < day.ends() - second ? day.starts() : day.ends();
    }

    /** A table of the rows of {@code energy} in this range. The SQL holds no text from a request. */
    String rowsOf(Component component, Dimension dimension) {
        int quarters = new Series(component, dimension, Grain.QUARTER).number();
        int days = new Series(component, dimension, Grain.DAY).number();
        record Part(int series, long from, long to) {}
        return Stream.of(
                        new Part(quarters, from, firstDay),
                        new Part(days, firstDay, afterLastDay),
                        new Part(quarters, afterLastDay, to))
                .filter(part -> part.from < part.to)
                .map(part -> "SELECT * FROM energy WHERE series = " + part.series + " AND starts >= " + part.from
                        + " AND starts < " + part.to)
                .collect(joining(" UNION ALL ", "(", ") parts"));
    }
}
