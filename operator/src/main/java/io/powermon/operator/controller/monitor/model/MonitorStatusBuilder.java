package io.powermon.operator.controller.monitor.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.Api;
import io.powermon.api.Condition;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorSpec;
import io.powermon.api.PowerMonitorStatus;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.api.PowerMonitorStatus.NodeWatts;
import io.powermon.api.Scope;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.model.NodeSelection;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.model.Conditions;
import io.powermon.operator.kube.model.Confirmation;
import io.powermon.operator.kube.model.StatusChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds a monitor's nodes into its status. */
public final class MonitorStatusBuilder {
    private static final String READY = "Ready";
    private static final String AGENTS_RUNNING = "AgentsRunning";
    private static final String ALL_MEASURED = "AllNodesMeasured";
    private static final String HANDLE_DRIFT = "HandleDrift";
    private static final String ACCOUNTING = "Accounting";
    private static final String CONFIRMING = "Confirming";
    private static final String CRDS_INSTALLED = "CrdsInstalled";
    public static final String IPMI_PRESSURE = "IpmiHandlePressure";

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
        var conditions = new Conditions(old == null ? List.of() : old.conditions(), generation, now);
        boolean keepLastFigures = old != null && mayKeepLastFigures(old, now);
        addConditions(conditions, keepLastFigures);
        addAccounting(conditions);
        missingCrd.ifPresent(problem -> conditions.set(CRDS_INSTALLED, false, "CrdMissing", problem));

