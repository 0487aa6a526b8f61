package io.powermon.operator.web;

import static java.util.Objects.requireNonNullElse;

import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.web.view.BudgetList;
import io.powermon.operator.web.view.FindingList;
import io.powermon.operator.web.view.Frame;
import io.powermon.operator.web.view.GroupView;
import io.powermon.operator.web.view.Groupings;
import io.powermon.operator.web.view.LedgerForm;
import io.powermon.operator.web.view.LiveData;
import io.powermon.operator.web.view.LiveSection;
import io.powermon.operator.web.view.LiveView;
import io.powermon.operator.web.view.NodeList;
import io.powermon.operator.web.view.NodeView;
import io.powermon.operator.web.view.PickedRange;
import io.powermon.operator.web.view.PodList;
import io.powermon.operator.web.view.Query;
import io.powermon.operator.web.view.WorkloadList;
import io.quarkus.qute.TemplateInstance;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;

/** Serves whole pages. None queries the ledger: a page fetches that part from {@link LedgerSections}. */
@Singleton
class PageRoutes {
    private final LiveFigures live;
    private final Ledger ledger;

    PageRoutes(LiveFigures live, Ledger ledger) {
        this.live = live;
        this.ledger = ledger;
    }

    void overview(RoutingContext request) {
        Query query = Requests.query(request);
        var form = LedgerForm.of(
                "./",
                "history",
                query.only("by", "idle", "overhead"),
                PickedRange.orThisMonth(query, ledger.today()),
                ledger.today(),
                ledger.isOn());
        send(
                request,
                Templates.overview(
                        frame(request, "Now"),
                        section(request, LiveView::of),
                        form,
                        Groupings.all(ledger.labels()),
                        ledger.terms().idle() != null));
    }

    void live(RoutingContext request) {
        send(request, Templates.live(section(request, LiveView::of)));
    }

    void problems(RoutingContext request) {
        send(request, Templates.problems(frame(request, "Findings"), section(request, FindingList::all)));
    }

    void nodes(RoutingContext request) {
        Query query = Requests.query(request).only("q", "rack", "finding", "page");
        send(
                request,
                Templates.nodes(
                        frame(request, "Nodes"), query, section(request, data -> NodeList.search(data, query))));
    }

    void node(RoutingContext request) {
        Query query = Requests.query(request).only("name");
        String name = query.get("name");
        send(
                request,
                Templates.node(
                        frame(request, name),
                        section(request, data -> NodeView.of(data, name)),
                        weekForm(request, "node", query)));
    }

    void budgets(RoutingContext request) {
        Query query = Requests.query(request).only("page");
        send(
                request,
                Templates.budgets(frame(request, "Budgets"), section(request, data -> BudgetList.of(data, query))));
    }

    void group(RoutingContext request) {
        Query query = Requests.query(request);
        send(
                request,
                Templates.group(
                        frame(request, query.get("budget") + " " + query.get("name")),
                        section(request, data -> GroupView.of(data, query, ledger.isOn())),
                        weekForm(request, "group", query.only("budget", "name")).zoomedTo(query.get("around"))));
    }

    void pods(RoutingContext request) {
        Viewer viewer = Viewer.of(request);
        Query query =
                Requests.query(request).only("page").with("namespace", viewer.namespaceIn(Requests.query(request)));
        send(
                request,
                Templates.pods(
                        frame(request, "Pods"),
                        query,
                        section(request, data -> PodList.of(data, query, viewer.seesCluster()))));
    }

    void waste(RoutingContext request) {
        send(
                request,
                Templates.waste(
                        frame(request, "Waste"),
                        weekForm(request, "waste", Requests.query(request).only())));
    }

    void workloads(RoutingContext request) {
        Query query = WorkloadList.withDefaults(Requests.query(request));
        send(
                request,
                Templates.workloads(
                        frame(request, "Workloads"),
                        monthForm(
                                request,
                                "workloads",
                                query.only("namespace", "label", "q", "by", "idle", "overhead", "page")),
                        Groupings.ofTenants(ledger.labels())));
    }

    void workload(RoutingContext request) {
        Query query = WorkloadList.withDefaults(
                Requests.query(request).only("namespace", "label", "kind", "name", "idle", "overhead"));
        send(request, Templates.workload(frame(request, query.get("name")), monthForm(request, "workload", query)));
    }

    void months(RoutingContext request) {
        send(
                request,
                Templates.months(
                        frame(request, "Months"),
                        monthForm(request, "months", Requests.query(request).only("namespace"))));
    }

    private LedgerForm weekForm(RoutingContext request, String page, Query subject) {
        return form(page, subject, PickedRange.orLastWeek(Requests.query(request), ledger.today()));
    }

    private LedgerForm monthForm(RoutingContext request, String page, Query subject) {
        return form(page, subject, PickedRange.orThisMonth(Requests.query(request), ledger.today()));
    }

    private LedgerForm form(String page, Query subject, PickedRange range) {
        return LedgerForm.of(page, "sections/" + page, subject, range, ledger.today(), ledger.isOn());
    }

    private <T> LiveSection<T> section(RoutingContext request, Function<LiveData, T> view) {
        Viewer viewer = Viewer.of(request);
        return live.latest()
                .map(data ->
                        new LiveSection<>(Optional.of(view.apply(data)), data.time(), "", live.ledgerFailure(viewer)))
                .orElseGet(() ->
                        new LiveSection<>(Optional.empty(), "", live.whyNone(viewer), live.ledgerFailure(viewer)));
    }

    private static Frame frame(RoutingContext request, String title) {
        String namespace = Viewer.of(request).onlyNamespace();
        return new Frame(title, namespace == null, requireNonNullElse(namespace, ""));
    }

    private static void send(RoutingContext request, TemplateInstance page) {
        Responses.html(request.response(), 200, page);
    }
}
