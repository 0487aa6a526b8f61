package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.internal.BaseOperation;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.fabric8.kubernetes.client.informers.impl.DefaultSharedIndexInformer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Informers that list in pages, and never give up once they are started. */
public final class Informers {
    private Informers() {}

    static <T extends HasMetadata> SharedIndexInformer<T> into(Informable<T> source, long page, ItemStore<T> store) {
        return configure(source.withLimit(page).runnableInformer(0), store);
    }

    private static <T> SharedIndexInformer<T> configure(SharedIndexInformer<T> informer, ItemStore<T> store) {
        return informer.exceptionHandler((started, failure) -> true)
                .removeNamespaceIndex()
                .itemStore(store);
    }

    /**
     * Keeps nothing, for kinds too many to cache. {@code onSeen} gets each new version, and must not block. A list pauses
     * while {@code hasRoom} is false. Deletions are missed while the watch is lost, so the receiver must find those by
     * what the next list lacks. {@code onListBegun} runs when the first page of a list arrives, before its objects.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // setting a flag cannot fail
    public static <T extends HasMetadata> SharedIndexInformer<T> uncached(
            Informable<T> source,
            long page,
            BooleanSupplier hasRoom,
            Function<T, String> keyOf,
            Runnable onListBegun,
            Consumer<T> onSeen,
            Consumer<String> onDeleted) {
        @SuppressWarnings("unchecked") // every Informable of fabric8's is one
        var paged = (BaseOperation<T, KubernetesResourceList<T>, ?>) source.withLimit(page);
        var stopped = new AtomicBoolean();
        var list = new PacedList<>(paged, hasRoom, stopped::get, onListBegun, onSeen, Informers::runAfter);
        var informer = new DefaultSharedIndexInformer<>(paged.getType(), list, 0, Runnable::run) {
            @Override
            public boolean hasSynced() {
                return super.hasSynced() && !list.isListing();
            }
        };
        informer.stopped().whenComplete((ended, failure) -> stopped.set(true));
        return configure(informer, new PassThroughStore<>(keyOf, onSeen, object -> false, onDeleted));
    }

    private static void runAfter(Duration pause, Runnable task) {
        CompletableFuture.delayedExecutor(pause.toMillis(), TimeUnit.MILLISECONDS)
                .execute(task);
    }

    /** For kinds too large to cache. It keeps only the objects that {@code keep} accepts, and so misses no deletion of those. */
    public static <T extends HasMetadata> SharedIndexInformer<T> uncachedExcept(
            Predicate<T> keep,
            Informable<T> source,
            long page,
            Function<T, String> keyOf,
            Consumer<T> onSeen,
            Consumer<String> onDeleted) {
        return into(source, page, new PassThroughStore<>(keyOf, onSeen, keep, onDeleted));
    }
}
