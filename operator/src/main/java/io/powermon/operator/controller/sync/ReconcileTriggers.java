package io.powermon.operator.controller.sync;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives each reconciler an event source that fires for all its objects when a node pass ends. Single reports trigger
 * nothing, so a reconciler's cost is bounded however many nodes report.
 */
@Singleton
public class ReconcileTriggers {
    private static final Duration LATE_AFTER = Duration.ofSeconds(5);

    private final OperatorClock clock;
    private final List<NodePassEventSource<?>> sources = new CopyOnWriteArrayList<>();

    ReconcileTriggers(OperatorClock clock) {
        this.clock = clock;
    }

    /** The source skips a pass that ends less than {@code leastGap} after it last fired. */
    public <P extends HasMetadata> EventSource<?, P> afterEachPass(EventSourceContext<P> context, Duration leastGap) {
        return afterEachPass(context.getPrimaryCache()::keys, leastGap);
    }

    <P extends HasMetadata> EventSource<?, P> afterEachPass(Supplier<Stream<ResourceID>> objects, Duration leastGap) {
        var source = new NodePassEventSource<P>(objects, leastGap);
        sources.add(source);
        return source;
    }

    void passEnded() {
        sources.forEach(source -> source.fireUnlessWithin(source.leastGap));
    }

    /** If the pass hangs, the reconcilers must still run, to take the old figures out of the statuses. */
    public void fireIfPassIsLate() {
        sources.forEach(source -> source.fireUnlessWithin(LATE_AFTER));
    }

    private final class NodePassEventSource<P extends HasMetadata> extends SimpleInboundEventSource<P> {
        private final Supplier<Stream<ResourceID>> objects;
        private final Duration leastGap;
        private long firedNanos = clock.nanoTime();

        NodePassEventSource(Supplier<Stream<ResourceID>> objects, Duration leastGap) {
            super("node-pass");
            this.objects = objects;
            this.leastGap = leastGap;
        }

        synchronized void fireUnlessWithin(Duration gap) {
            if (isRunning() && clock.since(firedNanos).compareTo(gap) >= 0) {
                firedNanos = clock.nanoTime();
                objects.get().forEach(this::propagateEvent);
            }
        }
    }
}
