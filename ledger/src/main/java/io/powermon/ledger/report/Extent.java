package io.powermon.ledger.report;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.schema.Days;
import io.powermon.ledger.schema.Dimension;
import io.powermon.ledger.schema.Horizons;
import java.time.Instant;
import java.util.stream.Stream;

/**
 * The nearest range that the ledger can answer exactly, in seconds since 1970. Whole days come from the day series, and
 * what is left on either side from the quarter hours.
 */
public record Extent(long from, long firstDay, long afterLastDay, long to) {

    static Extent of(Instant askedFrom, Instant askedTo, Horizons horizons, Days days) throws BadRequest {
        long from = Horizons.quarterOf(Math.max(askedFrom.getEpochSecond(), horizons.daysSince()));
        long to = Horizons.quarterOf(askedTo.minusNanos(1).getEpochSecond()) + Horizons.QUARTER_SECONDS;
        if (to <= from) {
            throw new BadRequest(
                    "to", "the ledger keeps nothing from before " + Instant.ofEpochSecond(horizons.daysSince()));
        }
        // Both ends move the same way, so that reports for adjacent ranges never share a day.
        long first = from < horizons.quartersSince() ? nearestMidnight(from, days) : from;
        long last = to < horizons.quartersSince() ? nearestMidnight(to, days) : to;
        if (first >= last) {
            first = days.at(from).starts();
            last = days.at(to - 1).ends();
        }
        long firstDay = Math.min(last, days.at(first - 1).ends());
        return new Extent(first, firstDay, Math.max(firstDay, days.at(last).starts()), last);
    }

    private static long nearestMidnight(long second, Days days) {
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
