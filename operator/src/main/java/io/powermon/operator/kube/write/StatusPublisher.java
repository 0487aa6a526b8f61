package io.powermon.operator.kube.write;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.kube.model.Confirmation;
import io.powermon.operator.kube.model.StatusChange;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to queue the status of a monitor or budget: at once for a change of state, at a limited rate for new
 * figures, and every 40 s if nothing has changed. The SDK's {@code UpdateControl} would write outside the write budget.
 */
@Singleton
public class StatusPublisher {
    /** Leaves time to wait in the queue and still be within a minute. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(40);

    private static final Duration EXPIRY_CHECK = Duration.ofSeconds(20);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final long SHORTEST_FIGURE_MILLIS = 1500;
    private static final double SHARE_FOR_FIGURES = 0.04;

    private final KubernetesClient client;
    private final WriteSubmitter queue;
    private final int writesPerSecond;
    private final OperatorClock clock;

    /** By UID. A heartbeat keeps each live object in here, so its size is their number. */
    private final Map<String, StatusWrite> lastWrites = new ConcurrentHashMap<>();

    private record StatusWrite(long atNanos, boolean succeeded) {}

    StatusPublisher(KubernetesClient client, WriteSubmitter queue, OperatorConfig config, OperatorClock clock) {
        this.clock = clock;
        this.client = client;
        this.queue = queue;
        writesPerSecond = config.writesPerSecond();
    }

    /** Call it at each reconcile. {@code leastGap} slows the writes of a large status, unless it has turned worse. */
    public <S> void offer(CustomResource<?, S> resource, S status, StatusChange change, Duration leastGap) {
        submit(
                resource,
                change == StatusChange.WORSE ? WritePriority.WORSE_STATUS : WritePriority.PROMPT,
                gapBefore(change, leastGap),
                () -> StatusPatch.replace(client, resource, status));
    }

    /**
     * Call it at each reconcile that has no current figures. Once the status is too old, it becomes {@code unconfirmed} of the object.
     * That is read afresh, since the cache may lack an alert that was raised last.
     */
    public <S, R extends CustomResource<?, S>> void expire(
            R cached, Function<S, @Nullable String> updateTime, Function<R, S> unconfirmed) {
        Predicate<R> isOld = resource -> resource.getStatus() == null
                || !Confirmation.holds(updateTime.apply(resource.getStatus()), clock.instant());
        if (isOld.test(cached)) {
            submit(
                    cached,
                    WritePriority.WORSE_STATUS,
                    EXPIRY_CHECK,
                    () -> Optional.ofNullable(client.resource(cached).get())
                            .filter(isOld)
                            .ifPresent(current -> {
                                S status = unconfirmed.apply(current);
                                if (!status.equals(current.getStatus())) {
                                    StatusPatch.replace(client, current, status);
                                }
                            }));
        }
    }

    private void submit(HasMetadata resource, WritePriority priority, Duration gap, Runnable write) {
        String key = "the status of " + resource.getKind() + " "
                + resource.getMetadata().getName();
        StatusWrite last = lastWrites.get(resource.getMetadata().getUid());
        if (last != null && clock.since(last.atNanos).compareTo(last.succeeded ? gap : AFTER_FAILURE) < 0) {
            queue.withdraw(key);
        } else {
            queue.submit(new Write(key, priority, () -> attempt(resource, write)));
        }
    }

    private Duration gapBefore(StatusChange change, Duration leastGap) {
        long figureMillis = (long) (1000 * lastWrites.size() / (writesPerSecond * SHARE_FOR_FIGURES));
        return switch (change) {
            case WORSE -> Duration.ZERO;
            case STATE -> leastGap;
            case FIGURES ->
                Duration.ofMillis(Math.min(
                        HEARTBEAT.toMillis(), Math.max(SHORTEST_FIGURE_MILLIS, figureMillis) + leastGap.toMillis()));
            case NONE -> HEARTBEAT;
        };
    }

    private void attempt(HasMetadata resource, Runnable write) {
        long start = clock.nanoTime();
        boolean succeeded = false;
        try {
            write.run();
            succeeded = true;
        } finally {
            lastWrites.values().removeIf(last -> clock.since(last.atNanos).compareTo(HEARTBEAT.multipliedBy(2)) > 0);
            lastWrites.put(resource.getMetadata().getUid(), new StatusWrite(start, succeeded));
        }
    }
}
