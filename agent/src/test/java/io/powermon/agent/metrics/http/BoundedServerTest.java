package io.powermon.agent.metrics.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundedServerTest {
    private BoundedServer server;

    @BeforeEach
    void start() throws IOException {
        server = new BoundedServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Map.of(
                        "/livez",
                        () -> Response.text(200, "ok"),
                        "/big",
                        () -> Response.text(200, "x".repeat(4_000_000))));
        new Thread(server::serve).start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private Socket connect(String request) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(request.getBytes(US_ASCII));
        return socket;
    }

    private String ask(String request) throws IOException {
        try (Socket socket = connect(request)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET /livez?verbose HTTP/1.1, 200",
        "HEAD /livez HTTP/1.0, 200",
        "GET /other HTTP/1.1, 404",
        "POST /livez HTTP/1.1, 405",
        "hello, 400"
    })
    void answers(String line, int status) throws IOException {
        assertThat(ask(line + "\r\nHost: x\r\n\r\n")).startsWith("HTTP/1.1 " + status);
    }

    @Test
    void refusesAnOversizedRequest() throws IOException {
        assertThat(ask("x".repeat(Router.MAX_REQUEST_BYTES))).startsWith("HTTP/1.1 431");
    }

    @Test
    void aClientThatDoesNotReadHoldsUpNobody() throws IOException {
        try (Socket slow = connect("GET /big HTTP/1.1\r\n\r\n")) {
            assertThat(ask("GET /livez HTTP/1.1\r\n\r\n")).endsWith("\r\n\r\nok\n");
            assertThat(slow.getInputStream().readAllBytes().length).isGreaterThan(4_000_000);
        }
    }
}
