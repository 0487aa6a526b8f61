package io.powermon.operator.web;

import io.powermon.operator.access.Authorizer;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.config.PageServiceConfig;
import io.powermon.operator.kube.LeaderAddress;
import io.powermon.operator.scheduling.Scheduler;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listener behind the page's Service. Every request needs a token. */
@Singleton
class ServiceServer {
    private static final Logger LOG = LoggerFactory.getLogger(ServiceServer.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);

    /** So that idle connections cannot take the memory that monitoring needs. */
    private static final int MOST_CONNECTIONS = 500;

    /** An SSO's token can list many groups, and comes beside the proxy's cookies. */
    private static final int MOST_HEADER_BYTES = 32 * 1024;

    private final Vertx vertx;
    private final PageServiceConfig config;
    private final Routes routes;
    private final TokenGuard guard;
    private final LeaderAddress leader;
    private final AtomicInteger connections = new AtomicInteger();
    private volatile @Nullable Listener listener;
    private String lastProblem = "";

    private record Tls(Buffer certificate, Buffer key) {}

    private record Listener(HttpServer server, Optional<Tls> tls, LeaderProxy proxy) {}

    ServiceServer(Vertx vertx, OperatorConfig operator, Routes routes, Authorizer authorizer, LeaderAddress leader) {
        this.vertx = vertx;
        this.routes = routes;
        this.leader = leader;
        config = operator.service();
        guard = new TokenGuard(authorizer);
    }

    void start(Scheduler scheduler, int port) {
        scheduler.repeat("the page's listener", PERIOD, () -> keepListening(port));
        scheduler.repeat("the leader's address", PERIOD, leader::refresh);
    }

    /** A Secret can come late, and is renewed in place. A bad one leaves the last good one in use. */
    private void keepListening(int port) {
        try {
            Optional<Tls> tls = readTls();
            Listener before = listener;
            if (before == null || !before.tls.equals(tls)) {
                HttpServer server = before == null ? listen(port, tls) : renew(before.server, tls);
                listener = new Listener(server, tls, new LeaderProxy(vertx, port, tls.map(Tls::certificate)));
                if (before != null) {
                    before.proxy.close();
                }
            }
            lastProblem = "";
        } catch (IOException | CompletionException e) {
            if (!lastProblem.equals(e.toString())) {
                lastProblem = e.toString();
                LOG.warn(
                        "the page's Service cannot use port {} or its TLS Secret, and will try again: {}",
                        port,
                        lastProblem);
            }
        }
    }

    private Optional<Tls> readTls() throws IOException {
        Path folder = config.tlsFolder().orElse(null);
        return folder == null
                ? Optional.empty()
                : Optional.of(new Tls(
                        Buffer.buffer(Files.readAllBytes(folder.resolve("tls.crt"))),
                        Buffer.buffer(Files.readAllBytes(folder.resolve("tls.key")))));
    }

    private static HttpServerOptions options(Optional<Tls> tls) {
        HttpServerOptions options = PageServer.options().setMaxHeaderSize(MOST_HEADER_BYTES);
        tls.ifPresent(own -> options.setSsl(true)
                .setKeyCertOptions(
                        new PemKeyCertOptions().setCertValue(own.certificate).setKeyValue(own.key)));
        return options;
    }

    private HttpServer listen(int port, Optional<Tls> tls) {
        return await(vertx.createHttpServer(options(tls))
                .connectionHandler(this::count)
                .invalidRequestHandler(Errors::sendUnreadable)
                .requestHandler(routes.router(request -> guard.authenticate(request, request::next), this::authorize))
                .listen(port, config.address()));
    }

    private static HttpServer renew(HttpServer server, Optional<Tls> tls) {
        await(server.updateSSLOptions(options(tls).getSslOptions()));
        return server;
    }

    private static <T> T await(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    private void count(HttpConnection connection) {
        connection.closeHandler(closed -> connections.decrementAndGet());
        if (connections.incrementAndGet() > MOST_CONNECTIONS) {
            connection.close();
        }
    }

    private void authorize(Route route, RoutingContext request) {
        guard.authorize(route, request, viewer -> {
            Listener own = listener;
            Optional<String> address = leader.get();
            if (!route.needsLeader() || !leader.isAnother()) {
                viewer.admit(request);
            } else if (own != null && address.isPresent() && !LeaderProxy.wasPassedOn(request)) {
                own.proxy.passOn(request, address.get());
            } else {
                Errors.send(request, 503, "the leading replica is changing; try again in a few seconds");
            }
        });
    }
}