        Integer interval = monitor.getSpec() == null
                ? null
                : Math.max(monitor.getSpec().reportIntervalSeconds(), fleetIntervalSeconds);
        int restarts = totals.restarts();
        if (old != null && keepLastFigures) {
            return new PowerMonitorStatus(
                    generation,
                    old.watts(),
                    old.scope(),
                    old.energyJoules(),
                    old.energyKilowattHours(),
                    old.nodes(),
                    restarts,
                    interval,
                    old.topNodes(),
                    old.problems(),
                    conditions.build(),
                    old.updateTime());
        }
        long joules = totals.joules();
        boolean known = joules > 0 || totals.measured() > 0;
        return new PowerMonitorStatus(
                generation,
                totals.watts(),
                totals.scope(),
                known ? joules : null,
                known ? String.format(Locale.ROOT, "%.1f", joules / 3.6e6) : null,
                nodeCounts(),
                restarts,
                interval,
                topNodes(),
                findings.gravest(PowerMonitorStatus.LISTED_NODES),
                conditions.build(),
                Api.timestamp(now));
    }

    /** Whether the last figures may stay until every node is heard from: they are recent, and no reading contradicts them. */
    private boolean mayKeepLastFigures(PowerMonitorStatus old, Instant now) {
        return !totals.isSettled()
                && Confirmation.holds(old.updateTime(), now)
                && old.nodes() != null
                && requireNonNullElse(totals.watts(), 0L) <= requireNonNullElse(old.watts(), 0L)
                && measured(old) <= totals.measured() + totals.count(ReadingState.UNCONFIRMED);
    }

    private static int measured(PowerMonitorStatus status) {
        return status.nodes() == null
                ? 0
                : status.nodes().wholeNode() + status.nodes().cpuAndMemory();
    }

    /** The monitor's last status with its readings taken out. Its energy was true at its time, and stays. */
    public static PowerMonitorStatus unconfirmed(PowerMonitor monitor, String cause, Instant now) {
        Optional<PowerMonitorStatus> last = Optional.ofNullable(monitor.getStatus());
        long generation = monitor.getMetadata().getGeneration();
        var conditions = new Conditions(last.map(PowerMonitorStatus::conditions).orElse(List.of()), generation, now);
        conditions.set(READY, false, "Unconfirmed", cause);
        return new PowerMonitorStatus(
                generation,
                null,
                null,
                last.map(PowerMonitorStatus::energyJoules).orElse(null),
                last.map(PowerMonitorStatus::energyKilowattHours).orElse(null),
                null,
                last.map(PowerMonitorStatus::restarts).orElse(0),
                null,
                List.of(),
                List.of(),
                conditions.build(),
                last.map(PowerMonitorStatus::updateTime).orElse(null));
    }

    public static StatusChange change(@Nullable PowerMonitorStatus before, PowerMonitorStatus after) {
        if (before == null) {
            return StatusChange.STATE;
        }
        if (measured(after) < measured(before) || !problemsIn(before).containsAll(problemsIn(after))) {
            return StatusChange.WORSE;
        }
        if (before.observedGeneration() != after.observedGeneration()
                || !Conditions.agree(before.conditions(), after.conditions())) {
            return StatusChange.STATE;
        }
        return before.equals(after.withUpdateTime(before.updateTime())) ? StatusChange.NONE : StatusChange.FIGURES;
    }

    private static Set<String> problemsIn(PowerMonitorStatus status) {
        return status.conditions().stream()
                .filter(condition -> condition
                        .status()
                        .equals(Set.of(HANDLE_DRIFT, IPMI_PRESSURE).contains(condition.type()) ? "True" : "False"))
                .map(Condition::type)
                .collect(toSet());
    }

    private PowerMonitorStatus.Nodes nodeCounts() {
        return new PowerMonitorStatus.Nodes(
                totals.measured() + "/" + totals.total(),
                totals.total(),
                totals.count(ReadingState.WHOLE_NODE),
                totals.count(ReadingState.CPU_AND_MEMORY),
                totals.count(ReadingState.UNMEASURED),
                totals.count(ReadingState.STALE),
                totals.count(ReadingState.PENDING) + totals.count(ReadingState.UNCONFIRMED));
    }

    private List<NodeWatts> topNodes() {
        List<NodeState> top = new ArrayList<>();
        for (NodeState node : nodes) {
            int rank = top.size();
            while (rank > 0 && top.get(rank - 1).watts() < node.watts()) {
                rank--;
            }
            if (rank < PowerMonitorStatus.LISTED_NODES && node.standing().hasReading()) {
                top.add(rank, node);
                top.subList(Math.min(top.size(), PowerMonitorStatus.LISTED_NODES), top.size())
                        .clear();
            }
        }
        return top.stream()
                .map(node -> new NodeWatts(
                        node.name(),
                        node.watts(),
                        node.standing() == ReadingState.WHOLE_NODE ? Scope.Node : Scope.CpuAndMemory))
                .toList();
    }

    private void addConditions(Conditions conditions, boolean keepLastFigures) {
        if (blocker.isPresent()) {
            conditions.set(READY, false, blocker.get().reason(), blocker.get().message());
        } else if (!keepLastFigures || !conditions.keep(READY)) {
            addReady(conditions);
        }
        List<NodeProblem> notRunning = findings.stuckPods().isEmpty() ? findings.startingPods() : findings.stuckPods();
        addUnless(conditions, AGENTS_RUNNING, notRunning, true, "AllRunning", "every node has a running agent");
        if (!totals.isSettled()) {
            conditions.setUnknown(
                    ALL_MEASURED,
                    CONFIRMING,
                    confirming()
                            + (keepLastFigures
                                    ? ", so the totals are those of updateTime"
                                    : ", which are not in the totals"));
            conditions.keep(HANDLE_DRIFT);
            conditions.keep(IPMI_PRESSURE);
            return;
        }
        addUnless(
                conditions, ALL_MEASURED, findings.unmeasured(), true, "AllMeasured", "every node has a fresh reading");
        // A node that the operator gave up on needs a person, so it is the one to name.
        List<NodeProblem> drift = findings.drift().stream()
                .sorted(comparing(problem -> !problem.reason().equals(RestartDecision.Action.GaveUp.name())))
                .toList();
        addUnless(conditions, HANDLE_DRIFT, drift, false, "NoDrift", "no agent is leaking handles");
        addUnless(
                conditions,
                IPMI_PRESSURE,
                findings.pressure(),
                false,
                "NoPressure",
                "no node is short of IPMI handles");
    }

    private String confirming() {
        return "the operator has just started or reconnected, and has yet to hear from %d nodes"
                .formatted(totals.count(ReadingState.UNCONFIRMED));
    }

    private void addAccounting(Conditions conditions) {
        String reason = ledger.state().name();
        switch (ledger.state()) {
            case Off -> {}
            case Starting -> conditions.setUnknown(ACCOUNTING, reason, ledger.message());
            case LedgerFailing ->
                conditions.set(
                        ACCOUNTING,
                        false,
                        reason,
                        ledger.message()
                                + (findings.accounting().isEmpty()
                                        ? ""
                                        : "; "
                                                + NodeFindings.summary(
                                                        findings.accounting().get(0), findings.accounting())));
            case Recording -> addUnless(conditions, ACCOUNTING, findings.accounting(), true, reason, ledger.message());
        }
    }

    private void addReady(Conditions conditions) {
        if (nodes.isEmpty()) {
            PowerMonitorSpec spec = requireNonNullElse(monitor.getSpec(), PowerMonitorSpec.DEFAULTS);
            conditions.set(
                    READY,
                    false,
                    "NoNodes",
                    NodeSelection.fieldsOf(spec.nodeSelector(), spec.selector())
                            + " matches no Linux node, or other monitors have all that it matches");
        } else if (totals.measured() > 0) {
            // The wide table shows this message, so a leak takes one `kubectl get` to find.
            String worst = Stream.of(
                            findings.drift(),
                            findings.pressure(),
                            findings.impossible(),
                            findings.stuckPods(),
                            findings.unmeasured())
                    .filter(problems -> !problems.isEmpty())
                    .findFirst()
                    .map(problems -> "; " + NodeFindings.summary(problems.get(0), problems))
                    .orElse(totals.isSettled() ? "" : "; " + confirming());
            conditions.set(
                    READY,
                    true,
                    "Measuring",
                    "measuring %d of %d nodes%s".formatted(totals.measured(), totals.total(), worst));
        } else if (!totals.isSettled()) {
            conditions.setUnknown(READY, CONFIRMING, confirming());
        } else {
            List<NodeProblem> causes = findings.stuckPods().isEmpty() ? findings.unmeasured() : findings.stuckPods();
            conditions.set(
                    READY,
                    false,
                    causes.isEmpty() ? "Pending" : causes.get(0).reason(),
                    causes.isEmpty() ? "waiting for the first reports" : NodeFindings.summary(causes.get(0), causes));
        }
    }

    private static void addUnless(
            Conditions conditions,
            String type,
            List<NodeProblem> problems,
            boolean whenWell,
            String wellReason,
            String wellMessage) {
        if (problems.isEmpty()) {
            conditions.set(type, whenWell, wellReason, wellMessage);
        } else {
            conditions.set(type, !whenWell, problems.get(0).reason(), NodeFindings.summary(problems.get(0), problems));
        }
    }
}
