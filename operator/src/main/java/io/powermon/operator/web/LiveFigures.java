package io.powermon.operator.web;

import io.powermon.kube.Leadership;
import io.powermon.operator.accounting.Ledger;
import io.powermon.operator.accounting.LedgerController;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.budget.model.Workloads;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.controller.findings.model.FleetFindings;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.kube.ClusterCache;
import io.powermon.operator.web.view.LiveData;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Gathers the latest pass over the nodes and their problems for the views, or says why there is none. */
@Singleton
class LiveFigures {
    private final NodeSyncLoop syncLoop;
    private final ClusterCache cache;
    private final Leadership leadership;
    private final Ledger ledger;
    private final LedgerController ledgerController;
    private final Workloads workloads;
    private final OperatorConfig config;

    LiveFigures(
            NodeSyncLoop syncLoop,
            ClusterCache cache,
            Leadership leadership,
            Ledger ledger,
            LedgerController ledgerController,
            Workloads workloads,
            OperatorConfig config) {
        this.syncLoop = syncLoop;
        this.cache = cache;
        this.leadership = leadership;
        this.ledger = ledger;
        this.ledgerController = ledgerController;
        this.workloads = workloads;
        this.config = config;
    }

    Optional<LiveData> latest() {
        return syncLoop.latest()
                .map(sync -> LiveData.of(sync, findingsOf(sync), config.rackLabel(), ledger.zone(), workloads));
    }

    /** Empty unless the ledger is failing. A database's message is not for tenants. */
    String ledgerFailure(Viewer viewer) {
        LedgerHealth health = ledgerController.health();
        return viewer.seesCluster() && health.state() == LedgerHealth.Reason.LedgerFailing ? health.message() : "";
    }

    private FleetFindings findingsOf(SyncResult sync) {
        return new FleetFindings(
                sync.fleet().nodes(),
                cache.monitors(),
                cache.budgets(),
                monitor -> NodeFindings.of(
                        sync.fleet().nodesOf(monitor).orElse(List.of()),
                        sync.restartDecisions(),
                        ledgerController.nodeProblems(),
                        cache.podRefusal(AgentDaemonSet.nameOf(monitor))),
                sync.time());
    }

    String whyNone(Viewer viewer) {
        if (!viewer.seesCluster()) {
            return "There are no live figures now; the cluster's admins can see why.";
        }
        return leadership
                .otherLeader()
                .map(pod ->
                        "This replica stands by. For live figures, forward the port of the leader, pod " + pod + ".")
                .or(() -> syncLoop.whyNoResult().map(cause -> "There are no live figures, because " + cause + "."))
                .orElse("The operator has just started, or cannot reach the API server, so it has no live figures.");
    }
}
