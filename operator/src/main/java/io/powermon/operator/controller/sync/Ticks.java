package io.powermon.operator.controller.sync;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.Cache;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has every object of a kind reconciled once in each period. The SDK's own timer goes by the wall clock, so setting that
 * back would stop every status for as long.
 */
public final class Ticks<P extends HasMetadata> extends AbstractEventSource<Void, P> {
    private static final Logger LOG = LoggerFactory.getLogger(Ticks.class);

    private final Cache<P> objects;
    private final Duration period;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

    public Ticks(EventSourceContext<P> context, Duration period) {
        super(Void.class, "ticks");
        objects = context.getPrimaryCache();
        this.period = period;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // tick throws nothing
    public void start() {
        super.start();
        thread.scheduleWithFixedDelay(this::tick, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void tick() {
        try {
            objects.keys().forEach(object -> getEventHandler().handleEvent(new Event(object)));
        } catch (RuntimeException e) {
            LOG.error("cannot start the reconciles, and will try again", e);
        }
    }

    @Override
    public void stop() {
        thread.shutdownNow();
        super.stop();
    }

    @Override
    public Set<Void> getSecondaryResources(P primary) {
        return Set.of();
    }
}
