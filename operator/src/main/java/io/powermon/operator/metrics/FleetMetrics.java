package io.powermon.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.powermon.api.Api;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMonitor;
import io.powermon.kube.Leadership;
import io.powermon.ledger.query.Summary;
import io.powermon.operator.accounting.MonthToDate;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.budget.model.BudgetEvaluation;
import io.powermon.operator.controller.budget.model.Pdu;
import io.powermon.operator.controller.drift.model.RestartAction;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.monitor.AccountingStatus;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.kube.ClusterCache;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns the latest node pass into gauges for each monitor and budget. Only the leader has them, so that a sum over
 * replicas is right. An unknown figure is absent.
 */
@Singleton
class FleetMetrics {
    private final MeterRegistry registry;
    private final ClusterCache cache;
    private final NodeSyncLoop syncLoop;
    private final Leadership leadership;
    private final AccountingStatus accounting;
    private final MonthToDate month;
    private final boolean namesTenants;
    private final Map<String, MultiGauge> families = new HashMap<>();
    private final Map<String, List<MultiGauge.Row<?>>> rows = new HashMap<>();

    FleetMetrics(
            MeterRegistry registry,
            ClusterCache cache,
            NodeSyncLoop syncLoop,
            Leadership leadership,
            AccountingStatus accounting,
            MonthToDate month,
            OperatorConfig config) {
        this.registry = registry;
        this.cache = cache;
        this.syncLoop = syncLoop;
        this.leadership = leadership;
        this.accounting = accounting;
        this.month = month;
        namesTenants = config.tenantMetrics();
    }

    void refresh() {
        rows.clear();
        add("operator_leader", "1 on the replica that leads.", Tags.empty(), leadership.isLeader() ? 1 : 0);
        addUpdateTimes();
        Optional<SyncResult> latest = syncLoop.latest();
        add(
                "operator_judging",
                "1 on the replica that has current figures for every monitor and budget.",
                Tags.empty(),
                latest.filter(SyncResult::evaluatedAllBudgets).isPresent() ? 1 : 0);
        latest.ifPresent(pass -> {
            if (accounting.health().state() != LedgerHealth.Reason.Off) {
                addAccounting(pass);
            }
            pass.budgets().forEach((name, evaluation) -> addBudget(Tags.of("budget", name), evaluation));
            for (PowerMonitor monitor : cache.monitors()) {
                pass.fleet()
                        .nodesOf(monitor)
                        .ifPresent(nodes -> addMonitor(
                                Tags.of("monitor", monitor.getMetadata().getName()), nodes, pass));
            }
        });
        families.forEach((name, family) -> family.register(rows.getOrDefault(name, List.of()), true));
    }

    /** From the statuses as the cluster has them, so that they age whatever keeps the operator from writing. */
    private void addUpdateTimes() {
        for (PowerMonitor monitor : cache.monitors()) {
            addUpdateTime(
                    "monitor",
                    monitor,
                    monitor.getStatus() == null ? null : monitor.getStatus().updateTime());
        }
        for (PowerBudget budget : cache.budgets()) {
            addUpdateTime(
                    "budget",
                    budget,
                    budget.getStatus() == null ? null : budget.getStatus().updateTime());
        }
    }

    private void addUpdateTime(String kind, HasMetadata resource, @Nullable String updateTime) {
        Api.instant(requireNonNullElse(updateTime, resource.getMetadata().getCreationTimestamp()))
                .ifPresent(time -> add(
                        kind + "_update_timestamp_seconds",
                        "When its status was last confirmed, or else when it was created.",
                        Tags.of(kind, resource.getMetadata().getName()),
                        time.getEpochSecond()));
    }

    private void addAccounting(SyncResult pass) {
        Map<String, String> ledgerProblems = accounting.nodeProblems();
        add(
                "ledger_up",
                "1 while the ledger takes energy in.",
                Tags.empty(),
                accounting.health().state() == LedgerHealth.Reason.Recording ? 1 : 0);
        add(
                "accounting_failing_nodes",
                "Nodes that cannot split, keep or hand over their energy, or whose periods or clock the ledger doubts.",
                Tags.empty(),
                pass.fleet().nodes().stream()
                        .filter(node -> node.accountingProblem().isPresent()
                                || (node.monitor() != null && ledgerProblems.containsKey(node.name())))
                        .count());
        if (namesTenants) {
            addNamespaces();
        }
    }

    private void addNamespaces() {
        for (Summary.Group row : month.rows()) {
            String help = "Energy since the month began: a namespace's active energy, and its share of idle.";
            Tags namespace = Tags.of("namespace", row.names().get(0));
            add(
                    "namespace_month_energy_joules",
                    help,
                    namespace.and("part", "active"),
                    row.energy().activeJoules());
            add(
                    "namespace_month_energy_joules",
                    help,
                    namespace.and("part", "idle"),
                    row.energy().idleJoules());
        }
    }

