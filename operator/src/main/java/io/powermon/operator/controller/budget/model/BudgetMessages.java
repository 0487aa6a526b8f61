package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.powermon.api.Api;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.Basis;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.Pdus;
import io.powermon.operator.controller.node.model.AssumedWatts;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Describes a {@link BudgetEvaluation} in words, for conditions and Events. */
public final class BudgetMessages {
    private static final int NAMED_PODS = 3;

    private BudgetMessages() {}

    /** The worst group, and what its row does not show. */
    static String summary(BudgetEvaluation evaluation) {
        List<String> parts =
                new ArrayList<>(List.of(describe(evaluation.groups().get(0), evaluation)));
        largestPods(evaluation.groups().get(0)).ifPresent(parts::add);
        evaluation.groups().stream()
                .skip(1)
                .filter(group -> group.pendingState() != null)
                .min(comparing(Group::pendingState))
                .ifPresent(group -> parts.add(describe(group, evaluation)));
        if (evaluation.unlabelledNodes() > 0) {
            parts.add(unlabelledNodes(
                    evaluation.unlabelledNodes(), evaluation.budget().getSpec()));
        }
        return String.join("; ", parts);
    }

    public static String unlabelledNodes(int count, PowerBudgetSpec spec) {
        return "%d selected nodes lack the label %s".formatted(count, spec.perLabel());
    }

