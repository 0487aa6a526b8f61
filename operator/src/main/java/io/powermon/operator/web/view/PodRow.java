package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus.TopPod;

/**
 * One pod in a list.
 *
 * @param workload empty if it is not known
 * @param node empty where it is not to be shown
 */
public record PodRow(String namespace, String name, String workload, String node, String power) {

    static PodRow of(TopPod pod, boolean withNode) {
        return new PodRow(
                pod.namespace(),
                pod.name(),
                requireNonNullElse(pod.workload(), ""),
                withNode ? pod.node() : "",
                Units.power(pod.watts(), pod.lowerBound()));
    }
}
