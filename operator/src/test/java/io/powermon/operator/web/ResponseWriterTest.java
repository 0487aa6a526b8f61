package io.powermon.operator.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** On a real socket, with time running 15 times as fast. */
class ResponseWriterTest {
    private static final Duration PATIENCE = Duration.ofSeconds(4);
    private static final int BYTES_PER_TENTH_OF_A_SECOND = 15_000;

    private final Vertx vertx = Vertx.vertx();
    private final CompletableFuture<IOException> failure = new CompletableFuture<>();

    @AfterEach
    void stop() {
        vertx.close();
    }

    private Socket askForAnEndlessReply() throws IOException {
        int port = vertx.createHttpServer(PageServer.options())
                .requestHandler(request -> new Thread(() -> writeUntilItFails(request.response())).start())
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        var socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.getOutputStream().write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
        return socket;
    }

    private void writeUntilItFails(HttpServerResponse response) {
        var body = new ResponseWriter(response, PATIENCE);
        try {
            while (true) {
                body.write("x".repeat(1000));
            }
        } catch (IOException e) {
            failure.complete(e);
        }
    }

    @Test
    void aSlowClientIsServedUntilItStopsReading() throws Exception {
        try (Socket client = askForAnEndlessReply()) {
            for (int tenth = 0; tenth < 15 * PATIENCE.toSeconds(); tenth++) {
                client.getInputStream().skipNBytes(BYTES_PER_TENTH_OF_A_SECOND);
                Thread.sleep(100); // the client's pace, not a wait for anything
            }
            assertThat(failure).isNotDone();
            assertThat(failure).succeedsWithin(Duration.ofMinutes(3));
        }
    }

    @Test
    void aClientThatReadsInBurstsMayPauseForLonger() throws Exception {
        try (Socket client = askForAnEndlessReply()) {
            client.getInputStream().skipNBytes(4 << 20);
            Thread.sleep(PATIENCE.plusSeconds(2).toMillis()); // the client's pace, not a wait for anything

            assertThat(failure).isNotDone();
        }
    }
}