    private void addMonitor(Tags monitor, List<NodeState> nodes, SyncResult pass) {
        PowerTotals totals = PowerTotals.of(nodes);
        for (ReadingState readingState : ReadingState.values()) {
            add(
                    "monitor_nodes",
                    "A monitor's nodes, by what is known of their power.",
                    monitor.and("state", readingState.name().toLowerCase(Locale.ROOT)),
                    totals.count(readingState));
        }
        add(
                "monitor_agent_restarts",
                "Restarts for handle drift, of the monitor's current nodes.",
                monitor,
                totals.restarts());
        if (!totals.isConfirmed()) {
            return;
        }
        String power = "Power of the nodes with a fresh reading. Each node counts under one scope.";
        totals.wattsByScope()
                .forEach(
                        (scope, watts) -> add("monitor_power_watts", power, monitor.and("scope", scope.name()), watts));
        Long gpuWatts = totals.gpuWatts();
        if (gpuWatts != null) {
            add(
                    "monitor_gpu_power_watts",
                    "Power of the GPUs with a fresh reading. On nodes with scope Node it is part of theirs.",
                    monitor,
                    gpuWatts);
        }
        if (totals.gpusExpected() > 0) {
            add(
                    "monitor_unmeasured_gpus",
                    "GPUs without a reading, on the nodes that are reporting.",
                    monitor,
                    totals.gpusExpected() - totals.gpusMeasured());
        }
        long joules = totals.joules();
        if (joules > 0) {
            add(
                    "monitor_energy_joules",
                    "Energy of the current nodes since each joined. It falls when a node leaves.",
                    monitor,
                    joules);
        }
        List<RestartDecision> decisions = nodes.stream()
                .map(node -> pass.restartDecisions().get(node.name()))
                .filter(Objects::nonNull)
                .toList();
        for (RestartAction action : RestartAction.values()) {
            add(
                    "monitor_drifting_nodes",
                    "Nodes whose agent leaks handles, by what the operator is doing about it.",
                    monitor.and("action", action.name()),
                    decisions.stream()
                            .filter(decision -> decision.action() == action)
                            .count());
        }
        add(
                "monitor_ipmi_pressure_nodes",
                "Nodes that are short of IPMI handles.",
                monitor,
                nodes.stream()
                        .filter(node -> node.handles().ipmiPressure().isPresent())
                        .count());
    }

    private void addBudget(Tags budget, BudgetEvaluation evaluation) {
        add(
                "budget_unlabelled_nodes",
                "Selected nodes that lack the budget's perLabel label.",
                budget,
                evaluation.unlabelledNodes());
        if (evaluation.groups().isEmpty()) {
            addState(budget.and("group", ""), PowerBudgetStatus.State.Unknown);
        }
        for (PowerBudgetStatus.Group group : evaluation.groups()) {
            Tags tags = budget.and("group", group.name());
            addState(tags, group.state());
            add("budget_limit_watts", "A group's limit.", tags, group.limitWatts());
            add(
                    "budget_uncertain_nodes",
                    "A group's nodes with neither a reliable whole-node reading nor assumed watts.",
                    tags,
                    group.uncertainNodes());
            if (group.alertWatts() != null) {
                add(
                        "budget_alert_watts",
                        "The power that a group's alert rests on: its watts, its mean, or the last before a reading was lost.",
                        tags,
                        group.alertWatts());
            }
            if (group.taintedNodes() > 0 || evaluation.budget().getSpec().taint() != null) {
                add(
                        "budget_tainted_nodes",
                        "A group's nodes that have the taint " + Api.BUDGET_TAINT + ", from any budget.",
                        tags,
                        group.taintedNodes());
            }
            List<Pdu> pdus = evaluation.pdusByGroup().get(group.name());
            if (pdus != null) {
                add(
                        "budget_silent_pdus",
                        "A group's PDUs without a reading that can be believed.",
                        tags,
                        pdus.stream().filter(pdu -> pdu.problem() != null).count());
            }
            if (group.watts() != null && evaluation.isConfirmed(group)) {
                add(
                        "budget_power_watts",
                        "A group's power. It is a lower bound while it has uncertain nodes or silent PDUs.",
                        tags,
                        group.watts());
                if (group.pdus() != null && group.pdus().differenceWatts() != null) {
                    add(
                            "budget_pdu_difference_watts",
                            "What a group's PDUs measure, less its nodes and overhead.",
                            tags,
                            group.pdus().differenceWatts());
                }
                if (group.assumedWatts() != null) {
                    add(
                            "budget_assumed_watts",
                            "The part of a group's power that is assumed.",
                            tags,
                            group.assumedWatts());
                }
            }
        }
    }

    private void addState(Tags group, PowerBudgetStatus.State current) {
        for (PowerBudgetStatus.State state : PowerBudgetStatus.State.values()) {
            add(
                    "budget_state",
                    "1 for the state that a group is in.",
                    group.and("state", state.name()),
                    state == current ? 1 : 0);
        }
    }

    private void add(String name, String help, Tags tags, long value) {
        families.computeIfAbsent(
                name,
                key -> MultiGauge.builder("powermon_" + name).description(help).register(registry));
        rows.computeIfAbsent(name, key -> new ArrayList<>()).add(MultiGauge.Row.of(tags, value));
    }
}
