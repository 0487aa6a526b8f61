package io.powermon.ledger.query;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.Usage;
import io.powermon.ledger.db.schema.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the rows of one step of a report, or of its whole range if it has no steps. */
final class StepRows {
    private static final String NO_ENERGY = "(none)";

    private final LedgerView ledger;
    private final ReportRequest request;
    private final Rates rates;
    private final Interval range;
    private final ReportRequest.Idle policy;
    private final Coverage coverage;
    private final Consumer<ReportRow> sink;
    private @Nullable Double ofAllNodes;
    private boolean hasRows;

    StepRows(
            LedgerView ledger,
            ReportRequest request,
            Rates rates,
            Interval range,
            Coverage coverage,
            Consumer<ReportRow> sink) {
        this.ledger = ledger;
        this.request = request;
        this.rates = rates;
        this.range = range;
        this.coverage = coverage;
        this.sink = sink;
        policy = request.isOfWholeNodes() ? ReportRequest.Idle.shared : request.idle();
    }

    void write(ReportEnergy source) {
        List<ReportEnergy.NodesEnergy> totals = source.totals(range);
        ofAllNodes = coverage.ofAllNodes(totals.stream()
                .mapToLong(total -> total.usage().energy().measuredMillis())
                .sum());
        if (policy != ReportRequest.Idle.shared && !request.filters().isOfTenants()) {
            writeIdle(totals);
        }
        writeNotRecorded(source.notRecorded(range, totals));
        writeOverLimit();
        Optional<String> caveat = reservationCaveat(totals);
        if (request.by().equals(Attribute.WORKLOAD)) {
            writeWorkloads(source, caveat);
        } else {
            writeGroups(source, caveat);
        }
        // In a series, a step without rows would not show whether nothing ran or nothing was measured.
        if (!hasRows && request.step() != null && ofAllNodes != null) {
            write(rowFor(request.filters().values().getOrDefault(request.by(), NO_ENERGY)), ofAllNodes);
        }
    }

    private void writeIdle(List<ReportEnergy.NodesEnergy> totals) {
        RowSum row = rowFor(Names.IDLE);
        totals.forEach(total -> row.add(total.time(), IdlePolicy.left(total.usage(), policy)));
        reservationCaveat(totals).ifPresent(row::note);
        if (row.energy().joules() > 0) {
            write(row, ofAllNodes);
        }
    }

    private Optional<String> reservationCaveat(List<ReportEnergy.NodesEnergy> totals) {
        return totals.stream()
                .filter(total -> request.usesReservations() && !total.hasReservations())
                .map(total -> total.time().ends())
                .max(naturalOrder())
                .map(until -> "no reservations were stored for some time up to " + ledger.local(until)
                        + ", so that idle energy stays idle");
    }

    /** A filter on tenants or labels cannot tell whether that energy is theirs, so the row then has only a note. That gives no
     * figure, since the energy may be other tenants'. */
    private void writeNotRecorded(List<ReportEnergy.NodesEnergy> totals) {
        RowSum row = rowFor(Attribute.NOT_RECORDED);
        totals.forEach(total -> row.add(total.time(), IdlePolicy.charged(total.usage(), policy)));
        if (row.energy().joules() == 0) {
            return;
        }
        String why = "energy up to %s was stored without %s"
                .formatted(
                        ledger.local(totals.stream()
                                .mapToLong(total -> total.time().ends())
                                .max()
                                .orElseThrow()),
                        request.attributes().stream().map(Attribute::name).collect(joining(" together with ")));
        if (request.filters().isOfTenants()
                || !request.filters().ofNodeLabels().values().isEmpty()) {
            writeNote(Attribute.NOT_RECORDED, "some " + why + ", and the filter leaves it out");
        } else {
            row.note("this " + why);
            write(row, request.isOfWholeNodes() ? null : ofAllNodes);
        }
    }

    /** Says so if a filter asks for a label's value that may have come too late to be stored. */
    private void writeOverLimit() {
        String namespace = request.filters().namespace();
        for (var filter : request.filters().values().entrySet()) {
            if (filter.getKey().isLabel()
                    && LabelValues.mayBeOverLimit(ledger, range, filter.getKey(), filter.getValue(), namespace)) {
                writeNote(
                        Attribute.OVER_LIMIT,
                        filter.getKey()
                                + " had more values than accounting.maxLabelValues, and this one may be among those that were not stored");
            }
        }
    }

    private void writeNote(String name, String note) {
        RowSum row = rowFor(name);
        row.note(note);
        write(row, null);
    }

    /** Each slice, with the part that its row gets. A pod that slept has only its reservation, and else no row. */
    private void forEachCharge(ReportEnergy source, BiConsumer<Slice, Usage> sink) {
        source.forEachSlice(range, slice -> {
            Usage usage = slice.usage();
            if (policy == ReportRequest.Idle.reserved || usage.energy().joules() > 0 || usage.reservedJoules() == 0) {
                sink.accept(slice, IdlePolicy.charged(usage, policy));
            }
        });
    }

    private void writeWorkloads(ReportEnergy source, Optional<String> caveat) {
        var workloads = new WorkloadSums(names -> rowFor(names, caveat), row -> write(row, ofAllNodes));
        forEachCharge(source, workloads::add);
        workloads.finish();
    }

    private void writeGroups(ReportEnergy source, Optional<String> caveat) {
        Map<String, RowSum> rows = new HashMap<>();
        Function<String, RowSum> newRow = name -> rowFor(List.of(name), caveat);
        forEachCharge(
                source,
                (slice, charged) ->
                        rows.computeIfAbsent(slice.names().get(0), newRow).add(slice, charged));
        Map<String, Map<String, Long>> due = request.isOfWholeNodes() ? coverage.dueByGroup() : Map.of();
        // A node that sent nothing has a row too, so that its coverage shows.
        due.keySet().forEach(name -> rows.computeIfAbsent(name, newRow));
        new TreeMap<>(rows)
                .forEach((name, row) -> write(
                        row,
                        request.isOfWholeNodes()
                                ? coverage.of(
                                        due.getOrDefault(name, Map.of()),
                                        row.energy().measuredMillis())
                                : ofAllNodes));
    }

    private RowSum rowFor(List<String> names, Optional<String> caveat) {
        var row = new RowSum(names, range, rates, request.hasWatts() ? new WattsSum(ledger, range) : null);
        caveat.ifPresent(row::note);
        return row;
    }

    /** For a row that is not made of slices. */
    private RowSum rowFor(String name) {
        boolean ofWorkloads = request.by().equals(Attribute.WORKLOAD);
        return new RowSum(ofWorkloads ? Workload.overhead(name).names() : List.of(name), range, rates, null);
    }

    private void write(RowSum row, @Nullable Double share) {
        hasRows = true;
        sink.accept(row.finish(ledger, share));
    }
}
