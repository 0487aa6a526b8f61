package io.powermon.operator.controller.monitor.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.powermon.api.Condition;
import io.powermon.api.Conditions;
import io.powermon.api.PowerMonitor;
import io.powermon.api.PowerMonitorSpec;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.controller.drift.model.RestartAction;
import io.powermon.operator.controller.node.model.NodeSelection;
import io.powermon.operator.controller.node.model.PowerTotals;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Sets a monitor's conditions from its nodes' totals and problems. */
public final class MonitorConditions {
    public static final String IPMI_PRESSURE = "IpmiHandlePressure";

    static final String READY = "Ready";
    static final String HANDLE_DRIFT = "HandleDrift";

    private static final String AGENTS_RUNNING = "AgentsRunning";
    private static final String ALL_MEASURED = "AllNodesMeasured";
    private static final String ACCOUNTING = "Accounting";
    private static final String LEDGER_COMPLETE = "LedgerComplete";
    private static final String MONTHS_CLOSED = "MonthsClosed";
    private static final String CONFIRMING = "Confirming";
    private static final String CRDS_INSTALLED = "CrdsInstalled";

    private final PowerMonitor monitor;
    private final PowerTotals totals;
    private final NodeFindings findings;
    private final Conditions conditions;

    MonitorConditions(PowerMonitor monitor, PowerTotals totals, NodeFindings findings, Instant now) {
        this.monitor = monitor;
        this.totals = totals;
        this.findings = findings;
        conditions = new Conditions(
                monitor.getStatus() == null ? List.of() : monitor.getStatus().conditions(),
                monitor.getMetadata().getGeneration(),
                now);
    }

    /** Whether it says that something is wrong, or not known. */
    public static boolean isFault(Condition condition) {
        boolean isAlarm = Set.of(HANDLE_DRIFT, IPMI_PRESSURE).contains(condition.type());
        return !condition.status().equals(isAlarm ? "False" : "True");
    }

    public static boolean isOfAccounting(Condition condition) {
        return Set.of(ACCOUNTING, LEDGER_COMPLETE, MONTHS_CLOSED).contains(condition.type());
    }

    /** {@code keepLastFigures} says that the status goes on showing its last figures. */
    List<Condition> build(
            Optional<Blocker> blocker, boolean keepLastFigures, LedgerHealth ledger, Optional<String> missingCrd) {
        if (blocker.isPresent()) {
            conditions.set(READY, false, blocker.get().reason(), blocker.get().message());
        } else if (!keepLastFigures || !conditions.keep(READY)) {
            addReady();
        }
        addNodeConditions(keepLastFigures);
        addAccounting(ledger);
        addGaps(LEDGER_COMPLETE, ledger, ledger.gaps());
        addGaps(MONTHS_CLOSED, ledger, ledger.unclosed());
        missingCrd.ifPresent(problem -> conditions.set(CRDS_INSTALLED, false, "CrdMissing", problem));
        return conditions.build();
    }

    private void addNodeConditions(boolean keepLastFigures) {
        List<NodeProblem> notRunning = findings.stuckPods().isEmpty() ? findings.startingPods() : findings.stuckPods();
        addFromProblems(AGENTS_RUNNING, notRunning, true, "AllRunning", "every node has a running agent");
        if (!totals.isConfirmed()) {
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
        addFromProblems(ALL_MEASURED, findings.unmeasured(), true, "AllMeasured", "every node has a fresh reading");
        // A node that the operator gave up on needs a person, so it is the one to name.
        List<NodeProblem> drift = findings.drift().stream()
                .sorted(comparing(problem -> !problem.reason().equals(RestartAction.GaveUp.name())))
                .toList();
        addFromProblems(HANDLE_DRIFT, drift, false, "NoDrift", "no agent is leaking handles");
        addFromProblems(IPMI_PRESSURE, findings.pressure(), false, "NoPressure", "no node is short of IPMI handles");
    }

    private String confirming() {
        return "the operator has just started or reconnected, and has yet to hear from %d nodes"
                .formatted(totals.count(ReadingState.UNCONFIRMED));
    }

    private void addAccounting(LedgerHealth ledger) {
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
            case Recording -> addFromProblems(ACCOUNTING, findings.accounting(), true, reason, ledger.message());
        }
    }

    /** The condition is absent while there is nothing to say. */
    private void addGaps(String type, LedgerHealth ledger, List<LedgerHealth.Gap> gaps) {
        if (ledger.state() == LedgerHealth.Reason.Starting || ledger.state() == LedgerHealth.Reason.LedgerFailing) {
            conditions.keep(type);
        } else if (!gaps.isEmpty()) {
            conditions.set(
                    type,
                    false,
                    gaps.get(0).reason(),
                    gaps.stream().map(LedgerHealth.Gap::message).collect(joining("; also, ")));
        }
    }

    private void addReady() {
        if (totals.total() == 0) {
            PowerMonitorSpec spec = requireNonNullElse(monitor.getSpec(), PowerMonitorSpec.DEFAULTS);
            conditions.set(
                    READY,
                    false,
                    "NoNodes",
                    NodeSelection.fieldsOf(spec.nodeSelector(), spec.selector())
                            + " matches no Linux node, or other monitors have all that it matches; correct it, or delete this monitor");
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
                    .orElse(totals.isConfirmed() ? "" : "; " + confirming());
            conditions.set(
                    READY,
                    true,
                    "Measuring",
                    "measuring %d of %d nodes%s".formatted(totals.measured(), totals.total(), worst));
        } else if (!totals.isConfirmed()) {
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

    private void addFromProblems(
            String type, List<NodeProblem> problems, boolean statusIfNone, String reasonIfNone, String messageIfNone) {
        if (problems.isEmpty()) {
            conditions.set(type, statusIfNone, reasonIfNone, messageIfNone);
        } else {
            conditions.set(
                    type, !statusIfNone, problems.get(0).reason(), NodeFindings.summary(problems.get(0), problems));
        }
    }
}
