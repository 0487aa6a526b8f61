package io.powermon.operator.controller.node.model;

import static java.util.Comparator.comparingInt;

import io.powermon.api.Conditions;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.NodePowerStatus.Pod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's largest pods, from a fresh report.
 *
 * @param largestFirst empty without one
 * @param problem why a pod, or some of a pod's watts, may be missing
 */
public record NodePods(List<Pod> largestFirst, @Nullable String problem) {

    static NodePods of(ReadingState state, @Nullable NodePowerStatus report, NodePowerSpec spec, NodeDraw draw) {
        if (state == ReadingState.OFF) {
            return new NodePods(List.of(), null);
        } else if (state == ReadingState.UNCONFIRMED) {
            return unknown("the operator has yet to hear from it");
        } else if (report == null || !state.isReporting()) {
            return unknown("no agent reports");
        } else if (report.topPods() == null) {
            return unknown(
                    spec.inBudget() || spec.accounting() != null
                            ? "its agent has yet to report them, or is of an older version"
                            : "it reports none until it is in a budget, or has accounting or pod metrics on");
        }
        if (report.topPods().stream().anyMatch(pod -> !ReportCheck.isPossible(pod.watts()))) {
            return unknown("its report has a pod with impossible watts; check its agent");
        }
        return new NodePods(
                report.topPods().stream()
                        .sorted(comparingInt(Pod::watts).reversed())
                        .toList(),
                report.topPodsProblem() != null
                        ? Conditions.shortened(report.topPodsProblem())
                        : draw.reliable() ? null : "it has no reliable whole-node reading");
    }

    private static NodePods unknown(String why) {
        return new NodePods(List.of(), why);
    }
}
