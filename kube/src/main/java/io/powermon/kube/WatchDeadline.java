package io.powermon.kube;

import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens a watch that must end in time. A frozen connection looks like a quiet cluster, so the API server is asked to
 * end each watch after 20 s, and one that is still open 5 s later is given up. Either way the informer watches again
 * from where it was, without a list.
 */
final class WatchDeadline implements WebSocket.Builder {
    private static final Logger LOG = LoggerFactory.getLogger(WatchDeadline.class);
    private static final int LIFETIME_SECONDS = 20;
    private static final int GRACE_SECONDS = 5;
    private static final int GOING_AWAY = 1001;

    /** The API server does not cache Events, so each new watch of them has etcd replay its history. */
    private static final int EVENTS_LIFETIME_SECONDS = 600;

    private final WebSocket.Builder delegate;
    private final Consumer<URI> onFrozen;
    private URI address = URI.create("");

    WatchDeadline(WebSocket.Builder delegate, Consumer<URI> onFrozen) {
        this.onFrozen = onFrozen;
        this.delegate = delegate;
    }

    private int lifetimeSeconds() {
        return address.getPath().endsWith("/events") ? EVENTS_LIFETIME_SECONDS : LIFETIME_SECONDS;
    }

    @Override
    public WebSocket.Builder uri(URI uri) {
        address = uri;
        delegate.uri(
                URI.create(uri.toString().replaceFirst("timeoutSeconds=\\d+", "timeoutSeconds=" + lifetimeSeconds())));
        return this;
    }

    @Override
    public CompletableFuture<WebSocket> buildAsync(WebSocket.Listener watch) {
        return delegate.buildAsync(new Timed(watch)).exceptionally(failure -> {
            // After a 503, fabric8 would watch over plain HTTP from then on, with no deadline.
            boolean unavailable = failure instanceof WebSocketHandshakeException refusal
                    && refusal.getResponse().code() == HttpURLConnection.HTTP_UNAVAILABLE;
            throw new CompletionException(
                    unavailable ? new IOException("the API server is unavailable", failure) : failure);
        });
    }

    private final class Timed implements WebSocket.Listener {
        private final WebSocket.Listener watch;
        private final CompletableFuture<Void> ended = new CompletableFuture<>();

        Timed(WebSocket.Listener watch) {
            this.watch = watch;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void onOpen(WebSocket socket) {
            ended.orTimeout(lifetimeSeconds() + GRACE_SECONDS, TimeUnit.SECONDS).exceptionallyAsync(overdue -> {
                LOG.warn("the watch of {} is frozen; watching afresh", address.getPath());
                onFrozen.accept(address);
                watch.onError(socket, new IOException("the watch did not end in time"));
                socket.sendClose(GOING_AWAY, null);
                return null;
            });
            watch.onOpen(socket);
        }

        @Override
        public void onMessage(WebSocket socket, String text) {
            watch.onMessage(socket, text);
        }

        @Override
        public void onMessage(WebSocket socket, ByteBuffer bytes) {
            watch.onMessage(socket, bytes);
        }

        @Override
        public void onClose(WebSocket socket, int code, String reason) {
            ended.complete(null);
            watch.onClose(socket, code, reason);
        }

        @Override
        public void onError(WebSocket socket, Throwable error) {
            ended.complete(null);
            watch.onError(socket, error);
        }
    }

    @Override
    public WebSocket.Builder subprotocol(String protocol) {
        delegate.subprotocol(protocol);
        return this;
    }

    @Override
    public WebSocket.Builder header(String name, String value) {
        delegate.header(name, value);
        return this;
    }

    @Override
    public WebSocket.Builder setHeader(String name, String value) {
        delegate.setHeader(name, value);
        return this;
    }

    @Override
    public WebSocket.Builder connectTimeout(long timeout, TimeUnit unit) {
        delegate.connectTimeout(timeout, unit);
        return this;
    }
}
