package io.powermon.operator.accounting.model;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives how much of a resource the scheduler holds for a pod, by Kubernetes' own rules. */
public final class PodRequests {
    private final Pod pod;
    private final String resource;
    private final PodStatus status;

    private PodRequests(Pod pod, String resource) {
        this.pod = pod;
        this.resource = resource;
        status = requireNonNullElse(pod.getStatus(), new PodStatus());
    }

    /** Those that its containers request. */
    static Stream<String> resourcesOf(Pod pod) {
        return Stream.concat(pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
                .flatMap(container -> Stream.ofNullable(container.getResources()))
                .flatMap(resources -> resources.getRequests().keySet().stream())
                .distinct();
    }

    /** In cores, bytes or devices. */
    public static BigDecimal of(Pod pod, String resource) {
        var requests = new PodRequests(pod, resource);
        PodSpec spec = pod.getSpec();
        // A request of the pod as a whole replaces its containers'.
        return requests.requestIn(spec.getResources())
                .orElseGet(requests::ofContainers)
                .add(amountIn(spec.getOverhead(), resource).orElse(BigDecimal.ZERO));
    }

    /** The most that run at once: all containers with the sidecars, or one init container with the sidecars before it. */
    private BigDecimal ofContainers() {
        BigDecimal sidecars = BigDecimal.ZERO;
        BigDecimal whileStarting = BigDecimal.ZERO;
        for (Container container : pod.getSpec().getInitContainers()) {
            if ("Always".equals(container.getRestartPolicy())) {
                sidecars = sidecars.add(held(container, status.getInitContainerStatuses()));
            } else {
                whileStarting = whileStarting.max(sidecars.add(requested(container)));
            }
        }
        return pod.getSpec().getContainers().stream()
                .map(container -> held(container, status.getContainerStatuses()))
                .reduce(sidecars, BigDecimal::add)
                .max(whileStarting);
    }

    /** During a resize, a container holds the larger of the old and the new, unless the node can never give the new. */
    private BigDecimal held(Container container, List<ContainerStatus> statuses) {
        return statuses.stream()
                .filter(each -> container.getName().equals(each.getName()) && each.getResources() != null)
                .findFirst()
                .map(running -> requestIn(running.getResources())
                        .orElse(BigDecimal.ZERO)
                        .max(amountIn(running.getAllocatedResources(), resource).orElse(BigDecimal.ZERO))
                        .max(isResizeInfeasible() ? BigDecimal.ZERO : requested(container)))
                .orElseGet(() -> requested(container));
    }

    /** Kubernetes 1.33 moved this from a field to a condition. */
    private boolean isResizeInfeasible() {
        return "Infeasible".equals(status.getResize())
                || status.getConditions().stream()
                        .anyMatch(condition -> "PodResizePending".equals(condition.getType())
                                && "Infeasible".equals(condition.getReason()));
    }

    private BigDecimal requested(Container container) {
        return requestIn(container.getResources()).orElse(BigDecimal.ZERO);
    }

    private Optional<BigDecimal> requestIn(@Nullable ResourceRequirements resources) {
        return resources == null ? Optional.empty() : amountIn(resources.getRequests(), resource);
    }

    static Optional<BigDecimal> amountIn(@Nullable Map<String, Quantity> amounts, String resource) {
        return Optional.ofNullable(amounts).map(all -> all.get(resource)).map(Quantity::getNumericalAmount);
    }
}
