package io.powermon.operator.kube;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.kube.Leadership;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Inject;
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

/**
 * Tells whether the caches are current, from a probe of the API server and the state of the watches. While they are
 * not, an agent's silence says nothing about its node.
 */
@Singleton
public class ApiServerHealth {
    public static final Duration PROBE_PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(ApiServerHealth.class);
    private static final long LONGEST_SILENCE_NANOS = Duration.ofSeconds(8).toNanos();

    private final Runnable request;
    private final Map<String, InformerState> essential;
    private final InformerState budgets;
    private final OperatorClock clock;

    /** Each watch is renewed often, so they are seldom all open at one moment. */
    private final Map<InformerState, Long> lastOpenNanos = new ConcurrentHashMap<>();

    private volatile @Nullable HealthyPeriod period;
    private volatile String problem = "it has just started";

    /** A run of probes with no long silence. One failure does not end it, or a flaky link would hide dead nodes for ever. */
    private record HealthyPeriod(long sinceNanos, long lastNanos) {}

    @Inject
    ApiServerHealth(ClusterCache cache, Leadership leadership, OperatorClock clock) {
        // Unlike a read of /version, a read of the Lease goes all the way to etcd.
        this(leadership::readLease, cache.essentialInformers(), cache.budgetInformer(), clock);
    }

    ApiServerHealth(
            Runnable request, Map<String, InformerState> essential, InformerState budgets, OperatorClock clock) {
        this.request = request;
        this.essential = essential;
        this.budgets = budgets;
        this.clock = clock;
    }

    public void probe() {
        Optional<String> found = probeApiServer().or(this::lostWatch);
        long now = clock.nanoTime();
        if (found.isEmpty()) {
            period = new HealthyPeriod(
                    currentPeriod().map(HealthyPeriod::sinceNanos).orElse(now), now);
            return;
        }
        problem = found.get();
        if (period != null && currentPeriod().isEmpty()) {
            LOG.warn("cannot confirm any figure: {}", problem);
            period = null;
        }
    }

    private Optional<String> probeApiServer() {
        try {

            request.run();
            return Optional.empty();
        } catch (KubernetesClientException e) {
            return Optional.of("the API server does not answer: " + ApiErrors.message(e));
        }
    }

    private Optional<String> lostWatch() {
        List<String> lost = essential.entrySet().stream()
                .filter(kind -> !isWatching(kind.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        return lost.isEmpty() ? Optional.empty() : Optional.of("it cannot watch " + String.join(" and ", lost));
    }

    private boolean isWatching(InformerState informer) {
        long now = clock.nanoTime();
        if (informer.hasSynced() && informer.isWatching()) {
            lastOpenNanos.put(informer, now);
        }
        Long lastOpen = lastOpenNanos.get(informer);
        return lastOpen != null && now - lastOpen <= LONGEST_SILENCE_NANOS;
    }

    public boolean isWatchingBudgets() {
        return isWatching(budgets);
    }

    private Optional<HealthyPeriod> currentPeriod() {
        return Optional.ofNullable(period).filter(run -> clock.nanoTime() - run.lastNanos <= LONGEST_SILENCE_NANOS);
    }

    /**
     * Since when the caches have been current, on the monotonic clock. Empty while they are not, and until the second
     * probe after that, so that the watches can deliver what they missed.
     */
    public OptionalLong healthySince() {
        return currentPeriod().filter(run -> run.lastNanos != run.sinceNanos).stream()
                .mapToLong(HealthyPeriod::sinceNanos)
                .findFirst();
    }

    /** Why the caches are not current. Empty while they are. */
    public Optional<String> problem() {
        return healthySince().isPresent() ? Optional.empty() : Optional.of(problem);
    }
}
