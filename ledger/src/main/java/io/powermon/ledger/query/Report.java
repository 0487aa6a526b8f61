package io.powermon.ledger.query;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Restores;
import io.powermon.ledger.tariff.Factor;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Answers one request from one snapshot: it picks the terms, the rows to read, the range and the steps. Memory never grows
 * with the number of workloads.
 */
public final class Report {
    private final Terms terms;
    private final LedgerView ledger;
    private final ReportRequest request;
    private final Rates rates;
    private final ReportEnergy source;
    private final Interval range;
    private final List<Interval> steps;
    private final DueTime due;
    private final List<Restores.Entry> restores;

    public Report(LedgerSnapshot snapshot, ReportRequest asked, ReportSettings settings, Instant now)
            throws BadRequest {
        terms = termsFor(asked, ClosedMonth.all(snapshot.sql()), settings.terms(), now);
        request = asked.under(terms, now);
        ledger = LedgerView.of(snapshot, terms.zone(), now);
        for (Attribute attribute : request.attributes()) {
            if (attribute.isLabel()) {
                LabelValues.requireStored(
                        ledger,
                        settings.labels(),
                        attribute,
                        request.by().has(attribute) ? "by" : attribute.isOfNodes() ? "node-label" : "label");
            }
        }
        source = new ReportEnergy(ledger, request);
        ReportRequest.Step step = request.step();
        range = step == ReportRequest.Step.hour
                ? ledger.rangeNear(request.from(), request.to(), this::startOfOldHour)
                : ledger.rangeNear(request.from(), request.to());
        steps = step == null ? List.of(range) : Steps.of(step, range, ledger, source);
        rates = new Rates(ledger, range, request.factors(), settings);
        due = new DueTime(ledger, range, request.by(), request.filters());
        restores = Restores.all(ledger.sql());
        requireOneCurrency();
        if (request.spreadsOverhead()) {
            requireAllRecorded();
        }
    }

    /** Those of the month in which the range begins, if all of the range is closed. Otherwise the present ones. */
    public static Terms termsFor(ReportRequest asked, List<ClosedMonth> months, Terms present, Instant now)
            throws BadRequest {
        for (ClosedMonth month : months) {
            ZoneId zone = month.terms().zone();
            ReportRequest own = asked.under(month.terms(), now);
            YearMonth last = YearMonth.from(own.to().minusSeconds(1).atZone(zone));
            if (YearMonth.from(own.from().atZone(zone)).equals(month.name())
                    && month.name().until(last, ChronoUnit.MONTHS) + 1
                            == months.stream()
                                    .filter(each -> !each.name().isBefore(month.name())
                                            && !each.name().isAfter(last))
                                    .count()) {
                return month.terms();
            }
        }
        return present;
    }

    private long startOfOldHour(long second) {
        return source.finestAt(Interval.hourAt(second, ledger.zone()).starts()).starts();
    }

    private void requireOneCurrency() throws BadRequest {
        for (ClosedMonth month : ledger.closed()) {
            String currency = month.terms().currency();
            if (hasCost()
                    && !request.factors().containsKey(Factor.price)
                    && month.time().overlaps(range)
                    && !currency.isEmpty()
                    && !terms.currency().isEmpty()
                    && !currency.equals(terms.currency())) {
                throw new BadRequest(
                        "from",
                        "%s was billed in %s, and other time of this range is in %s; ask for each by itself"
                                .formatted(month.name(), currency, terms.currency()));
            }
        }
    }

    /** The row of such energy holds tenants' energy and overhead alike. */
    private void requireAllRecorded() throws BadRequest {
        List<ReportEnergy.NodesEnergy> missing = source.notRecorded(range, source.totals(range));
        long joules = missing.stream()
                .mapToLong(total -> total.usage().energy().joules())
                .sum();
        if (joules > 0) {
            throw new BadRequest(
                    "overhead",
                    "it cannot be spread, since " + Kwh.of(joules) + " kWh of " + source.whyNotRecorded(missing)
                            + "; begin after that, or ask by namespace");
        }
    }

    /** Refuses unless every row will have a cost. */
    public void requireCost(String parameter) throws BadRequest {
        if (!hasCost()) {
            throw new BadRequest(parameter, "it needs a price; set a tariff, or give price=");
        }
        for (Bucket bucket : source.bucketsOf(range, source.detailFor(rates, List.of()))) {
            Rates.Rate rate = rates.over(bucket.time()).get(amounts().indexOf(Amount.cost));
            if (rate.perKwh() == null) {
                throw new BadRequest(
                        parameter,
                        "it needs a cost for all of the range, and %s at %s"
                                .formatted(
                                        rate.whyNone(),
                                        ledger.local(bucket.time().starts())));
            }
        }
    }

    public LedgerView ledger() {
        return ledger;
    }

    /** As it reads under {@link #terms}. */
    public ReportRequest request() {
        return request;
    }

    public Terms terms() {
        return terms;
    }

    /** The nearest to the request's that the ledger can answer exactly. */
    public Interval range() {
        return range;
    }

    /** Later energy of the range is still on its way. */
    public long deliveredUntil() {
        return due.deliveredUntil(range);
    }

    public List<Amount> amounts() {
        return rates.amounts();
    }

    /** Those whose factor is set. */
    public Map<Amount, Optional<BigDecimal>> amountsOf(ReportRow row) {
        return amounts().stream()
                .collect(toMap(
                        amount -> amount, amount -> row.amounts().get(amounts().indexOf(amount))));
    }

    /** Empty without a price, and if some of the row's energy has none. */
    public Optional<BigDecimal> costOf(ReportRow row) {
        return hasCost() ? row.amounts().get(amounts().indexOf(Amount.cost)) : Optional.empty();
    }

    public boolean hasCost() {
        return amounts().contains(Amount.cost);
    }

    Rates rates() {
        return rates;
    }

    ReportEnergy source() {
        return source;
    }

    List<Restores.Entry> restores() {
        return restores;
    }

    /** In the order of time. Within a step workloads come in no particular order, and all else by name. */
    public void rows(Consumer<ReportRow> sink) {
        rows(source, false, sink);
    }

    /** The same rows with only their names and energy, which takes no sum for each hour. */
    public void energyRows(Consumer<ReportRow> sink) {
        rows(source, true, sink);
    }

    /** Some of {@link #energyRows}, with all their figures. */
    public List<ReportRow> completed(List<ReportRow> picked) {
        return ReportRow.replaced(picked, sink -> rows(source.narrowedTo(picked), false, sink));
    }

    private void rows(ReportEnergy energy, boolean energyOnly, Consumer<ReportRow> sink) {
        Filters nodes = request.filters().ofNodes();
        var days = new Interval(
                ledger.days().at(range.starts()).starts(),
                ledger.days().at(range.ends() - 1).ends());
        boolean byNode = request.step() == null
                || Coverage.ofRange(ledger, due, days, Grain.DAY, nodes).hasExcess();
        Grain grain = request.step() == ReportRequest.Step.hour ? Grain.HOUR : Grain.DAY;
        for (Interval step : steps) {
            Coverage coverage = byNode || step.ends() > ledger.now().getEpochSecond()
                    ? Coverage.ofRange(ledger, due, step, grain, nodes)
                    : Coverage.ofStep(due, step);
            new StepRows(this, energy, step, coverage, energyOnly, sink).write();
        }
    }
}
