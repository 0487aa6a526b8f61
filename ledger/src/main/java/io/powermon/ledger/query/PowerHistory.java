package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The mean power of one node or of all together, for each quarter hour or day of a range.
 *
 * @param points time in which nothing was measured has none
 */
public record PowerHistory(Grain grain, List<Point> points) {
    /** Up to this length, power is given for each quarter hour, if the ledger still has those. */
    private static final long LONGEST_BY_QUARTER_SECONDS = Duration.ofDays(8).toSeconds();

    /**
     * The mean over the time that was measured, of the nodes that sent energy.
     *
     * @param nodes counted by their measured time, so two that each measured half as long as the others count as one
     */
    public record Point(Instant starts, double watts, int nodes) {}

    static PowerHistory ofAllNodes(LedgerView ledger, Interval range) {
        return read(ledger, range, new EnergyQuery(ledger, Attribute.STORED_KEYS, Filters.NONE));
    }

    public static PowerHistory ofNode(LedgerView ledger, Interval range, String node) {
        return read(ledger, range, new EnergyQuery(ledger, Attribute.NODE, new Filters(Map.of(Attribute.NODE, node))));
    }

    private static PowerHistory read(LedgerView ledger, Interval range, EnergyQuery query) {
        var past =
                new Interval(range.starts(), Math.min(range.ends(), ledger.now().getEpochSecond()));
        Grain grain = past.starts() >= ledger.bounds().quartersSince() && past.seconds() <= LONGEST_BY_QUARTER_SECONDS
                ? Grain.QUARTER
                : Grain.DAY;
        // A range begins within a day only where the ledger does.
        long starts = grain == Grain.DAY ? ledger.days().at(range.starts()).starts() : range.starts();
        var points = new PowerPoints();
        query.forEachRow(ledger.buckets().startingIn(grain, new Interval(starts, range.ends())), points::add);
        return new PowerHistory(grain, points.finish());
    }
}
