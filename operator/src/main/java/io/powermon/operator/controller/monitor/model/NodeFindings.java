package io.powermon.operator.controller.monitor.model;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Conditions;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.controller.daemonset.model.PodProblem;
import io.powermon.operator.controller.drift.model.RestartDecision;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the problems of a monitor's nodes, by kind. Each list is in the order of node names, the ledger's first. */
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
    private static final Pattern SUMMARY_START = Pattern.compile("^\\S+( \\(and \\d+ more\\))?: ");

    /** {@code decisions} and {@code ledgerProblems} are by node. */
    public static NodeFindings of(
            List<NodeState> nodes,
            Map<String, RestartDecision> decisions,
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
        for (NodeState node : nodes) {
            String ledgerProblem = ledgerProblems.get(node.name());
            if (ledgerProblem != null) {
                found.accounting.add(problem(node.name(), ACCOUNTING_FAILING, ledgerProblem));
            }
        }
        // After the ledger's, which the install check can learn only from the condition that names the first.
        for (NodeState node : nodes) {
            if (!node.isHealthy()) {
                found.add(node, decisions.get(node.name()), podRefusal);
            }
        }
        return found;
    }

    private void add(NodeState node, @Nullable RestartDecision decision, Optional<String> podRefusal) {
        String name = node.name();
        Optional<String> sharedHost = node.sharedHostReason();
        if (sharedHost.isPresent()) {
            unmeasured.add(problem(name, "SharedHost", sharedHost.get()));
            return;
        }
        if (node.readingState() == ReadingState.OFF) {
            unmeasured.add(problem(name, "Off", "it is powered off"));
            return;
        }
        node.impossibleFigure().ifPresent(figure -> impossible.add(problem(name, IMPOSSIBLE, figure)));
        // A report from the pod says that it runs, sooner than the kubelet does.
        Optional<PodProblem> podProblem = podProblem(node, podRefusal)
                .filter(pod -> !(pod.temporary() && node.readingState().isReporting()));
        podProblem.ifPresent(
                pod -> (pod.temporary() ? startingPods : stuckPods).add(problem(name, pod.reason(), pod.message())));
        if (!node.readingState().hasReading() && node.readingState() != ReadingState.UNCONFIRMED) {
            unmeasured.add(whyUnmeasured(node, podProblem));
        }
        if (decision != null) {
            drift.add(problem(name, decision.action().name(), decision.message()));
        }
        node.handles().ipmiPressure().ifPresent(holder -> pressure.add(problem(name, "IpmiHandlePressure", holder)));
        node.accountingProblem().ifPresent(cause -> accounting.add(problem(name, ACCOUNTING_FAILING, cause)));
        node.gpus().problem().ifPresent(cause -> doubts.add(problem(name, "GpuUnmeasured", cause)));
        NodePowerStatus report = node.report();
        if (node.readingState().isFromMeter()) {
            doubts.add(problem(
                    name,
                    "NoAgentReport",
                    "only the meter measures it, so its energy is not counted; check its agent pod"));
        } else if (report != null && node.readingState().hasReading()) {
            addDoubts(name, report);
            node.meter()
                    .dispute()
                    .ifPresent(
                            figures -> doubts.add(problem(name, "DoubtfulReading", "its BMC disagrees: " + figures)));
        }
    }

    /** With no kubelet, a pod stays starting or ending for good. */
    private static Optional<PodProblem> podProblem(NodeState node, Optional<String> podRefusal) {
        Optional<PodProblem> problem = PodProblem.of(node.pod(), podRefusal);
        boolean waits = problem.map(PodProblem::temporary)
                .orElseGet(() -> node.pod() != null && node.pod().isMarkedForDeletion());
        return waits && node.isNotReady() ? Optional.of(PodProblem.NODE_NOT_READY) : problem;
    }

    private static NodeProblem whyUnmeasured(NodeState node, Optional<PodProblem> podProblem) {
        String name = node.name();
        if (node.writeProblem() != null) {
            return problem(name, "WriteRefused", node.writeProblem());
        }
        Optional<String> unreadable = Optional.ofNullable(node.nodePower()).flatMap(NodePower::unreadableStatus);
        if (unreadable.isPresent()) {
            return problem(name, "UnreadableReport", "the operator cannot read its report: " + unreadable.get());
        }
        NodePowerStatus report = node.report();
        if (node.readingState() == ReadingState.UNMEASURED && report != null) {
            if (report.state() == NodePowerStatus.State.Unmeasured) {
                return problem(name, "Unmeasured", requireNonNullElse(report.reason(), "the agent gives no reason"));
            }
            return node.impossibleFigure()
                    .map(figure -> problem(name, IMPOSSIBLE, figure))
                    .orElseGet(() -> problem(
                            name,
                            "UnreadableReport",
                            "its report has a state or scope that this operator does not know; upgrade the operator"));
        }
        boolean stale = node.readingState() == ReadingState.STALE;
        return podProblem
                .filter(pod -> !(stale && pod.temporary()))
                .map(pod -> problem(name, pod.reason(), pod.message()))
                .orElseGet(() -> stale
                        ? problem(name, "Stale", "it has stopped reporting; check the node and its agent pod")
                        : problem(name, "Pending", "its first report is due"));
    }

    private void addDoubts(String name, NodePowerStatus report) {
        for (NodePowerStatus.Source source : report.sources()) {
            if (source.flags() != null && !source.flags().isEmpty()) {
                doubts.add(problem(
                        name,
                        "DoubtfulReading",
                        source.name() + " is flagged " + String.join(", ", source.flags())
                                + (source.reason() == null ? "" : ": " + source.reason())));
            }
        }
        if (report.agent() != null && report.agent().checkpointProblem() != null) {
            doubts.add(problem(name, "CheckpointFailing", report.agent().checkpointProblem()));
        }
    }

    private static NodeProblem problem(String node, String reason, String message) {
        return new NodeProblem(node, reason, Conditions.shortened(message));
    }

    /** The worst problem of each of the first few nodes. */
    public List<NodeProblem> worst(int nodes) {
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

    /** The problem's message, if the text is a {@link #summary}. */
    public static String messageIn(String text) {
        return SUMMARY_START.matcher(text).replaceFirst("");
    }
}
