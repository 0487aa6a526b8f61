package io.powermon.operator.web;

import io.powermon.operator.access.Authorizer;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.scheduling.Scheduler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The HTTP server for the page and the reports. It listens only on loopback, so access takes Kubernetes' own permission
 * to port-forward.
 */
@Singleton
public class PageServer {
    private static final Logger LOG = LoggerFactory.getLogger(PageServer.class);

    /** A site that points its own name at 127.0.0.1 must not be able to read a forwarded port. */
    private static final Pattern OWN_HOST =
            Pattern.compile("(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d{1,5})?", Pattern.CASE_INSENSITIVE);

    /**
     * Linux wakes a writer when a third of the buffer is free, and would grow the buffer to 4 MB. A slow client would then
     * look for minutes like one that reads nothing.
     */
    private static final int SEND_BUFFER_BYTES = 128 * 1024;

    private final Vertx vertx;
    private final OperatorConfig config;
    private final Routes routes;
    private final Instance<ServiceServer> service;
    private final Instance<Authorizer> authorizer;

    PageServer(
            Vertx vertx,
            OperatorConfig config,
            Routes routes,
            Instance<ServiceServer> service,
            Instance<Authorizer> authorizer) {
        this.authorizer = authorizer;
        this.vertx = vertx;
        this.config = config;
        this.routes = routes;
        this.service = service;
    }

    /** Starts the Service's listener too, if that is on. */
    public void start(Scheduler scheduler) {
        int port = config.pagePort();
        vertx.createHttpServer(options())
                .invalidRequestHandler(Errors::sendUnreadable)
                .requestHandler(routes.router(PageServer::admitOwnHost, this::authorize))
                .listen(port, "127.0.0.1")
                .onFailure(e -> LOG.warn("there is no page, since port {} cannot be used: {}", port, e.getMessage()));
        config.service().port().ifPresent(servicePort -> service.get().start(scheduler, servicePort));
    }

    /** The permission to port-forward is one to read. It must not change bills, or give a copy of the ledger. */
    private void authorize(Route route, RoutingContext request) {
        if (route.ownPermission().isEmpty()) {
            request.next();
        } else if (config.service().port().isEmpty()) {
            throw new HttpRefusal(
                    403, "this needs a token, which the operator checks only with page.service.enabled in the chart");
        } else {
            var guard = new TokenGuard(authorizer.get());
            guard.authenticate(request, () -> {
                try {
                    guard.authorize(route, request, viewer -> viewer.admit(request));
                } catch (HttpRefusal e) {
                    request.fail(e);
                }
            });
        }
    }

    private static void admitOwnHost(RoutingContext request) {
        List<String> hosts = request.request().headers().getAll("Host");
        if (hosts.size() != 1 || !OWN_HOST.matcher(hosts.get(0)).matches()) {
            throw new HttpRefusal(403, "the Host header must be localhost or 127.0.0.1; use kubectl port-forward");
        }
        Viewer.PORT_FORWARD.admit(request);
    }

    static HttpServerOptions options() {
        return new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setCompressionSupported(true)
                .setCompressionLevel(1)
                .setSendBufferSize(SEND_BUFFER_BYTES)
                .setIdleTimeout(600);
    }
}
