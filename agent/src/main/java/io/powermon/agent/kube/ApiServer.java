package io.powermon.agent.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Makes requests to the API server, through the JDK's HTTP client. The agent needs only three kinds. With the agent's
 * JVM options, the same requests through fabric8's client took 8 MiB more, which every node would pay.
 *
 * @param tokenFile read for each request, since the kubelet rotates it
 */
public record ApiServer(HttpClient http, URI address, Path tokenFile) {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final ObjectMapper JSON = new ObjectMapper();

    /** {@code credentials} holds {@code ca.crt} and {@code token}, as a pod's service account folder does. */
    public static ApiServer at(URI address, Path credentials) throws IOException {
        HttpClient http = HttpClient.newBuilder()
                // With HTTP/2, requests would go on using a connection that has silently died.
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(CaFileTrust.context(credentials.resolve("ca.crt")))
                .connectTimeout(TIMEOUT)
                // No callback blocks, so none needs a thread of its own.
                .executor(Runnable::run)
                .build();
        return new ApiServer(http, address, credentials.resolve("token"));
    }

    /** Its timeout covers the wait for the reply's headers. */
    public HttpRequest.Builder request(String path) throws IOException {
        return HttpRequest.newBuilder(address.resolve(path))
                .header("Authorization", "Bearer " + Files.readString(tokenFile).strip())
                .header("User-Agent", "powermon-agent")
                .timeout(TIMEOUT);
    }

    /** Server-side apply. Returns the object as it is now. */
    public String apply(String path, byte[] json) throws IOException, InterruptedException {
        return call(request(path + "?fieldManager=powermon-agent&force=true")
                .header("Content-Type", "application/apply-patch+yaml")
                .method("PATCH", HttpRequest.BodyPublishers.ofByteArray(json))
                .build());
    }

    /** Returns the reply's body, and throws for a refusal. */
    public String call(HttpRequest request) throws IOException, InterruptedException {
        HttpResponse<byte[]> reply = send(request);
        String body = new String(reply.body(), UTF_8);
        if (reply.statusCode() / 100 != 2) {
            throw new IOException("%s was answered with %d: %s"
                    .formatted(
                            request.method(),
                            reply.statusCode(),
                            body.startsWith("{")
                                    ? JSON.readTree(body).path("message").asText()
                                    : body));
        }
        return body;
    }

    /** Waits for the whole reply, for a limited time. */
    private HttpResponse<byte[]> send(HttpRequest request) throws IOException, InterruptedException {
        var reply = http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            return reply.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IOException("cannot reach " + address + ": " + e.getCause(), e.getCause());
        } catch (TimeoutException e) {
            throw new IOException(address + " stopped in the middle of a reply", e);
        } finally {
            reply.cancel(true);
        }
    }
}
