package io.powermon.operator.controller.budget.model;

import io.powermon.api.PowerBudgetStatus.TopPod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names a pod's workload, without waiting. */
public interface Workloads {

    /** Such as {@code Job/train}. Null if it is not known, or not yet. */
    @Nullable
    String of(TopPod pod);

    default List<TopPod> addTo(List<TopPod> pods) {
        return pods.stream()
                .map(pod -> pod.workload() == null ? pod.withWorkload(of(pod)) : pod)
                .toList();
    }
}
