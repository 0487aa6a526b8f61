package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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
    public static <T extends HasMetadata> SharedIndexInformer<T> passing(
            Informable<T> source, long page, Consumer<T> onSeen) {
        return into(source, page, new BasicItemStore<T>(Cache::metaNamespaceKeyFunc) {
            @Override
            public @Nullable T put(String key, T object) {
                onSeen.accept(object);
                return null;
            }
        });
    }
}
