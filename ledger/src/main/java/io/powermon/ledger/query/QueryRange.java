package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.RetentionBounds;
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
            Instant askedFrom, Instant askedTo, long begins, RetentionBounds horizons, Days days, Instant now)
            throws BadRequest {
        if (askedTo.getEpochSecond() <= horizons.daysSince()) {
            throw new BadRequest(
                    "to", "the ledger keeps nothing from before " + Instant.ofEpochSecond(horizons.daysSince()));
        }
        long first = boundary(Math.max(askedFrom.getEpochSecond(), horizons.daysSince()), horizons, days);
        long last = boundary(askedTo.getEpochSecond(), horizons, days);
        // Whoever asks up to now wants the quarter hour that has begun, too.
        if (last < askedTo.getEpochSecond() && last + RetentionBounds.QUARTER_SECONDS > now.getEpochSecond()) {
            last += RetentionBounds.QUARTER_SECONDS;
        }
        if (first >= last) {
            throw new BadRequest(
                    "to",
                    "the range is too short: the ledger has only whole "
                            + (askedFrom.getEpochSecond() < horizons.quartersSince()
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
    private static long boundary(long second, RetentionBounds horizons, Days days) {
        if (second >= horizons.quartersSince()) {
            return RetentionBounds.quarterOf(second);
        }
        Days.Day day = days.at(second);
        return second - day.starts() < day.ends() - second ? day.starts() : day.ends();
    }

    /** A table of one dimension's rows in this extent. It holds only numbers that the program made. */
    String rowsOf(Dimension dimension) {
        record Part(int series, long from, long to) {}
        return Stream.of(
                        new Part(dimension.quarterSeries(), from, firstDay),
                        new Part(dimension.daySeries(), firstDay, afterLastDay),
                        new Part(dimension.quarterSeries(), afterLastDay, to))
                .filter(part -> part.from < part.to)
                .map(part -> "SELECT * FROM energy WHERE series = " + part.series + " AND starts >= " + part.from
                        + " AND starts < " + part.to)
                .collect(joining(" UNION ALL ", "(", ") parts"));
    }
}
