package io.powermon.operator.web;

import static java.util.Objects.requireNonNullElse;

import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.web.view.Frame;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an error in the form that its reader needs: JSON under {@code /api/}, a page for a browser, and else text. */
final class Errors {
    private static final Logger LOG = LoggerFactory.getLogger(Errors.class);

    private Errors() {}

    static void send(RoutingContext request, int status, String message) {
        HttpServerResponse response = request.response();
        if (status == 401) {
            response.putHeader("WWW-Authenticate", "Bearer");
        } else if (status == 429) {
            response.putHeader("Retry-After", "10");
        }
        if (requireNonNullElse(request.request().path(), "").startsWith("/api/")) {
            sendJson(response, status, message);
        } else if (requireNonNullElse(request.request().getHeader("Accept"), "").contains("text/html")) {
            boolean isTenant = request.get(TokenGuard.CALLER) != null && status == 403;
            Responses.html(
                    response,
                    status,
                    isTenant && Requests.query(request).get("namespace").isEmpty()
                            ? Templates.welcome(new Frame("Welcome", false, ""))
                            : Templates.error(
                                    new Frame("Error " + status, Viewer.seesCluster(request), ""), message, isTenant));
        } else {
            Responses.send(response, status, "text/plain", message + "\n");
        }
    }

    private static void sendJson(HttpServerResponse response, int status, String message) {
        Responses.send(
                response,
                status,
                "application/json",
                JsonObject.of("status", status, "error", message).encode() + "\n");
    }

    /** Its path is not known, and may be the API's. */
    static void sendUnreadable(HttpServerRequest request) {
        sendJson(request.response(), 400, "the request is not HTTP, or its address or headers are too long");
        request.connection().close();
    }

    static void sendFailure(RoutingContext request) {
        Throwable failure =
                request.failure() instanceof CompletionException wrapper ? wrapper.getCause() : request.failure();
        if (failure instanceof HttpRefusal refusal) {
            send(request, refusal.status(), String.valueOf(refusal.getMessage()));
        } else if (request.statusCode() >= 400 && request.statusCode() < 500) {
            send(
                    request,
                    request.statusCode(),
                    "the request is malformed; check its Host header and the URL's % escapes");
        } else {
            LOG.error("a request failed", failure);
            send(request, 500, "the request failed; see the operator's log");
        }
    }
}
