package io.powermon.ledger.query;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Answers one request from one snapshot: it picks the rows to read, the range and the steps. Memory never grows with
 * the number of workloads.
 */
public final class Report {
    private final LedgerView ledger;
    private final ReportRequest request;
    private final Rates rates;
    private final ReportEnergy source;
    private final Interval range;
    private final List<Interval> steps;

    public Report(LedgerSnapshot snapshot, ReportRequest request, ReportSettings settings, Instant now)
            throws BadRequest {
        this.request = request;
        ledger = LedgerView.of(snapshot, settings.zone(), now);
        for (Attribute attribute : request.attributes()) {
            if (attribute.isLabel()) {
                LabelValues.requireStored(
                        ledger,
                        settings.labels(),
                        attribute,
                        attribute.equals(request.by()) ? "by" : attribute.isOfNodes() ? "node-label" : "label");
            }
        }
        rates = new Rates(ledger, request, settings.tariffs());
        source = new ReportEnergy(ledger, request, rates);
        ReportRequest.Step step = request.step();
        range = step == ReportRequest.Step.hour
                ? ledger.rangeNear(request.from(), request.to(), this::startOfOldHour)
                : ledger.rangeNear(request.from(), request.to());
        steps = step == null ? List.of(range) : Steps.of(step, range, ledger, source);
    }

    private long startOfOldHour(long second) {
        return source.finestAt(Interval.hourAt(second, ledger.zone()).starts()).starts();
    }

    public LedgerView ledger() {
        return ledger;
    }

    public ReportRequest request() {
        return request;
    }

    /** The nearest to the request's that the ledger can answer exactly. */
    public Interval range() {
        return range;
    }

    public List<Amount> amounts() {
        return rates.amounts();
    }

    /** Empty without a price, and if some of the row's energy has none. */
    public Optional<BigDecimal> costOf(ReportRow row) {
        return hasCost() ? row.amounts().get(amounts().indexOf(Amount.cost)) : Optional.empty();
    }

    public boolean hasCost() {
        return amounts().contains(Amount.cost);
    }

    /** A row for each workload whose GPUs were held but unused in the range, with that energy alone. */
    public void unusedGpuRows(Consumer<ReportRow> sink) {
        var workloads = new WorkloadSums(
                names -> new RowSum(names, range, rates, null), row -> sink.accept(row.finish(ledger, null)));
        EnergyQuery.forEachUnusedGpuRow(ledger, source.daysOf(range), slice -> workloads.add(slice, slice.usage()));
        workloads.finish();
    }

    /** Whether a row can have notes. It depends on the request and the tariffs, and never on the energy. */
    public boolean hasNotes() {
        return rates.vary() || request.hasWatts() || !request.isPlain();
    }

    /** In the order of time. Within a step workloads come in no particular order, and all else by name. */
    public void rows(Consumer<ReportRow> sink) {
        var due = new DueTime(ledger, range, request.by(), request.filters());
        Filters nodes = request.filters().ofNodes();
        var days = new Interval(
                ledger.days().at(range.starts()).starts(),
                ledger.days().at(range.ends() - 1).ends());
        boolean byNode = request.step() == null
                || Coverage.ofRange(ledger, due, days, Grain.DAY, nodes).hasExcess();
        Grain grain = request.step() == ReportRequest.Step.hour ? Grain.HOUR : Grain.DAY;
        for (Interval step : steps) {
            Coverage coverage = byNode ? Coverage.ofRange(ledger, due, step, grain, nodes) : Coverage.ofStep(due, step);
            new StepRows(ledger, request, rates, step, coverage, sink).write(source);
        }
    }
}
