package io.powermon.operator.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.powermon.operator.config.OperatorConfig;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether the caches can be trusted. An agent's silence means nothing while the operator could not have heard it. */
@Singleton
public class Sight {
    public static final Duration PROBE_PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(Sight.class);
    private static final long LONGEST_SILENCE_NANOS = Duration.ofSeconds(8).toNanos();

    private final KubernetesClient client;
    private final ClusterCache cache;
    private final String namespace;
    private volatile @Nullable Stretch stretch;

    /** A run of probes with no long silence. One failure does not end it, or a flaky link would hide dead nodes for ever. */
    private record Stretch(long sinceNanos, long lastNanos) {}

    Sight(KubernetesClient client, ClusterCache cache, OperatorConfig config) {
        this.namespace = config.namespace();
        this.client = client;
        this.cache = cache;
    }

    public void probe() {
        String problem = null;
        try {
            // Unlike /version, this goes all the way to etcd.
            client.leases().inNamespace(namespace).withName(Leadership.LEASE).get();
            problem = cache.hasSynced() && cache.isWatching() ? null : "a watch is down";
        } catch (KubernetesClientException e) {
            problem = ApiErrors.message(e);
        }
        long now = System.nanoTime();
        if (problem == null) {
            stretch = new Stretch(clearSince().orElse(now), now);
        } else if (stretch != null && clearSince().isEmpty()) {
            LOG.warn("withholding judgement until the API server is back: {}", problem);
            stretch = null;
        }
    }

    /** Since when the view has been unbroken, on {@link System#nanoTime}. Empty while it is broken. */
    public OptionalLong clearSince() {
        Stretch current = stretch;
        return current == null || System.nanoTime() - current.lastNanos > LONGEST_SILENCE_NANOS
                ? OptionalLong.empty()
                : OptionalLong.of(current.sinceNanos);
    }
}
