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
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The page, and the part of it that is fetched again every few seconds. Neither touches the ledger. */
@Singleton
class PageRoutes {
    private final NodeSyncLoop sweeper;
    private final ClusterCache cache;
    private final Leadership leadership;
    private final Ledger ledger;
    private final LedgerController bookkeeper;
    private final OperatorConfig config;

    PageRoutes(
            NodeSyncLoop sweeper,
            ClusterCache cache,
            Leadership leadership,
            Ledger ledger,
            LedgerController bookkeeper,
            OperatorConfig config) {
        this.sweeper = sweeper;
        this.cache = cache;
        this.leadership = leadership;
        this.ledger = ledger;
        this.bookkeeper = bookkeeper;
        this.config = config;
    }

    void whole(RoutingContext request) {
        LocalDate today = LocalDate.ofInstant(ledger.now(), ledger.zone());
        Map<String, Object> values = liveValues();
        values.put("accounting", ledger.isOn());
        values.put("picked", PickedRange.of(request, today));
        values.put("presets", PickedRange.presets(today));
        Replies.send(request.response(), 200, "text/html", Templates.render("page", values));
    }

    void live(RoutingContext request) {
        Replies.send(request.response(), 200, "text/html", Templates.render("live", liveValues()));
    }

    void problems(RoutingContext request) {
        Optional<SyncResult> sweep = sweeper.latest();
        Replies.send(
                request.response(),
                200,
                "text/html",
                Templates.render(
                        "problems",
                        Map.of(
                                "problems",
                                sweep.map(this::problemsIn).orElse(List.of()),
                                "whyNotLive",
                                sweep.isPresent() ? "" : whyNotLive())));
    }

    private Map<String, Object> liveValues() {
        Map<String, Object> values = new HashMap<>();
        Optional<SyncResult> sweep = sweeper.latest();
        values.put("whyNotLive", sweep.isPresent() ? "" : whyNotLive());
        LedgerHealth health = bookkeeper.health();
        values.put("ledgerTrouble", health.state() == LedgerHealth.State.LedgerFailing ? health.message() : "");
        sweep.ifPresent(latest -> values.put("live", Overview.of(latest, problemsIn(latest), config.rackLabel())));
        return values;
    }

    private List<NodeProblem> problemsIn(SyncResult sweep) {
        return cache.monitors().stream()
                .flatMap(monitor -> NodeFindings.of(
                        sweep.fleet().membersOf(monitor).orElse(List.of()),
                        sweep.verdicts(),
                        bookkeeper.nodeProblems(),
                        cache.podRefusal(AgentDaemonSet.nameOf(monitor)))
                        .gravest(Integer.MAX_VALUE)
                        .stream())
                .sorted(comparing(NodeProblem::node))
                .toList();
    }

    private String whyNotLive() {
        return leadership
                .otherLeader()
                .map(pod ->
                        "This replica stands by. For live figures, forward the port of the leader, pod " + pod + ".")
                .orElse("The operator has just started, or cannot reach the API server, so it has no live figures.");
    }
}
