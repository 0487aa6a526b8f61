package io.powermon.operator.web;

import static java.util.Comparator.comparing;

import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.accounting.LedgerController;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.kube.Leadership;
import io.powermon.operator.web.view.LiveSection;
import io.powermon.operator.web.view.LiveView;
import io.powermon.operator.web.view.PickedRange;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/** Serves the page, its live section and the list of problems. None of them queries the ledger. */
@Singleton
class PageRoutes {
    private final NodeSyncLoop syncLoop;
    private final ClusterCache cache;
    private final Leadership leadership;
    private final Ledger ledger;
    private final LedgerController ledgerController;
    private final OperatorConfig config;

    PageRoutes(
            NodeSyncLoop syncLoop,
            ClusterCache cache,
            Leadership leadership,
            Ledger ledger,
            LedgerController ledgerController,
            OperatorConfig config) {
        this.syncLoop = syncLoop;
        this.cache = cache;
        this.leadership = leadership;
        this.ledger = ledger;
        this.ledgerController = ledgerController;
        this.config = config;
    }

    void page(RoutingContext request) {
        LocalDate today = LocalDate.ofInstant(ledger.now(), ledger.zone());
        Responses.html(
                request.response(),
                200,
                Templates.page(
                        liveSection(), ledger.isOn(), PickedRange.of(request, today), PickedRange.presets(today)));
    }

    void live(RoutingContext request) {
        Responses.html(request.response(), 200, Templates.live(liveSection()));
    }

    void problems(RoutingContext request) {
        Optional<SyncResult> sync = syncLoop.latest();
        Responses.html(
                request.response(),
                200,
                Templates.problems(sync.map(this::problemsIn).orElse(List.of()), sync.isPresent() ? "" : whyNotLive()));
    }

    private LiveSection liveSection() {
        LedgerHealth health = ledgerController.health();
        String ledgerFailure = health.state() == LedgerHealth.Reason.LedgerFailing ? health.message() : "";
        return syncLoop.latest()
                .map(sync ->
                        new LiveSection(LiveView.of(sync, problemsIn(sync), config.rackLabel()), "", ledgerFailure))
                .orElseGet(() -> new LiveSection(null, whyNotLive(), ledgerFailure));
    }

    private List<NodeProblem> problemsIn(SyncResult sync) {
        return cache.monitors().stream()
                .flatMap(monitor -> NodeFindings.of(
                        sync.fleet().nodesOf(monitor).orElse(List.of()),
                        sync.restartDecisions(),
                        ledgerController.nodeProblems(),
                        cache.podRefusal(AgentDaemonSet.nameOf(monitor)))
                        .worst(Integer.MAX_VALUE)
                        .stream())
                .sorted(comparing(NodeProblem::node))
                .toList();
    }

    private String whyNotLive() {
        return leadership
                .otherLeader()
                .map(pod ->
                        "This replica stands by. For live figures, forward the port of the leader, pod " + pod + ".")
                .or(() -> syncLoop.whyNoResult().map(cause -> "There are no live figures, because " + cause + "."))
                .orElse("The operator has just started, or cannot reach the API server, so it has no live figures.");
    }
}
