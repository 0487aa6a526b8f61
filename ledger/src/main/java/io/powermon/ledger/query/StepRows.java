package io.powermon.ledger.query;

import static java.util.Comparator.naturalOrder;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.Sums;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes the rows of one step of a report, or of its whole range if it has no steps. */
final class StepRows {
    private static final String NO_ENERGY = "(none)";

    private final Report report;
    private final LedgerView ledger;
    private final ReportRequest request;
    private final ReportEnergy source;
    private final Rates rates;
    private final Interval range;
    private final ReportRequest.Idle policy;
    private final Coverage coverage;
    private final Consumer<ReportRow> sink;
    private final List<ReportEnergy.NodesEnergy> totals;
    private final ReportEnergy.Detail detail;
    private final StepCharges charges;
    private final @Nullable Double ofAllNodes;
    /** For every row that has energy. */
    private final List<String> caveats = new ArrayList<>();

    private boolean hasRows;

    StepRows(
            Report report,
            ReportEnergy source,
            Interval range,
            Coverage coverage,
            boolean energyOnly,
            Consumer<ReportRow> sink) {
        this.report = report;
        this.range = range;
        this.coverage = coverage;
        this.sink = sink;
        ledger = report.ledger();
        request = report.request();
        this.source = source;
        policy = request.isOfWholeNodes() ? ReportRequest.Idle.shared : request.idle();
        totals = source.totals(range);
        rates = energyOnly ? new Rates(ledger) : report.rates();
        detail = energyOnly && request.step() != ReportRequest.Step.hour
                ? ReportEnergy.Detail.SUM
                : source.detailFor(rates, totals);
        charges = new StepCharges(source, request, range, detail, policy);
        ofAllNodes = coverage.ofAllNodes(totals.stream()
                .mapToLong(total -> total.usage().energy().measuredMillis())
                .sum());
        totals.stream()
                .filter(total -> request.usesReservations() && !total.hasReservations())
                .map(total -> total.time().ends())
                .max(naturalOrder())
                .ifPresent(until -> caveats.add("no reservations were stored for some time up to " + ledger.local(until)
                        + ", so that idle energy stays idle"));
        report.restores().stream()
                .filter(restore -> restore.lostTime().overlaps(range))
                .forEach(restore -> caveats.add(restore.loss()));
    }

    void write() {
        Overhead overhead = request.spreadsOverhead() ? overhead() : null;
        if (overhead == null
                && policy != ReportRequest.Idle.shared
                && !request.filters().isOfTenants()) {
            writeIdle();
        }
        writeNotRecorded(source.notRecorded(range, totals));
        writeOverLimit();
        writeGroups(overhead);
        // In a series, a step without rows would not show whether nothing ran or nothing was measured.
        if (!hasRows && request.step() != null && coverage.due().seconds(range) > 0) {
            List<Attribute> keys = request.by().keys();
            write(
                    rowFor(
                            keys.size() > 1 || request.by().has(Attribute.WORKLOAD)
                                    ? NO_ENERGY
                                    : request.filters().values().getOrDefault(keys.get(0), NO_ENERGY)),
                    ofAllNodes);
        }
    }

    /** Null if there is no tenant to spread it over. */
    private @Nullable Overhead overhead() {
        var overhead = new Overhead(idleOfAllNodes(), report.terms().sharedNamespaces());
        charges.fill(overhead);
        if (!overhead.divide()) {
            caveats.add("no tenant used energy in this time, so the overhead is not spread");
            return null;
        }
        String namespace = request.filters().namespace();
        if (namespace != null && overhead.includes(namespace)) {
            writeNote(namespace, "this namespace is overhead, so its energy is in the tenants' rows");
        }
        return overhead;
    }

    private RowSum idleOfAllNodes() {
        RowSum row = withCaveats(rowFor(Names.IDLE));
        if (policy != ReportRequest.Idle.shared) {
            totals.forEach(total -> row.add(total.time(), IdlePolicy.left(total.usage(), policy)));
        }
        return row;
    }

    /** If the report also groups by nodes, each of those groups has an idle row, unless some energy lacks their keys. */
    private void writeIdle() {
        Grouping ofNodes = request.by().ofNodes();
        BiConsumer<List<String>, RowSum> unlessEmpty = (names, row) -> {
            if (row.energy().joules() > 0) {
                write(row, ofAllNodes);
            }
        };
        if (ofNodes.keys().isEmpty()
                || totals.stream()
                        .anyMatch(total ->
                                !total.isGrouped() && total.usage().energy().joules() > 0)) {
            unlessEmpty.accept(List.of(), idleOfAllNodes());
            return;
        }
        var rows = new RowSums(
                ofNodes, names -> withCaveats(rowFor(request.by().namesOf(Names.IDLE, names), null)), unlessEmpty);
        source.forEachSlice(
                ofNodes,
                request.filters().ofNodes(),
                range,
                detail,
                slice -> rows.of(slice.names()).add(slice.time(), IdlePolicy.left(slice.usage(), policy)));
        rows.finish();
    }

    /**
     * A filter on tenants or labels cannot tell whether that energy is theirs, so the row then has only a note. That gives no
     * figure, since the energy may be other tenants'.
     */
    private void writeNotRecorded(List<ReportEnergy.NodesEnergy> missing) {
        RowSum row = rowFor(Attribute.NOT_RECORDED);
        missing.forEach(total -> row.add(total.time(), IdlePolicy.charged(total.usage(), policy)));
        if (row.energy().joules() == 0) {
            return;
        }
        String why = source.whyNotRecorded(missing);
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

    private void writeGroups(@Nullable Overhead overhead) {
        Map<List<String>, Map<String, DueTime.Due>> due = request.isOfWholeNodes() ? coverage.dueByGroup() : Map.of();
        boolean ofWorkloads = request.by().has(Attribute.WORKLOAD)
                || request.filters().values().containsKey(Attribute.WORKLOAD);
        var rows = new RowSums(
                request.by(),
                names -> withCaveats(rowFor(names, request.hasWatts() ? new WattsSum(ledger, range) : null)),
                (names, row) -> {
                    if (ofWorkloads && row.energy().has(Sums.PARTIAL)) {
                        row.note("it leaves out time in which one of its pods ran on a node that was not measured");
                    }
                    hasRows = true;
                    sink.accept(row.finish(
                            ledger,
                            request.isOfWholeNodes()
                                    ? coverage.of(
                                            due.getOrDefault(names, Map.of()),
                                            row.energy().measuredMillis())
                                    : ofAllNodes,
                            overhead == null ? null : overhead.shareOf(row.joulesByNamespace())));
                });
        charges.addTo(rows, overhead);
        // A node that sent nothing has a row too, so that its coverage shows.
        due.keySet().forEach(rows::of);
        rows.finish();
    }

    private RowSum withCaveats(RowSum row) {
        caveats.forEach(row::note);
        return row;
    }

    private RowSum rowFor(List<String> names, @Nullable WattsSum watts) {
        return new RowSum(names, range, rates, watts);
    }

    /** For a row that is not made of slices. */
    private RowSum rowFor(String name) {
        return rowFor(request.by().namesOf(name, List.of()), null);
    }

    private void write(RowSum row, @Nullable Double share) {
        hasRows = true;
        sink.accept(row.finish(ledger, share, null));
    }
}
