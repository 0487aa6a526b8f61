package io.powermon.operator.web;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.Summary;
import io.powermon.ledger.query.Terms;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.accounting.JobRun;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.web.LedgerQueries.LedgerRequest;
import io.powermon.operator.web.view.BarChart;
import io.powermon.operator.web.view.EnergyView;
import io.powermon.operator.web.view.GroupHistoryView;
import io.powermon.operator.web.view.HistoryView;
import io.powermon.operator.web.view.PickedRange;
import io.powermon.operator.web.view.Query;
import io.powermon.operator.web.view.WasteView;
import io.powermon.operator.web.view.WorkloadList;
import io.powermon.operator.web.view.WorkloadView;
import io.quarkus.qute.TemplateInstance;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Serves the parts of pages that are read from the ledger. Each takes the same query as its page. */
@Singleton
class LedgerSections {
    private final Ledger ledger;
    private final LedgerQueries queries;
    private final ClusterCache cache;
    private final String modelLabel;

    private interface Section {
        TemplateInstance of(LedgerSnapshot snapshot, ReportRequest asked) throws BadRequest;
    }

    LedgerSections(Ledger ledger, LedgerQueries queries, ClusterCache cache, OperatorConfig config) {
        this.ledger = ledger;
        this.queries = queries;
        this.cache = cache;
        modelLabel = config.modelLabel();
    }

    void energy(RoutingContext request) {
        PickedRange range = month(request);
        Query choices = range.addTo(Requests.query(request).only("idle", "overhead"));
        serve(request, range, choices.only("idle").values(), (snapshot, asked) -> {
            var summary = new Summary(snapshot, asked.from(), asked.to(), ledger.zone(), ledger.now());
            Terms terms = Report.termsFor(asked, summary.ledger().closed(), ledger.terms(), ledger.now());
            return Templates.energy(EnergyView.of(
                    summary,
                    ledger.reportSettings(),
                    asked.under(terms, ledger.now()).idle(),
                    choices));
        });
    }

    void node(RoutingContext request) {
        String name = required(request, "name");
        serve(
                request,
                week(request),
                Map.of("by", "node", "node", name),
                (snapshot, asked) -> Templates.history(HistoryView.of(report(snapshot, asked), name)));
    }

    void group(RoutingContext request) {
        required(request, "budget");
        Query query = Requests.query(request);
        queries.serveHistory(
                new LedgerRequest(
                        request, () -> GroupHistoryView.parameters(query, week(request)), PickedRange::explain),
                (snapshot, asked, body) -> {
                    body.setType("text/html");
                    body.write(Templates.groupHistory(GroupHistory.read(snapshot, asked, ledger.zone(), ledger.now())
                                    .map(history -> GroupHistoryView.of(history, query)))
                            .render());
                });
    }

    void workloads(RoutingContext request) {
        Query query = WorkloadList.withDefaults(Requests.query(request));
        serve(
                request,
                month(request),
                query.only("namespace", "label", "by", "idle", "overhead").values(),
                (snapshot, asked) -> {
                    // The whole cluster has its chart on the overview, and a search has none.
                    boolean hasChart = !asked.filters().values().isEmpty()
                            && query.get("q").isEmpty();
                    return Templates.workloadList(WorkloadList.of(
                            report(snapshot, asked),
                            report(snapshot, asked.asTotal(ledger.terms(), ledger.now())),
                            hasChart ? chart(snapshot, asked) : null,
                            query));
                });
    }

    void workload(RoutingContext request) {
        String namespace = required(request, "namespace");
        String kind = required(request, "kind");
        String name = required(request, "name");
        Query query = WorkloadList.withDefaults(
                Requests.query(request).only("namespace", "label", "kind", "idle", "overhead"));
        serve(
                request,
                month(request),
                query.with("workload", name).values(),
                (snapshot, asked) -> Templates.workloadFigures(WorkloadView.of(
                        report(snapshot, asked),
                        chart(snapshot, asked),
                        kind.equals("Job")
                                ? JobRun.latest(
                                        snapshot,
                                        namespace,
                                        name,
                                        ledger.terms().idle())
                                : Optional.empty())));
    }

    private @Nullable BarChart chart(LedgerSnapshot snapshot, ReportRequest asked) throws BadRequest {
        return BarChart.ofEnergy(
                report(snapshot, asked.asSeries(ledger.terms(), ledger.now())), asked.spreadsOverhead());
    }

    void waste(RoutingContext request) {
        PickedRange range = week(request);
        serve(
                request,
                range,
                Map.of("by", "node"),
                (snapshot, asked) ->
                        Templates.wasteTables(WasteView.of(report(snapshot, asked), range, modelLabel, this::modelOf)));
    }

    private Optional<String> modelOf(String node) {
        return Optional.ofNullable(cache.node(node))
                .map(found -> found.getMetadata().getLabels().get(modelLabel));
    }

    private static String required(RoutingContext request, String parameter) {
        String value = Requests.query(request).get(parameter);
        if (value.isEmpty() || !value.equals(Names.storable(value))) {
            throw new HttpRefusal(400, "the address lacks a possible " + parameter + "=");
        }
        return value;
    }

    private PickedRange week(RoutingContext request) {
        return PickedRange.orLastWeek(Requests.query(request), ledger.today());
    }

    private PickedRange month(RoutingContext request) {
        return PickedRange.orThisMonth(Requests.query(request), ledger.today());
    }

    private Report report(LedgerSnapshot snapshot, ReportRequest asked) throws BadRequest {
        return new Report(snapshot, asked.withoutWatts(), ledger.reportSettings(), ledger.now());
    }

    private void serve(RoutingContext request, PickedRange range, Map<String, String> parameters, Section section) {
        queries.serveForm(request, range, parameters, (snapshot, asked, body) -> {
            body.setType("text/html");
            body.write(section.of(snapshot, asked).render());
        });
    }
}
