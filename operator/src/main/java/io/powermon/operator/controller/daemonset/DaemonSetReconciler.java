package io.powermon.operator.controller.daemonset;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.DaemonSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.AgentTemplate;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.daemonset.model.AgentDaemonSet;
import io.powermon.operator.kube.ApiErrors;
import io.powermon.operator.kube.ClusterView;
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Queues a write of a monitor's DaemonSet when that is missing or differs from what the monitor asks for.
 *
 * <p>It is no dependent resource of the SDK, which would write outside the write budget. It replaces the whole spec,
 * because server-side apply would leave in whatever someone else added, such as a container. The generation tells when
 * that is needed, with no comparison that the API server's defaults could upset.
 */
@Singleton
public class DaemonSetReconciler {
    private static final String RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";
    private static final long REFUSAL_PAUSE_NANOS = Duration.ofSeconds(30).toNanos();

    private final KubernetesClient client;
    private final ClusterView cache;
    private final WriteSubmitter queue;
    private final OperatorConfig config;
    private final OperatorClock clock;
    private final Map<String, DaemonSetWrite> lastWrites = new ConcurrentHashMap<>();
    private volatile @Nullable AgentDaemonSet agents;

    /** The last write of {@code wanted}: its result, or why it was refused. */
    private record DaemonSetWrite(
            DaemonSet wanted,
            @Nullable ObjectMeta result,
            @Nullable String refusal,
            long atNanos) {}

    DaemonSetReconciler(
            KubernetesClient client,
            ClusterView cache,
            WriteSubmitter queue,
            OperatorConfig config,
            OperatorClock clock) {
        this.clock = clock;
        this.queue = queue;
        this.client = client;
        this.cache = cache;
        this.config = config;
    }

    /** Returns why the DaemonSet cannot be written, if it cannot. */
    public Optional<String> reconcile(PowerMonitor monitor, IntOrString maxUnavailable, @Nullable DaemonSet live) {
        AgentDaemonSet builder = agents;
        if (builder == null) {
            try {
                builder = new AgentDaemonSet(config, AgentTemplate.fromEnvironment());
            } catch (IllegalArgumentException e) {
                return Optional.of(String.valueOf(e.getMessage()));
            }
            agents = builder;
        }
        return reconcile(builder.of(monitor, maxUnavailable), live);
    }

    private Optional<String> reconcile(DaemonSet wanted, @Nullable DaemonSet live) {
        String name = wanted.getMetadata().getName();

        Optional<DaemonSetWrite> same =
                Optional.ofNullable(lastWrites.get(name)).filter(attempt -> attempt.wanted.equals(wanted));
        String key = "the DaemonSet " + name;
        if (same.filter(attempt -> needsNoRepeat(attempt, live)).isPresent()) {
            queue.withdraw(key);
        } else {
            queue.submit(new Write(key, WritePriority.PROMPT, () -> write(live, wanted)));
        }
        return same.map(DaemonSetWrite::refusal);
    }

    private boolean needsNoRepeat(DaemonSetWrite last, @Nullable DaemonSet live) {
        return last.result == null
                ? clock.nanoTime() - last.atNanos < REFUSAL_PAUSE_NANOS
                : live != null && isUntouched(live.getMetadata(), last.result, last.wanted.getMetadata());
    }

    private void write(@Nullable DaemonSet live, DaemonSet wanted) {
        String name = wanted.getMetadata().getName();
        lastWrites
                .keySet()
                .retainAll(cache.monitors().stream().map(AgentDaemonSet::nameOf).collect(toSet()));
        try {
            // Strict, or a misspelt field in the chart's agent.extra* would be dropped without a word.
            DaemonSet result = live == null
                    ? client.resource(wanted).fieldValidation(Validation.STRICT).create()
                    : client.resource(replacing(live, wanted))
                            .fieldValidation(Validation.STRICT)
                            .update();
            lastWrites.put(name, new DaemonSetWrite(wanted, result.getMetadata(), null, clock.nanoTime()));
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT && e.getCode() > 0) {
                lastWrites.put(name, new DaemonSetWrite(wanted, null, ApiErrors.message(e), clock.nanoTime()));
            }
        }
    }

    /** A generation below the written one is only the cache catching up. */
    private static boolean isUntouched(ObjectMeta live, ObjectMeta written, ObjectMeta wanted) {
        return live.getUid().equals(written.getUid())
                && live.getGeneration() <= written.getGeneration()
                && live.getOwnerReferences().equals(wanted.getOwnerReferences())
                && live.getLabels().entrySet().containsAll(wanted.getLabels().entrySet());
    }

    private static DaemonSet replacing(DaemonSet live, DaemonSet wanted) {
        DaemonSet next = new DaemonSetBuilder(wanted)
                .withMetadata(new ObjectMetaBuilder(live.getMetadata())
                        .addToLabels(wanted.getMetadata().getLabels())
                        .withOwnerReferences(wanted.getMetadata().getOwnerReferences())
                        .build())
                .build();
        // `kubectl rollout restart` is no tampering, and undoing it would restart the agents twice.
        String restartedAt =
                live.getSpec().getTemplate().getMetadata().getAnnotations().get(RESTARTED_AT);
        if (restartedAt != null) {
            next.getSpec().getTemplate().getMetadata().getAnnotations().put(RESTARTED_AT, restartedAt);
        }
        return next;
    }
}
