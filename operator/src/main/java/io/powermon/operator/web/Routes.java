package io.powermon.operator.web;

import static io.powermon.operator.web.Route.Access.CALLER;
import static io.powermon.operator.web.Route.Access.CLUSTER;
import static io.powermon.operator.web.Route.Access.NAMESPACE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.powermon.ledger.tariff.Factor;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Lists every route with who may use it. Pages lie at the top, so that their links work below any prefix. */
@Singleton
class Routes {
    private static final String POLICY =
            "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'";

    private final Vertx vertx;
    private final List<Route> all;

    Routes(
            Vertx vertx,
            PageRoutes pages,
            LedgerSections sections,
            ReportRoutes reports,
            PodRoutes pods,
            BillingRoutes billing) {
        this.vertx = vertx;
        all = List.of(
                live("/", pages::overview),
                live("/live", pages::live),
                live("/problems", pages::problems),
                live("/nodes", pages::nodes),
                live("/node", pages::node),
                live("/budgets", pages::budgets),
                live("/group", pages::group),
                new Route("/sections/group", CLUSTER, false, sections::group),
                new Route("/pods", NAMESPACE, true, pages::pods),
                new Route("/history", CLUSTER, false, sections::energy),
                new Route("/sections/node", CLUSTER, false, sections::node),
                new Route("/waste", CLUSTER, false, pages::waste),
                new Route("/sections/waste", CLUSTER, false, sections::waste),
                new Route("/workloads", NAMESPACE, false, pages::workloads),
                new Route("/sections/workloads", NAMESPACE, false, sections::workloads),
                new Route("/workload", NAMESPACE, false, pages::workload),
                new Route("/sections/workload", NAMESPACE, false, sections::workload),
                new Route("/download", NAMESPACE, false, reports::download),
                new Route("/api/v1/report", NAMESPACE, false, reports::report),
                new Route("/api/v1/history", CLUSTER, false, reports::history),
                new Route("/months", NAMESPACE, false, pages::months),
                new Route("/sections/months", NAMESPACE, false, billing::monthsSection),
                new Route("/api/v1/months", NAMESPACE, false, billing::months),
                new Route("/api/v1/backup", Route.Access.BACKUP, false, billing::backup),
                new Route(
                        "/api/v1/tariffs/price",
                        Route.Access.TARIFF,
                        false,
                        request -> billing.load(request, Factor.price)),
                new Route(
                        "/api/v1/tariffs/co2",
                        Route.Access.TARIFF,
                        false,
                        request -> billing.load(request, Factor.co2)),
                new Route(
                        "/api/v1/tariffs/pue",
                        Route.Access.TARIFF,
                        false,
                        request -> billing.load(request, Factor.pue)),
                new Route("/api/v1/pods", NAMESPACE, true, pods::pods),
                file("/api/v1/openapi.json", "application/json", "page/openapi.json"),
                file("/page.css", "text/css", "page/page.css"),
                file("/page.js", "text/javascript", "page/page.js"),
                file("/icon.svg", "image/svg+xml", "page/icon.svg"),
                file("/htmx.js", "text/javascript", "META-INF/resources/webjars/htmx.org/2.0.8/dist/htmx.min.js"));
    }

    List<Route> all() {
        return all;
    }

    private static Route live(String path, Handler<RoutingContext> handler) {
        return new Route(path, CLUSTER, true, handler);
    }

    private static Route file(String path, String type, String resource) {
        return new Route(path, CALLER, false, request -> Responses.send(request.response(), 200, type, read(resource)));
    }

    private static String read(String resource) {
        try (InputStream in = requireNonNull(Routes.class.getClassLoader().getResourceAsStream(resource), resource)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code first} sees every request, and {@code guard} those of one route. Together they must set the {@link Viewer}. */
    Handler<HttpServerRequest> router(Handler<RoutingContext> first, BiConsumer<Route, RoutingContext> guard) {
        Router router = Router.router(vertx);
        router.route().handler(first);
        for (Route route : all) {
            router.route(route.method(), route.path())
                    .handler(request -> guard.accept(route, request))
                    .blockingHandler(route.handler(), false);
        }
        router.route().failureHandler(Errors::sendFailure);
        Map.of(
                        400,
                        "the URL has a malformed % escape",
                        404,
                        "there is no such page",
                        405,
                        "tariffs take PUT, and all else GET")
                .forEach((status, message) ->
                        router.errorHandler(status, request -> Errors.send(request, status, message)));
        return request -> {
            request.response()
                    .putHeader("Content-Security-Policy", POLICY)
                    .putHeader("X-Content-Type-Options", "nosniff")
                    .putHeader("Cache-Control", "no-store")
                    // The page's script tells our replies from a proxy's by this.
                    .putHeader("Powermon-Page", "1");
            if (request.method().equals(HttpMethod.PUT)) {
                Upload.hold(vertx, request);
            }
            router.handle(request);
        };
    }
}
