package io.powermon.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Passes every request on, but gives each watch a {@link WatchDeadline}. fabric8 has no setting or hook for that. */
record WatchDeadlineClient(HttpClient delegate) implements HttpClient {
    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return new WatchDeadline(delegate.newWebSocketBuilder(), this::testPooledConnection);
    }

    /** What froze a watch froze the pool too. Each idle connection there would cost a real request its whole timeout. */
    @SuppressWarnings("FutureReturnValueIgnored") // a timeout closes the connection, which is all that is wanted
    private void testPooledConnection(URI watch) {
        sendAsync(
                newHttpRequestBuilder()
                        .uri(watch.resolve("/version").toString())
                        .timeout(10, TimeUnit.SECONDS)
                        .build(),
                String.class);
    }

    @Override
    public DerivedClientBuilder newBuilder() {
        return delegate.newBuilder();
    }

    @Override
    public HttpRequest.Builder newHttpRequestBuilder() {
        return delegate.newHttpRequestBuilder();
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, Class<T> type) {
        return delegate.sendAsync(request, type);
    }

    @Override
    public CompletableFuture<HttpResponse<AsyncBody>> consumeBytes(
            HttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        return delegate.consumeBytes(request, consumer);
    }

    @Override
    public boolean isClosed() {
        return delegate.isClosed();
    }

    @Override
    public void close() {
        delegate.close();
    }
}
