package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.controller.ControllerEventSource;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the cache that the SDK keeps of a reconciler's own kind, so that the kind is not watched twice. It is empty and
 * not synced until the SDK has started that informer.
 */
final class PrimaryCache<P extends HasMetadata> implements InformerState {
    private volatile @Nullable ControllerEventSource<P> source;

    /** The SDK's cache cannot be read before its informer starts, and the SDK starts other event sources after that. */
    EventSource<?, P> attachOnStart(EventSourceContext<P> context) {
        var primaries = (ControllerEventSource<P>) context.getPrimaryCache();
        return new SimpleInboundEventSource<>("primary-cache") {
            @Override
            public void start() {
                super.start();
                source = primaries;
            }
        };
    }

    Stream<P> list() {
        return Stream.ofNullable(source).flatMap(ControllerEventSource::list);
    }

    @Override
    public boolean hasSynced() {
        return informer().filter(InformerHealthIndicator::hasSynced).isPresent();
    }

    @Override
    public boolean isWatching() {
        return informer().filter(InformerHealthIndicator::isWatching).isPresent();
    }

    @Override
    public boolean hasStopped() {
        return informer()
                .filter(informer -> informer.hasSynced() && !informer.isRunning())
                .isPresent();
    }

    /** Both kinds are cluster-scoped, so there is only one. */
    private Optional<InformerHealthIndicator> informer() {
        return Optional.ofNullable(source)
                .flatMap(started ->
                        started.informerHealthIndicators().values().stream().findFirst());
    }
}
