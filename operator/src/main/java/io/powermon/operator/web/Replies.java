package io.powermon.operator.web;

import io.vertx.core.http.HttpServerResponse;

/** Whole replies. */
final class Replies {
    private Replies() {}

    static void text(HttpServerResponse response, int status, String message) {
        send(response, status, "text/plain", message + "\n");
    }

    static void send(HttpServerResponse response, int status, String type, String body) {
        if (!response.closed()) {
            response.setStatusCode(status)
                    .putHeader("Content-Type", type + "; charset=utf-8")
                    .end(body);
        }
    }
}
