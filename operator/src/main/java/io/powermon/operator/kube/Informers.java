package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Informers that list in pages, and never give up once they are started. */
public final class Informers {
    private Informers() {}

    static <T extends HasMetadata> SharedIndexInformer<T> into(Informable<T> source, long page, ItemStore<T> store) {
        return source.withLimit(page)
                .runnableInformer(0)
                .exceptionHandler((started, failure) -> true)
                .removeNamespaceIndex()
                .itemStore(store);
    }

    /** Keeps nothing, for kinds too many or too large to cache. {@code onSeen} gets each new version, and must not block. */
    public static <T extends HasMetadata> SharedIndexInformer<T> uncached(
            Informable<T> source, long page, Consumer<T> onSeen) {
        return uncachedExcept(object -> false, source, page, onSeen, object -> {});
    }

    /** As {@link #uncached}, but it keeps the objects that {@code keep} accepts, and reports their deletion. */
    public static <T extends HasMetadata> SharedIndexInformer<T> uncachedExcept(
            Predicate<T> keep, Informable<T> source, long page, Consumer<T> onSeen, Consumer<T> onDeleted) {
        return into(source, page, new PassThroughStore<>(onSeen, keep, onDeleted));
    }
}
