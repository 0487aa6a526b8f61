package io.powermon.operator.controller.monitor.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.controller.daemonset.model.PodProblem;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.kube.model.Conditions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is wrong on a monitor's nodes, by kind. Each list is in the order of node names. */
public record NodeFindings(
        List<NodeProblem> stuckPods,
        List<NodeProblem> startingPods,
        List<NodeProblem> unmeasured,
        List<NodeProblem> drift,
        List<NodeProblem> pressure,
        List<NodeProblem> impossible,
        List<NodeProblem> doubts,
        List<NodeProblem> accounting) {

    private static final String ACCOUNTING_FAILING = "AccountingFailing";
    private static final String IMPOSSIBLE = "ImpossibleReport";

    /** {@code verdicts} and {@code ledgerProblems} are by node. */
    public static NodeFindings of(
            List<NodeState> members,
            Map<String, RestartDecision> verdicts,
            Map<String, String> ledgerProblems,
            Optional<String> podRefusal) {
        var found = new NodeFindings(
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
        for (NodeState member : members) {
            String ledgerProblem = ledgerProblems.get(member.name());
            if (ledgerProblem != null) {
                found.accounting.add(problem(member.name(), ACCOUNTING_FAILING, ledgerProblem));
            }
            if (!member.isUnremarkable()) {
                found.add(member, verdicts.get(member.name()), podRefusal);
            }
        }
        return found;
    }

    private void add(NodeState member, @Nullable RestartDecision verdict, Optional<String> podRefusal) {
        String node = member.name();
        Optional<String> sharedHost = member.sharedHostReason();
        if (sharedHost.isPresent()) {
            unmeasured.add(problem(node, "SharedHost", sharedHost.get()));
            return;
        }
        member.impossibleFigure().ifPresent(figure -> impossible.add(problem(node, IMPOSSIBLE, figure)));
        // A report from the pod says that it runs, sooner than the kubelet does.
        Optional<PodProblem> trouble = PodProblem.of(member.pod(), podRefusal)
                .filter(pod -> !(pod.passing() && member.standing().isReporting()));
        trouble.ifPresent(
                pod -> (pod.passing() ? startingPods : stuckPods).add(problem(node, pod.reason(), pod.message())));
        if (!member.standing().hasReading() && member.standing() != ReadingState.UNCONFIRMED) {
            unmeasured.add(whyUnmeasured(member, trouble));
        }
        if (verdict != null) {
            drift.add(problem(node, verdict.action().name(), verdict.message()));
        }
        member.handles()
                .map(NodePowerStatus.Handles::ipmiPressure)
                .ifPresent(holder -> pressure.add(problem(node, "IpmiHandlePressure", holder)));
        member.accountingProblem().ifPresent(cause -> accounting.add(problem(node, ACCOUNTING_FAILING, cause)));
        NodePowerStatus report = member.report();
        if (report != null && member.standing().hasReading()) {
            addDoubts(node, report);
        }
    }

    private static NodeProblem whyUnmeasured(NodeState member, Optional<PodProblem> trouble) {
        String node = member.name();
        if (member.writeProblem() != null) {
            return problem(node, "WriteRefused", member.writeProblem());
        }
        Optional<String> unreadable = Optional.ofNullable(member.power()).flatMap(NodePower::unreadableStatus);
        if (unreadable.isPresent()) {
            return problem(node, "UnreadableReport", "the operator cannot read its report: " + unreadable.get());
        }
        NodePowerStatus report = member.report();
        if (member.standing() == ReadingState.UNMEASURED && report != null) {
            if (report.state() == NodePowerStatus.State.Unmeasured) {
                return problem(node, "Unmeasured", requireNonNullElse(report.reason(), "the agent gives no reason"));
            }
            return member.impossibleFigure()
                    .map(figure -> problem(node, IMPOSSIBLE, figure))
                    .orElseGet(() -> problem(
                            node,
                            "UnreadableReport",
                            "its report has a state or scope that this operator does not know; upgrade the operator"));
        }
        boolean stale = member.standing() == ReadingState.STALE;
        return trouble.filter(pod -> !(stale && pod.passing()))
                .map(pod -> problem(node, pod.reason(), pod.message()))
                .orElseGet(() -> stale
                        ? problem(node, "Stale", "it has stopped reporting; check the node and its agent pod")
                        : problem(node, "Pending", "its first report is due"));
    }

    private void addDoubts(String node, NodePowerStatus report) {
        for (NodePowerStatus.Source source : report.sources()) {
            if (source.flags() != null && !source.flags().isEmpty()) {
                doubts.add(problem(
                        node,
                        "DoubtfulReading",
                        source.name() + " is flagged " + String.join(", ", source.flags())
                                + (source.reason() == null ? "" : ": " + source.reason())));
            }
        }
        if (report.agent() != null && report.agent().checkpointProblem() != null) {
            doubts.add(problem(node, "CheckpointFailing", report.agent().checkpointProblem()));
        }
    }

    private static NodeProblem problem(String node, String reason, String message) {
        return new NodeProblem(node, reason, Conditions.shortened(message));
    }

    /** The gravest problem of each of the first few nodes. */
    public List<NodeProblem> gravest(int nodes) {
        Map<String, NodeProblem> byNode = new TreeMap<>();
        Stream.of(drift, pressure, impossible, unmeasured, stuckPods, accounting, doubts)
                .flatMap(problems -> problems.stream().limit(nodes))
                .forEach(problem -> {
                    if (byNode.size() < nodes) {
                        byNode.putIfAbsent(problem.node(), problem);
                    }
                });
        return List.copyOf(byNode.values());
    }

    /** One problem in full, and a count of the rest. */
    static String summary(NodeProblem shown, List<NodeProblem> all) {
        long others = all.stream()
                .filter(problem -> !problem.node().equals(shown.node()))
                .map(NodeProblem::node)
                .distinct()
                .count();
        return shown.node() + (others > 0 ? " (and " + others + " more)" : "") + ": " + shown.message();
    }
}
