package io.powermon.ledger.query;

import static java.util.Comparator.comparingLong;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The totals of one range, for the page and the metrics: its energy and coverage, the largest groups, and power. */
public final class Summary {
    private final LedgerView ledger;
    private final Interval range;
    private final List<Bucket> buckets;
    private final DueTime due;
    private Usage total = Usage.NONE;

    /** {@code names} is as in {@link ReportRow}. */
    public record Group(List<String> names, Sums energy) {}

    /** The range moves to the nearest one that the ledger can answer exactly. */
    public Summary(LedgerSnapshot snapshot, Instant from, Instant to, ZoneId zone, Instant now) throws BadRequest {
        ledger = LedgerView.of(snapshot, zone, now);
        range = ledger.rangeNear(from, to);
        due = new DueTime(ledger, range, Grouping.of(Attribute.NODE), Filters.NONE);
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

    /** Those whose factor is set. One is empty if some of the energy has no figure. */
    public Map<Amount, Optional<BigDecimal>> amounts(ReportSettings settings) {
        var rates = new Rates(ledger, range, Map.of(), settings);
        var sum = new RowSum(List.of(), range, rates, null);
        query(Attribute.STORED_KEYS)
                .forEachRow(
                        rates.varyWithinDays() ? ledger.buckets().covering(range, Grain.HOUR) : buckets,
                        slice -> sum.add(slice, slice.usage()));
        Map<Amount, Optional<BigDecimal>> amounts = new EnumMap<>(Amount.class);
        rates.amounts().forEach(amount -> amounts.put(amount, sum.amounts().get(amounts.size())));
        return amounts;
    }

    /** Empty unless all of the range was billed in one. */
    public String currency(Terms present) {
        Set<String> used = ledger.closed().stream()
                .filter(month -> month.time().overlaps(range))
                .map(month -> month.terms().currency())
                .collect(Collectors.toCollection(HashSet::new));
        if (!ledger.isClosed(range)) {
            used.add(present.currency());
        }
        return used.size() == 1 ? used.iterator().next() : "";
    }

    public long deliveredUntil() {
        return due.deliveredUntil(range);
    }

    /** Null if no time was due. */
    public @Nullable Double coverage() {
        return Coverage.ofRange(ledger, due, range, Grain.DAY, Filters.NONE)
                .ofAllNodes(total().energy().measuredMillis());
    }

    /** Each with its share of idle. */
    public List<Group> byNamespace() {
        return groupsOf(query(Attribute.NAMESPACE), ReportRequest.Idle.shared);
    }

    /** The namespaces or workloads with the most active energy, largest first. Each has its idle energy under that policy. */
    public List<Group> top(Attribute by, int count, ReportRequest.Idle idle) {
        List<Group> groups = groupsOf(query(by).largest(count, buckets), idle);
        groups.sort(comparingLong((Group group) -> -group.energy.activeJoules())
                .thenComparing(group -> group.names.toString()));
        return groups;
    }

    private EnergyQuery query(Attribute by) {
        return new EnergyQuery(ledger, by, Filters.NONE);
    }

    private List<Group> groupsOf(EnergyQuery query, ReportRequest.Idle idle) {
        List<Group> groups = new ArrayList<>();
        query.forEachSum(
                buckets,
                range,
                slice -> groups.add(new Group(
                        slice.names(), IdlePolicy.charged(slice.usage(), idle).energy())));
        return groups;
    }

    public PowerHistory power() {
        return PowerHistory.ofAllNodes(ledger, range);
    }
}
