package io.powermon.operator.controller.monitor.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.Condition;
import io.powermon.api.Conditions;
import io.powermon.api.NodesBuilder;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.api.PowerMonitorStatus.NodeWatts;
import io.powermon.api.PowerMonitorStatusBuilder;
import io.powermon.api.Scope;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.model.Confirmation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Builds a PowerMonitor's status from the states and problems of its nodes. */
public final class MonitorStatusBuilder {
    private final PowerMonitor monitor;
    private final List<NodeState> nodes;
    private final PowerTotals totals;
    private final NodeFindings findings;
    private final Optional<Blocker> blocker;
    private final LedgerHealth ledger;

    public MonitorStatusBuilder(
            PowerMonitor monitor,
            List<NodeState> nodes,
            NodeFindings findings,
            Optional<Blocker> blocker,
            LedgerHealth ledger) {
        this.monitor = monitor;
        this.nodes = nodes;
        this.totals = PowerTotals.of(nodes);
        this.findings = findings;
        this.blocker = blocker;
        this.ledger = ledger;
    }

    public PowerMonitorStatus status(int fleetIntervalSeconds, Optional<String> missingCrd, Instant now) {
        PowerMonitorStatus old = monitor.getStatus();
        long generation = monitor.getMetadata().getGeneration();
        boolean keepLastFigures = old != null && mayKeepLastFigures(old, now);
        List<Condition> conditions = new MonitorConditions(monitor, totals, findings, now)
                .build(blocker, keepLastFigures, ledger, missingCrd);
        Integer interval = monitor.getSpec() == null
                ? null
                : Math.max(monitor.getSpec().reportIntervalSeconds(), fleetIntervalSeconds);
        int restarts = totals.restarts();
        if (old != null && keepLastFigures) {
            return PowerMonitorStatusBuilder.builder(old)
                    .observedGeneration(generation)
                    .restarts(restarts)
                    .reportIntervalSeconds(interval)
                    .conditions(conditions)
                    .build();
        }
        long joules = totals.joules();
        boolean known = joules > 0 || totals.measured() > 0;
        return PowerMonitorStatusBuilder.builder()
                .observedGeneration(generation)
                .watts(totals.watts())
                .scope(totals.scope())
                .energyJoules(known ? joules : null)
                .energyKilowattHours(known ? String.format(Locale.ROOT, "%.1f", joules / 3.6e6) : null)
                .nodes(nodeCounts())
                .restarts(restarts)
                .reportIntervalSeconds(interval)
                .topNodes(topNodes())
                .problems(findings.worst(PowerMonitorStatus.LISTED_NODES))
                .conditions(conditions)
                .updateTime(Api.timestamp(now))
                .gpuWatts(totals.gpuWatts())
                .gpusMeasured(totals.gpusExpected() == 0 ? null : totals.gpusMeasured() + "/" + totals.gpusExpected())
                .build();
    }

    /** Whether the last figures may stay until every node is heard from: they are recent, and no reading contradicts them. */
    private boolean mayKeepLastFigures(PowerMonitorStatus old, Instant now) {
        return !totals.isConfirmed()
                && Confirmation.holds(old.updateTime(), now)
                && old.nodes() != null
                && requireNonNullElse(totals.watts(), 0L) <= requireNonNullElse(old.watts(), 0L)
                && MonitorStatusDiff.measured(old) <= totals.measured() + totals.count(ReadingState.UNCONFIRMED);
    }

    /** The monitor's last status with its readings taken out. Its energy was true at its time, and stays. */
    public static PowerMonitorStatus unconfirmed(PowerMonitor monitor, String cause, Instant now) {
        Optional<PowerMonitorStatus> last = Optional.ofNullable(monitor.getStatus());
        long generation = monitor.getMetadata().getGeneration();
        var conditions = new Conditions(last.map(PowerMonitorStatus::conditions).orElse(List.of()), generation, now);
        conditions.set(MonitorConditions.READY, false, "Unconfirmed", cause);
        return PowerMonitorStatusBuilder.builder()
                .observedGeneration(generation)
                .energyJoules(last.map(PowerMonitorStatus::energyJoules).orElse(null))
                .energyKilowattHours(
                        last.map(PowerMonitorStatus::energyKilowattHours).orElse(null))
                .restarts(last.map(PowerMonitorStatus::restarts).orElse(0))
                .conditions(conditions.build())
                .updateTime(last.map(PowerMonitorStatus::updateTime).orElse(null))
                .build();
    }

    private PowerMonitorStatus.Nodes nodeCounts() {
        return NodesBuilder.builder()
                .summary(totals.measured() + "/" + totals.total())
                .total(totals.total())
                .wholeNode(totals.measured(Scope.Node))
                .cpuAndMemory(totals.count(ReadingState.CPU_AND_MEMORY))
                .unmeasured(totals.count(ReadingState.UNMEASURED))
                .stale(totals.count(ReadingState.STALE))
                .pending(totals.count(ReadingState.PENDING) + totals.count(ReadingState.UNCONFIRMED))
                .off(totals.count(ReadingState.OFF))
                .build();
    }

    private List<NodeWatts> topNodes() {
        List<NodeState> top = new ArrayList<>();
        for (NodeState node : nodes) {
            int rank = top.size();
            while (rank > 0 && top.get(rank - 1).watts() < node.watts()) {
                rank--;
            }
            if (rank < PowerMonitorStatus.LISTED_NODES && node.readingState().hasReading()) {
                top.add(rank, node);
                top.subList(Math.min(top.size(), PowerMonitorStatus.LISTED_NODES), top.size())
                        .clear();
            }
        }
        return top.stream()
                .map(node -> new NodeWatts(
                        node.name(),
                        node.watts(),
                        requireNonNull(node.readingState().scope())))
                .toList();
    }
}
