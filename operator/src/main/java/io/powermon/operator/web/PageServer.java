package io.powermon.operator.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.powermon.operator.config.OperatorConfig;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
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

    private static final String POLICY =
            "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'";

    /**
     * Linux wakes a writer when a third of the buffer is free, and would grow the buffer to 4 MB. A slow client would then
     * look for minutes like one that reads nothing.
     */
    private static final int SEND_BUFFER_BYTES = 128 * 1024;

    private final Vertx vertx;
    private final int port;
    private final PageRoutes page;
    private final LedgerRoutes ledger;

    PageServer(Vertx vertx, OperatorConfig config, PageRoutes page, LedgerRoutes ledger) {
        this.vertx = vertx;
        this.page = page;
        this.ledger = ledger;
        port = config.pagePort();
    }

    public void start() {
        Router router = Router.router(vertx);
        router.get("/").blockingHandler(page::page, false);
        router.get("/live").blockingHandler(page::live, false);
        router.get("/problems").blockingHandler(page::problems, false);
        router.get("/history").handler(ledger::energy);
        router.get("/api/v1/report").handler(ledger::report);
        serve(router, "/page.css", "text/css", "page/page.css");
        serve(router, "/icon.svg", "image/svg+xml", "page/icon.svg");
        serve(router, "/htmx.js", "text/javascript", "META-INF/resources/webjars/htmx.org/2.0.8/dist/htmx.min.js");
        router.errorHandler(
                400, request -> Responses.text(request.response(), 400, "the URL has a malformed % escape"));
        vertx.createHttpServer(options())
                .requestHandler(request -> {
                    request.response()
                            .putHeader("Content-Security-Policy", POLICY)
                            .putHeader("X-Content-Type-Options", "nosniff")
                            .putHeader("Cache-Control", "no-store");
                    List<String> hosts = request.headers().getAll("Host");
                    if (hosts.size() == 1 && OWN_HOST.matcher(hosts.get(0)).matches()) {
                        router.handle(request);
                    } else {
                        Responses.text(
                                request.response(),
                                403,
                                "the Host header must be localhost or 127.0.0.1; use kubectl port-forward");
                    }
                })
                .listen(port, "127.0.0.1")
                .onFailure(e -> LOG.warn("there is no page, since port {} cannot be used: {}", port, e.getMessage()));
    }

    static HttpServerOptions options() {
        return new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setCompressionSupported(true)
                .setCompressionLevel(1)
                .setSendBufferSize(SEND_BUFFER_BYTES)
                .setIdleTimeout(600);
    }

    private static void serve(Router router, String path, String type, String resource) {
        router.get(path)
                .blockingHandler(
                        request -> Responses.send(request.response(), 200, type, readResource(resource)), false);
    }

    private static String readResource(String name) {
        try (InputStream in = requireNonNull(PageServer.class.getClassLoader().getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
