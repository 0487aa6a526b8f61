package io.powermon.operator.kube;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether the caches can be trusted. An agent's silence means nothing while the operator could not have heard it. */
@Singleton
public class ApiServerHealth {
    public static final Duration PROBE_PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(ApiServerHealth.class);
    private static final long LONGEST_SILENCE_NANOS = Duration.ofSeconds(8).toNanos();

    private final ClusterCache cache;
    private final Leadership leadership;

    /** Each watch is renewed often, so they are seldom all open at one moment. */
    private final Map<SharedIndexInformer<?>, Long> lastOpenNanos = new ConcurrentHashMap<>();

    private volatile @Nullable Stretch stretch;
    private volatile String problem = "it has just started";

    /** A run of probes with no long silence. One failure does not end it, or a flaky link would hide dead nodes for ever. */
    private record Stretch(long sinceNanos, long lastNanos) {}

    ApiServerHealth(ClusterCache cache, Leadership leadership) {
        this.leadership = leadership;
        this.cache = cache;
    }

    public void probe() {
        Optional<String> found = probeApiServer().or(this::lostWatch);
        long now = System.nanoTime();
        if (found.isEmpty()) {
            stretch = new Stretch(unbroken().map(Stretch::sinceNanos).orElse(now), now);
            return;
        }
        problem = found.get();
        if (stretch != null && unbroken().isEmpty()) {
            LOG.warn("withholding judgement: {}", problem);
            stretch = null;
        }
    }

    private Optional<String> probeApiServer() {
        try {
            // Unlike /version, this goes all the way to etcd.
            leadership.readLease();
            return Optional.empty();
        } catch (KubernetesClientException e) {
            return Optional.of("the API server does not answer: " + ApiErrors.message(e));
        }
    }

    private Optional<String> lostWatch() {
        List<String> lost = cache.essentialInformers().entrySet().stream()
                .filter(kind -> !isWatching(kind.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        return lost.isEmpty() ? Optional.empty() : Optional.of("it cannot watch " + String.join(" and ", lost));
    }

    private boolean isWatching(SharedIndexInformer<?> informer) {
        long now = System.nanoTime();
        if (informer.hasSynced() && informer.isWatching()) {
            lastOpenNanos.put(informer, now);
        }
        Long lastOpen = lastOpenNanos.get(informer);
        return lastOpen != null && now - lastOpen <= LONGEST_SILENCE_NANOS;
    }

    public boolean seesBudgets() {
        return isWatching(cache.budgetInformer());
    }

    private Optional<Stretch> unbroken() {
        return Optional.ofNullable(stretch).filter(run -> System.nanoTime() - run.lastNanos <= LONGEST_SILENCE_NANOS);
    }

    /**
     * Since when the view has been unbroken, on {@link System#nanoTime}. Empty while it is broken, and until the second
     * probe after that, so that the watches can deliver what they missed.
     */
    public OptionalLong clearSince() {
        return unbroken().filter(run -> run.lastNanos != run.sinceNanos).stream()
                .mapToLong(Stretch::sinceNanos)
                .findFirst();
    }

    /** Why the view is broken. Empty while it is not. */
    public Optional<String> problem() {
        return clearSince().isPresent() ? Optional.empty() : Optional.of(problem);
    }
}
