package io.powermon.operator.web;

import io.powermon.operator.access.HttpRefusal;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Reads a request's body, within a size and a time, and only once the request is allowed. */
final class Upload {
    private static final Duration LONGEST = Duration.ofSeconds(60);
    /** A client that is still sending would miss the reply if the connection closed at once. */
    private static final Duration DRAIN = Duration.ofSeconds(2);

    private Upload() {}

    /** Call it as the request arrives. After the reply, the rest of the body is dropped with the connection. */
    static void hold(Vertx vertx, HttpServerRequest request) {
        request.pause();
        request.response().putHeader("Connection", "close").bodyEndHandler(ended -> {
            request.handler(dropped -> {}).resume();
            vertx.setTimer(DRAIN.toMillis(), timer -> request.connection().close());
        });
    }

    /** Blocks. It throws a {@link HttpRefusal} past a limit. */
    static byte[] read(HttpServerRequest request, int mostBytes) {
        var tooLarge = new HttpRefusal(413, "the file is over " + (mostBytes >> 20) + " MiB; load it in parts");
        String length = request.getHeader("Content-Length");
        if (length != null && Long.parseLong(length) > mostBytes) {
            throw tooLarge;
        }
        var body = new ByteArrayOutputStream();
        var done = new CompletableFuture<byte[]>();
        request.handler(part -> {
                    if (body.size() + part.length() > mostBytes) {
                        done.completeExceptionally(tooLarge);
                    } else {
                        body.writeBytes(part.getBytes());
                    }
                })
                .exceptionHandler(done::completeExceptionally)
                .endHandler(end -> done.complete(body.toByteArray()))
                .resume();
        if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
            request.response().writeContinue();
        }
        try {
            return done.orTimeout(LONGEST.toSeconds(), TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof HttpRefusal refusal
                    ? refusal
                    : new HttpRefusal(408, "the file did not arrive whole within " + LONGEST.toSeconds() + " s");
        }
    }
}
