package io.powermon.operator.accounting.model;

import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.Api;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Dates a pod's deletion by the pod's own time, since a watch that resumes shows it late. Any thread may call it.
 *
 * <p>Kubernetes 1.30 dates the end of a graceful deletion back to its request, though the pod ran on. So it remembers
 * that request while a pod terminates, and does not take it for the end.
 */
public final class PodDeletions {
    /** In seconds since 1970, since a grace period can be too long for an Instant. */
    private final Map<String, Long> requests = new ConcurrentHashMap<>();

    /** Takes each version of a pod in turn. Empty until it is deleted with no grace period left. */
    Optional<Instant> timeOf(Pod pod, Instant now) {
        Instant deadline = Api.instant(pod.getMetadata().getDeletionTimestamp()).orElse(null);
        Long graceSeconds = pod.getMetadata().getDeletionGracePeriodSeconds();
        if (deadline == null || graceSeconds == null) {
            return Optional.empty();
        }
        String object = Observations.objectOf(pod);
        if (graceSeconds > 0) {
            requests.put(object, deadline.getEpochSecond() - graceSeconds);
            return Optional.empty();
        }
        boolean datedBack = Objects.equals(requests.get(object), deadline.getEpochSecond());
        return Optional.of(datedBack || deadline.isAfter(now) ? now : deadline);
    }

    public void forget(String object) {
        requests.remove(object);
    }

    public void forgetAll() {
        requests.clear();
    }
}
