package io.powermon.operator.hooks;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists objects page by page, since a large fleet's do not fit in a hook's memory. */
final class Lists {
    private Lists() {}

    static <T extends HasMetadata> Stream<T> paged(Listable<? extends KubernetesResourceList<T>> objects) {
        return Stream.iterate(page(objects, null), Objects::nonNull, last -> {
                    String next = last.getMetadata().getContinue();
                    return next == null || next.isEmpty() ? null : page(objects, next);
                })
                .flatMap(page -> page.getItems().stream());
    }

    private static <T extends HasMetadata> KubernetesResourceList<T> page(
            Listable<? extends KubernetesResourceList<T>> objects, @Nullable String from) {
        return objects.list(
                new ListOptionsBuilder().withLimit(200L).withContinue(from).build());
    }
}
