package io.powermon.ledger.query;

import static java.util.Comparator.comparingLong;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The totals of one range, for the page and the metrics: its energy and coverage, the largest groups, and power. */
public final class Summary {
    private final LedgerView ledger;
    private final Interval range;
    private final List<Bucket> buckets;
    private Usage total = Usage.NONE;

    /** {@code names} is as in {@link ReportRow}. */
    public record Group(List<String> names, Sums energy) {}

    /** The range moves to the nearest one that the ledger can answer exactly. */
    public Summary(LedgerSnapshot snapshot, Instant from, Instant to, ZoneId zone, Instant now) throws BadRequest {
        ledger = LedgerView.of(snapshot, zone, now);
        range = ledger.rangeNear(from, to);
        buckets = ledger.buckets().covering(range, Grain.DAY);
        query(Attribute.STORED_KEYS).forEachSum(buckets, range, slice -> total = total.plus(slice.usage()));
    }

    public LedgerView ledger() {
        return ledger;
    }

    public Interval range() {
        return range;
    }

    public Usage total() {
        return total;
    }

    /** Null if no time was due. */
    public @Nullable Double coverage() {
        return Coverage.ofRange(
                        ledger,
                        new DueTime(ledger, range, Attribute.NODE, Filters.NONE),
                        range,
                        Grain.DAY,
                        Filters.NONE)
                .ofAllNodes(total().energy().measuredMillis());
    }

    /** Each with its share of idle. */
    public List<Group> byNamespace() {
        return groupsOf(query(Attribute.NAMESPACE));
    }

    /** The namespaces or workloads with the most active energy, largest first. Each has its share of idle too. */
    public List<Group> top(Attribute by, int count) {
        List<Group> groups = groupsOf(query(by).largest(count, buckets));
        groups.sort(comparingLong((Group group) -> -group.energy.activeJoules())
                .thenComparing(group -> group.names.toString()));
        return groups;
    }

    private EnergyQuery query(Attribute by) {
        return new EnergyQuery(ledger, by, Filters.NONE);
    }

    private List<Group> groupsOf(EnergyQuery query) {
        List<Group> groups = new ArrayList<>();
        query.forEachSum(
                buckets,
                range,
                slice -> groups.add(new Group(slice.names(), slice.usage().energy())));
        return groups;
    }

    public PowerHistory power() {
        return PowerHistory.ofAllNodes(ledger, range);
    }
}
