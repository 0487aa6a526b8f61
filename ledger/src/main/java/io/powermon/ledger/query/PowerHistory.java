package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The mean power of some nodes together, for each quarter hour or day of a range.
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
        // One node's time can be under two values of this attribute, so they are not told apart.
        return read(ledger, range, new EnergyQuery(ledger, Attribute.STORED_KEYS, Filters.NONE), slice -> "");
    }

    public static PowerHistory ofNodes(LedgerView ledger, Interval range, Collection<String> nodes) {
        return read(
                ledger,
                range,
                EnergyQuery.ofNodes(ledger, Set.copyOf(nodes)),
                slice -> slice.names().get(0));
    }

    private static PowerHistory read(
            LedgerView ledger, Interval range, EnergyQuery query, Function<Slice, String> nodesOf) {
        var past =
                new Interval(range.starts(), Math.min(range.ends(), ledger.now().getEpochSecond()));
        Grain grain = past.starts() >= ledger.bounds().quartersSince() && past.seconds() <= LONGEST_BY_QUARTER_SECONDS
                ? Grain.QUARTER
                : Grain.DAY;
        // A range begins within a day only where the ledger does.
        long starts = grain == Grain.DAY ? ledger.days().at(range.starts()).starts() : range.starts();
        var points = new PowerPoints();
        query.forEachRow(
                ledger.buckets().startingIn(grain, new Interval(starts, range.ends())),
                slice -> points.add(nodesOf.apply(slice), slice));
        return new PowerHistory(grain, points.finish());
    }
}
