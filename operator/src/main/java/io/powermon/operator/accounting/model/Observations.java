package io.powermon.operator.accounting.model;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.powermon.api.Api;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.Observation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Takes from a pod, namespace or node what the ledger keeps of it: the stored labels, the resources and the times. */
public final class Observations {
    /** A static pod's cgroup is named for this, not for its mirror's UID. */
    private static final String MIRROR = "kubernetes.io/config.mirror";

    private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);

    /** Those that count devices or their partitions, and not their memory or cores. */
    private static final Pattern GPUS = Pattern.compile(
            "[^/]+/gpu(\\.shared)?|nvidia\\.com/mig-.+|amd\\.com/[a-z]px_nps\\d|gpu\\.intel\\.com/(i915|xe)");

    private Observations() {}

    /** The hash that a static pod's node knows it by. Empty for any other object. */
    public static Optional<String> staticPodHash(HasMetadata object) {
        return Optional.ofNullable(object.getMetadata().getAnnotations().get(MIRROR))
                .filter(hash -> hash.matches("\\p{XDigit}{32}"));
    }

    /** As in {@link Span}. */
    public static String objectOf(HasMetadata object) {
        if (object instanceof Pod) {
            return Span.POD + staticPodHash(object).orElse(object.getMetadata().getUid());
        }
        return (object instanceof Node ? Span.NODE : Span.NAMESPACE)
                + object.getMetadata().getName();
    }

    /** Empty for another kind, and for a pod that has no node yet. */
    public static Optional<Observation> of(HasMetadata object, StoredLabels keys, PodDeletions deletions, Instant now) {
        if (object instanceof Pod pod) {
            return ofPod(pod, keys, deletions, now);
        }
        Span.State state;
        if (object instanceof Node node) {
            Map<String, Quantity> allocatable =
                    node.getStatus() == null ? null : node.getStatus().getAllocatable();
            state = state(
                    node.getMetadata().getName(),
                    labels(node, keys.ofNodes()),
                    requireNonNullElse(allocatable, Map.<String, Quantity>of()).keySet().stream(),
                    name -> PodRequests.amountIn(allocatable, name).orElse(BigDecimal.ZERO));
        } else if (object instanceof Namespace) {
            state = new Span.State("", labels(object, keys.ofPods()), 0, 0, 0);
        } else {
            return Optional.empty();
        }
        return Optional.of(new Observation(
                objectOf(object), state, created(object, now).getEpochSecond(), Span.OPEN, now.getEpochSecond()));
    }

    private static Optional<Observation> ofPod(Pod pod, StoredLabels keys, PodDeletions deletions, Instant now) {
        String node =
                pod.getSpec() == null ? "" : requireNonNullElse(pod.getSpec().getNodeName(), "");
        if (node.isEmpty()) {
            return Optional.empty();
        }
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Instant bound = status.getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()) && "True".equals(condition.getStatus()))
                .flatMap(condition -> Api.instant(condition.getLastTransitionTime()).stream())
                .findFirst()
                .orElse(created(pod, now));
        Optional<Instant> deleted = deletions.timeOf(pod, now);
        Optional<Instant> ended = "Succeeded".equals(status.getPhase()) || "Failed".equals(status.getPhase())
                ? Optional.of(finished(status, bound, now).orElse(deleted.orElse(now)))
                : deleted;
        return Optional.of(new Observation(
                objectOf(pod),
                state(
                        node,
                        labels(pod, keys.ofPods()),
                        PodRequests.resourcesOf(pod),
                        name -> PodRequests.of(pod, name)),
                bound.getEpochSecond(),
                ended.map(Instant::getEpochSecond).orElse(Span.OPEN),
                now.getEpochSecond()));
    }

    /**
     * When its last container ended. Empty if one that had started has no such time, as on a lost node. A pod that its
     * node refused has no container, and held nothing.
     */
    private static Optional<Instant> finished(PodStatus status, Instant bound, Instant now) {
        List<ContainerStatus> containers = Stream.concat(
                        status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
                .toList();
        if (containers.isEmpty()) {
            return Optional.of(bound);
        }
        List<Optional<Instant>> ends = containers.stream()
                .map(ContainerStatus::getState)
                .filter(state -> state != null && state.getWaiting() == null)
                .map(state ->
                        Optional.ofNullable(state.getTerminated()).flatMap(end -> Api.instant(end.getFinishedAt())))
                .toList();
        return ends.contains(Optional.<Instant>empty())
                ? Optional.empty()
                : ends.stream()
                        .flatMap(Optional::stream)
                        .max(naturalOrder())
                        .filter(time -> !time.isBefore(bound) && time.isBefore(now));
    }

    private static Instant created(HasMetadata object, Instant now) {
        return Api.instant(object.getMetadata().getCreationTimestamp()).orElse(now);
    }

    private static Span.State state(
            String node, Map<String, String> labels, Stream<String> resources, Function<String, BigDecimal> amountOf) {
        return new Span.State(
                node,
                labels,
                amountOf.apply("cpu").movePointRight(3).min(LARGEST).longValue(),
                amountOf.apply("memory").min(LARGEST).longValue(),
                resources
                        .filter(GPUS.asMatchPredicate())
                        .map(amountOf)
                        .reduce(BigDecimal.ZERO, BigDecimal::add)
                        .min(LARGEST)
                        .longValue());
    }

    private static Map<String, String> labels(HasMetadata object, List<String> keys) {
        Map<String, String> labels = new HashMap<>();
        for (String key : keys) {
            String value = object.getMetadata().getLabels().getOrDefault(key, Attribute.UNLABELLED);
            labels.put(key, value.isEmpty() ? Attribute.EMPTY : value);
        }
        return Map.copyOf(labels);
    }
}
