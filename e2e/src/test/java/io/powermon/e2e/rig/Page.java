package io.powermon.e2e.rig;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.testing.Table;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The operator's page and reports, on a port of loopback. */
public record Page(int port) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Every test's energy, even if a month ends while it runs. */
    public static final String ALL_TIME = "from=2020-01-01&to=2100-01-01";

    public Page() {
        this(Daemon.freePort());
    }

    public String jvmOption() {
        return "-Dpowermon.page-port=" + port;
    }

    public String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    public HttpResponse<String> get(String path) {
        try {
            return HTTP.send(
                    HttpRequest.newBuilder(URI.create(url(path)))
                            .timeout(Duration.ofMinutes(10))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public Table report(String query) {
        HttpResponse<String> reply = get("/api/v1/report?format=csv&" + ALL_TIME + "&" + query);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return Table.parse(reply.body());
    }
}
