package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.db.schema.Usage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the energy of one report: by group, and the totals of its nodes. It takes buckets no finer than it needs. */
final class ReportEnergy {
    private final LedgerView ledger;
    private final ReportRequest request;
    private final EnergyQuery groups;
    private final EnergyQuery totals;
    private final @Nullable EnergyQuery totalsOfAnyLabel;
    private final boolean ratesVary;
    private final boolean ratesVaryInDays;

    /** What energy must have been stored with, to be in a group. */
    private final Set<Attribute> needed = new HashSet<>();

    /**
     * Energy of the report's nodes, whichever pod used it.
     *
     * @param isGrouped it has all that the report groups and filters by, and so is in the slices
     * @param hasReservations it was divided by reservation, too
     */
    record NodesEnergy(Interval time, Usage usage, boolean isGrouped, boolean hasReservations) {}

    ReportEnergy(LedgerView ledger, ReportRequest request, Rates rates) {
        this.ledger = ledger;
        this.request = request;
        groups = new EnergyQuery(ledger, request.by(), request.filters());
        totals =
                new EnergyQuery(ledger, Attribute.STORED_KEYS, request.filters().ofNodes());
        totalsOfAnyLabel = request.filters().ofNodeLabels().values().isEmpty()
                ? null
                : new EnergyQuery(
                        ledger, Attribute.STORED_KEYS, request.filters().only(Attribute.NODE::equals));
        ratesVary = rates.vary();
        ratesVaryInDays = rates.varyWithin(ledger.days());
        request.attributes().stream().filter(Attribute::isLabel).forEach(needed::add);
        if (request.attributes().size() > 1 && groups.table() != EnergyTable.workload_energy) {
            needed.add(Attribute.POD); // energy without it has each attribute by itself
        }
    }

    /** Each group's slices come in the order of time. Those of a workload come together. */
    void forEachSlice(Interval range, Consumer<Slice> sink) {
        if (ratesVary || request.hasWatts()) {
            groups.forEachRow(bucketsOf(range), sink);
        } else {
            groups.forEachSum(bucketsOf(range), range, sink);
        }
    }

    private List<Bucket> bucketsOf(Interval range) {
        if (groups.table().hasHours
                && (ratesVaryInDays || request.hasWatts() || request.step() == ReportRequest.Step.hour)) {
            return ledger.buckets().covering(range, Grain.HOUR);
        }
        return daysOf(range);
    }

    /** Where a day has several rates, its quarter hours stand in for it while they are kept. */
    List<Bucket> daysOf(Interval range) {
        return ledger.buckets()
                .covering(range, Grain.DAY, ratesVaryInDays ? ledger.bounds().quartersSince() : Long.MAX_VALUE);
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
        return groups.table().hasHours
                ? ledger.buckets().hourAt(second)
                : ledger.days().at(second);
    }
}
