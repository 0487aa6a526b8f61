package io.powermon.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.internal.AbstractWatchManager;
import io.fabric8.kubernetes.client.informers.impl.ListerWatcher;
import io.fabric8.kubernetes.client.utils.Utils;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An informer's source that asks for each page of a list only when the receiver has room, and gives the objects straight
 * to it.
 *
 * <p>The informer sees one empty page, so it keeps no keys, and starts its watch while the other pages still arrive. The
 * API server may keep only 75 s of changes, so it would refuse a watch that began after a longer list.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a page that fails starts the list again
final class PacedList<T extends HasMetadata> implements ListerWatcher<T, KubernetesResourceList<T>> {
    private static final Logger LOG = LoggerFactory.getLogger(PacedList.class);
    private static final Duration WITHOUT_ROOM = Duration.ofMillis(200);
    private static final Duration BETWEEN_LISTS = Duration.ofSeconds(5);

    /** About 5 MB. Only a list that waits long for room meets so many. */
    static final int MOST_CHANGES = 40_000;

    private final ListerWatcher<T, KubernetesResourceList<T>> source;
    private final BooleanSupplier hasRoom;
    private final BooleanSupplier isStopped;
    private final Runnable onListBegun;
    private final Consumer<T> onListed;
    private final BiConsumer<Duration, Runnable> runAfter;
    private @Nullable Listing unfinished;

    PacedList(
            ListerWatcher<T, KubernetesResourceList<T>> source,
            BooleanSupplier hasRoom,
            BooleanSupplier isStopped,
            Runnable onListBegun,
            Consumer<T> onListed,
            BiConsumer<Duration, Runnable> runAfter) {
        this.source = source;
        this.hasRoom = hasRoom;
        this.isStopped = isStopped;
        this.onListBegun = onListBegun;
        this.onListed = onListed;
        this.runAfter = runAfter;
    }

    synchronized boolean isListing() {
        return unfinished != null;
    }

    @Override
    public CompletableFuture<KubernetesResourceList<T>> submitList(ListOptions options) {
        return begin().fetch(null, onListBegun);
    }

    private synchronized Listing begin() {
        unfinished = new Listing();
        return unfinished;
    }

    /** The watch goes on. */
    private synchronized void beginAgain() {
        Listing listing = begin();
        runAfter.accept(BETWEEN_LISTS, () -> listing.continueFrom(null));
    }

    private synchronized void noteChange(Watcher.Action action, T object) {
        if (unfinished == null || action == Watcher.Action.BOOKMARK || action == Watcher.Action.ERROR) {
            return;
        }
        if (action == Watcher.Action.DELETED) {
            onListed.accept(object); // the receiver may not know it yet, and the list will now skip it
        }
        unfinished.changed.add(object.getMetadata().getUid());
        if (unfinished.changed.size() >= MOST_CHANGES) {
            beginAgain();
        }
    }

    /** One pass over the pages. It ends early when another begins. */
    private final class Listing {
        /** The UIDs of objects that the watch has delivered, whose listed versions are older. */
        private final Set<String> changed = new HashSet<>();

        CompletableFuture<KubernetesResourceList<T>> fetch(@Nullable String token, Runnable onArrival) {
            ListOptions options = new ListOptionsBuilder()
                    .withLimit(source.getLimit())
                    .withContinue(token)
                    .build();
            var room = new CompletableFuture<Boolean>();
            awaitRoom(room);
            return room.thenCompose(ready -> source.submitList(options)).thenApply(page -> {
                String next = page.getMetadata().getContinue();
                boolean isLast = Utils.isNullOrEmpty(next);
                deliver(page, isLast, onArrival);
                if (!isLast) {
                    continueFrom(next);
                }
                page.getItems().clear();
                page.getMetadata().setContinue(null);
                return page;
            });
        }

        void continueFrom(@Nullable String token) {
            fetch(token, () -> {}).whenComplete((page, failure) -> {
                synchronized (PacedList.this) {
                    if (failure != null && isWanted()) {
                        LOG.warn("the list of {} begins again: {}", getApiEndpointPath(), failure.getMessage());
                        beginAgain();
                    }
                }
            });
        }

        private void deliver(KubernetesResourceList<T> page, boolean isLast, Runnable onArrival) {
            synchronized (PacedList.this) {
                if (!isWanted()) {
                    return;
                }
                onArrival.run();
                page.getItems().stream()
                        .filter(object -> !changed.contains(object.getMetadata().getUid()))
                        .forEach(onListed);
                if (isLast) {
                    unfinished = null;
                }
            }
        }

        private boolean isWanted() {
            synchronized (PacedList.this) {
                return unfinished == this && !isStopped.getAsBoolean();
            }
        }

        private void awaitRoom(CompletableFuture<Boolean> room) {
            if (!isWanted()) {
                room.cancel(false);
            } else if (hasRoom.getAsBoolean()) {
                room.complete(true);
            } else {
                runAfter.accept(WITHOUT_ROOM, () -> awaitRoom(room));
            }
        }
    }

    @Override
    public CompletableFuture<AbstractWatchManager<T>> submitWatch(ListOptions options, Watcher<T> informer) {
        return source.submitWatch(options, new Watcher<>() {
            @Override
            public void eventReceived(Action action, T object) {
                noteChange(action, object);
                informer.eventReceived(action, object);
            }

            @Override
            public boolean reconnecting() {
                return informer.reconnecting();
            }

            @Override
            public void onClose() {
                informer.onClose();
            }

            @Override
            public void onClose(WatcherException cause) {
                informer.onClose(cause);
            }
        });
    }

    @Override
    public Long getLimit() {
        return source.getLimit();
    }

    @Override
    public int getWatchReconnectInterval() {
        return source.getWatchReconnectInterval();
    }

    @Override
    public String getApiEndpointPath() {
        return source.getApiEndpointPath();
    }

    @Override
    public Config getConfig() {
        return source.getConfig();
    }
}
