package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the energy of one report: by group, and the totals of its nodes. It takes buckets no finer than it needs. */
final class ReportEnergy {
    private final LedgerView ledger;
    private final ReportRequest request;
    private final Grouping grouping;
    private final EnergyQuery groups;
    private final EnergyQuery totals;
    private final @Nullable EnergyQuery totalsOfAnyLabel;
    private final Map<Map.Entry<Grouping, Filters>, EnergyQuery> others = new HashMap<>();

    /** What energy must have been stored with, to be in a group. */
    private final Set<Attribute> needed = new HashSet<>();

    /**
     * Energy of the report's nodes, whichever pod used it.
     *
     * @param isGrouped it has all that the report groups and filters by, and so is in the slices
     * @param hasReservations it was divided by reservation, too
     */
    record NodesEnergy(Interval time, Usage usage, boolean isGrouped, boolean hasReservations) {}

    /** How finely a range must be read. */
    enum Detail {
        SUM,
        DAYS,
        HOURS
    }

    ReportEnergy(LedgerView ledger, ReportRequest request) {
        this.ledger = ledger;
        this.request = request;
        // Overhead is spread by namespace.
        grouping = request.spreadsOverhead() ? request.by().and(Attribute.NAMESPACE) : request.by();
        groups = new EnergyQuery(ledger, grouping, request.filters());
        totals =
                new EnergyQuery(ledger, Attribute.STORED_KEYS, request.filters().ofNodes());
        totalsOfAnyLabel = request.filters().ofNodeLabels().values().isEmpty()
                ? null
                : new EnergyQuery(
                        ledger, Attribute.STORED_KEYS, request.filters().only(Attribute.NODE::equals));
        request.attributes().stream().filter(Attribute::isLabel).forEach(needed::add);
        if (request.attributes().size() > 1 && groups.table() != EnergyTable.workload_energy) {
            needed.add(Attribute.POD); // energy without it has each attribute by itself
        }
    }

    /** That of its slices, which may have one more key than the report. */
    Grouping grouping() {
        return grouping;
    }

    /** Late energy, and energy with a GPU in doubt, can be told from the rest only in the rows that hold it. */
    Detail detailFor(Rates rates, List<NodesEnergy> totals) {
        Sums all = totals.stream().map(total -> total.usage.energy()).reduce(Sums.NONE, Sums::plus);
        if (rates.varyWithinDays()
                || request.hasWatts()
                || request.step() == ReportRequest.Step.hour
                || (all.has(Sums.GPUS_UNMEASURED) && all.has(Sums.GPUS_MEASURED))) {
            return Detail.HOURS;
        }
        return rates.vary() || all.has(Sums.LATE) ? Detail.DAYS : Detail.SUM;
    }

    /** Each group's slices come in the order of time. Those of a workload come together. */
    void forEachSlice(Interval range, Detail detail, Consumer<Slice> sink) {
        forEachSlice(groups, range, detail, sink);
    }

    /** By other keys and filters than the report's. */
    void forEachSlice(Grouping by, Filters filters, Interval range, Detail detail, Consumer<Slice> sink) {
        forEachSlice(
                others.computeIfAbsent(Map.entry(by, filters), any -> new EnergyQuery(ledger, by, filters)),
                range,
                detail,
                sink);
    }

    /** One that may skip all groups but those rows'. */
    ReportEnergy narrowedTo(List<ReportRow> rows) {
        var narrowed = new ReportEnergy(ledger, request);
        narrowed.groups.narrowedTo(rows);
        return narrowed;
    }

    private void forEachSlice(EnergyQuery query, Interval range, Detail detail, Consumer<Slice> sink) {
        List<Bucket> buckets = bucketsOf(query.table(), range, detail);
        if (detail == Detail.SUM) {
            query.forEachSum(buckets, range, sink);
        } else {
            query.forEachRow(buckets, sink);
        }
    }

    List<Bucket> bucketsOf(Interval range, Detail detail) {
        return bucketsOf(groups.table(), range, detail);
    }

    /** Where a table has no hours, its quarter hours stand in for them while they are kept. */
    List<Bucket> bucketsOf(EnergyTable table, Interval range, Detail detail) {
        if (detail != Detail.HOURS) {
            return ledger.buckets().covering(range, Grain.DAY);
        }
        long hours = Math.max(range.starts(), Math.min(range.ends(), hoursSince(table)));
        return Stream.concat(
                        ledger
                                .buckets()
                                .covering(
                                        new Interval(range.starts(), hours),
                                        Grain.DAY,
                                        ledger.bounds().quartersSince())
                                .stream(),
                        ledger.buckets().covering(new Interval(hours, range.ends()), Grain.HOUR).stream())
                .toList();
    }

    private long hoursSince(EnergyTable table) {
        return table == EnergyTable.workload_energy ? ledger.bounds().upgraded() : table.hasHours ? 0 : Long.MAX_VALUE;
    }

    /** In the order of time. */
    List<NodesEnergy> totals(Interval range) {
        return read(totals, range);
    }

    /** The energy that is in no slice, and may be the report's. A filter on a node label cannot tell if that was not stored. */
    List<NodesEnergy> notRecorded(Interval range, List<NodesEnergy> totals) {
        return (totalsOfAnyLabel == null ? totals : read(totalsOfAnyLabel, range))
                .stream().filter(total -> !total.isGrouped).toList();
    }

    String whyNotRecorded(List<NodesEnergy> missing) {
        return "energy up to %s was stored without %s"
                .formatted(
                        ledger.local(missing.stream()
                                .mapToLong(total -> total.time.ends())
                                .max()
                                .orElseThrow()),
                        request.attributes().stream().map(Attribute::name).collect(joining(" together with ")));
    }

    private List<NodesEnergy> read(EnergyQuery query, Interval range) {
        List<NodesEnergy> found = new ArrayList<>();
        query.forEachRow(ledger.buckets().covering(range, Grain.HOUR), slice -> {
            Set<Attribute> stored = StoredLabels.attributesIn(slice.names().get(0));
            found.add(new NodesEnergy(
                    slice.time(), slice.usage(), stored.containsAll(needed), stored.contains(Attribute.POD)));
        });
        return found;
    }

    /** The bucket that holds a moment whose quarter hours have expired. */
    Interval finestAt(long second) {
        return second >= hoursSince(groups.table())
                ? ledger.buckets().hourAt(second)
                : ledger.days().at(second);
    }
}