    private static Optional<String> largestPods(Group group) {
        if (group.topPods().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(group.topPods().stream()
                .limit(NAMED_PODS)
                .map(pod -> "%s/%s%s with %s%d W on %s"
                        .formatted(
                                pod.namespace(),
                                pod.name(),
                                pod.workload() == null ? "" : " (" + pod.workload() + ")",
                                pod.lowerBound() ? "at least " : "",
                                pod.watts(),
                                pod.node()))
                .collect(
                        joining(", ", group.topPodsProblem() == null ? "largest pods: " : "largest known pods: ", "")));
    }

    /** More people see an Event than the status, so it names no pod, and says where they are named. */
    public static String forEvent(Group group, BudgetEvaluation evaluation, String runbookUrl) {
        return describe(group, evaluation)
                + (group.state().isAlert()
                        ? ". Who draws it: kubectl get pbud %s -o jsonpath='{.status.groups[?(@.name==\"%s\")].topPods}'. Runbook: %s"
                                .formatted(evaluation.name(), group.name(), runbookUrl)
                        : "");
    }

    /** It names no tenant. */
    public static String describe(Group group, BudgetEvaluation evaluation) {
        String label = evaluation.budget().getSpec().perLabel();
        String subject = label == null ? "" : label + "=" + group.name() + ": ";
        String pending = group.pendingState() == null
                ? ""
                : ", %s pending until %s".formatted(group.pendingState(), group.pendingTime());
        String watts = group.watts() == null
                ? "an unknown part"
                : (group.hasOnlyLowerBound() ? "at least " : "") + group.watts() + " W";
        return "%s%s of %d W%s%s%s%s%s"
                .formatted(
                        subject,
                        watts,
                        group.limitWatts(),
                        unmeasuredParts(group),
                        pending,
                        uncertainNodes(group, evaluation),
                        pdus(group, evaluation),
                        causeOfAlert(group, evaluation).map("; "::concat).orElse(""));
    }

    /** For an alert that the present watts do not explain. */
    public static Optional<String> causeOfAlert(Group group, BudgetEvaluation evaluation) {
        long watts = requireNonNullElse(group.watts(), 0L);
        long alertWatts = requireNonNullElse(group.alertWatts(), 0L);
        long mean = requireNonNullElse(group.meanWatts(), 0L);
        long seconds = Thresholds.meanWindow(evaluation.budget().getSpec()).toSeconds();
        if (alertWatts <= watts) {
            return Optional.empty();
        } else if (group.hasOnlyLowerBound() && alertWatts > mean) {
            return Optional.of(
                    "the alert is from an earlier %d W, and stays until all have a reading".formatted(alertWatts));
        } else if (group.meanWatts() == null) {
            return Optional.of("the alert stays until its mean over %d s is known".formatted(seconds));
        }
        return mean > watts
                ? Optional.of("its mean over %d s has reached %d W".formatted(seconds, mean))
                : Optional.empty();
    }

    private static String uncertainNodes(Group group, BudgetEvaluation evaluation) {
        if (group.uncertainNodes() == 0) {
            return "";
        }
        String note = evaluation.nodesOf(group).stream()
                .filter(node -> node.name().equals(group.firstUncertainNode()))
                .findFirst()
                .map(BudgetMessages::noteOn)
                .orElse("");
        return "; %d of %d nodes lack a reliable whole-node reading, first %s%s"
                .formatted(group.uncertainNodes(), group.nodes(), group.firstUncertainNode(), note);
    }

    private static String noteOn(NodeState uncertain) {
        if (uncertain.readingState() == ReadingState.OFF) {
            return ", which is off; give its standby power as " + Api.ASSUMED_WATTS_ANNOTATION;
        }
        return uncertain
                .assumedWatts()
                .map(AssumedWatts::watts)
                .filter(watts -> watts < uncertain.leastWatts())
                .map(watts -> ", which draws more than its assumed " + watts + " W")
                .orElse("");
    }

    private static String pdus(Group group, BudgetEvaluation evaluation) {
        Pdus pdus = group.pdus();
        if (pdus == null) {
            return "";
        } else if (!pdus.hasEveryReading()) {
            return pduProblem(evaluation.pdusByGroup().getOrDefault(group.name(), List.of()))
                    .map(problem -> "; " + problem)
                    .orElse("");
        }
        long latest = Pdu.sumOf(evaluation.pdusByGroup().getOrDefault(group.name(), List.of()));
        if (latest != requireNonNullElse(pdus.watts(), 0L)) {
            return "; its PDUs count with an earlier reading, since the latest %d W is below its nodes"
                    .formatted(latest);
        }
        Long difference = pdus.differenceWatts();
        return difference == null
                ? "; measured " + (pdus.basis() == Basis.Pdus ? "by" : "with") + " its PDUs"
                : "; its PDUs measure %d W %s than its nodes%s"
                        .formatted(
                                Math.abs(difference),
                                difference < 0 ? "less" : "more",
                                group.overheadWatts() > 0 && pdus.basis() == Basis.Pdus ? " and overhead" : "");
    }

    static Optional<String> pduProblem(List<Pdu> pdus) {
        List<Pdu> failing =
                pdus.stream().filter(pdu -> pdu.problem() != null).distinct().toList();
        return failing.stream()
                .findFirst()
                .map(first -> "PDU %s%s is %s: %s"
                        .formatted(
                                first.name(),
                                andMore(failing),
                                first.leftOut() ? "left out" : first.isDisproved() ? "not believed" : "silent",
                                first.problem()));
    }

    static Optional<String> unmatchedPdus(BudgetEvaluation evaluation) {
        String label = evaluation.budget().getSpec().perLabel();
        return evaluation.pdusByGroup().entrySet().stream()
                .filter(group -> !evaluation.nodesByGroup().containsKey(group.getKey()))
                .findFirst()
                .map(group -> "PDU %s has no effect, since the budget has no group %s; %s"
                        .formatted(
                                group.getValue().get(0).name(),
                                group.getKey(),
                                label == null
                                        ? "without perLabel, leave its group out"
                                        : "its group must be a selected node's value of " + label));
    }

    private static String unmeasuredParts(Group group) {
        List<String> parts = new ArrayList<>();
        if (group.assumedNodes() > 0) {
            parts.add("%d W assumed for %d of %d nodes"
                    .formatted(group.assumedWatts(), group.assumedNodes(), group.nodes()));
        }
        Basis basis = group.pdus() == null ? null : group.pdus().basis();
        if (group.overheadWatts() > 0 && (basis == null || basis == Basis.Nodes || basis == Basis.PdusAndNodes)) {
            parts.add(group.overheadWatts() + " W of overhead");
        }
        return parts.isEmpty() ? "" : " (with " + String.join(" and ", parts) + ")";
    }

    static Optional<String> badAssumptions(BudgetEvaluation evaluation) {
        List<NodeState> bad = evaluation
                .nodes()
                .filter(node -> node.assumedWatts()
                        .filter(assumed -> assumed.watts() == null)
                        .isPresent())
                .toList();
        return bad.stream()
                .min(comparing(NodeState::name))
                .map(first -> "%s is ignored on node %s%s, since \"%s\" is not a whole number from 0 to %d"
                        .formatted(
                                Api.ASSUMED_WATTS_ANNOTATION,
                                first.name(),
                                andMore(bad),
                                first.assumedWatts().orElseThrow().text().replaceAll("\\p{C}", "?"),
                                Api.MAX_NODE_WATTS));
    }

    private static String andMore(List<?> all) {
        return all.size() > 1 ? " (and " + (all.size() - 1) + " more)" : "";
    }

    static Optional<String> unmatchedOverrides(BudgetEvaluation evaluation) {
        PowerBudgetSpec spec = evaluation.budget().getSpec();
        Set<String> groups = evaluation.nodesByGroup().keySet();
        List<String> unmatched = spec.overrides().stream()
                .map(PowerBudgetSpec.GroupLimit::group)
                .filter(group -> !groups.contains(group))
                .toList();
        return unmatched.stream()
                .findFirst()
                .map(first -> "the override for %s%s has no effect, since no selected node has %s=%s%s"
                        .formatted(
                                first,
                                andMore(unmatched),
                                spec.perLabel(),
                                first,
                                groups.stream()
                                        .filter(first::equalsIgnoreCase)
                                        .findFirst()
                                        .map(near -> "; did you mean " + near + "?")
                                        .orElse("")));
    }
}
