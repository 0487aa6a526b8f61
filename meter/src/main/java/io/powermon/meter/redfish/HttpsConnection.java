package io.powermon.meter.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.secret.Destination;
import java.io.IOException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one poll, within its limits. The connection ends with the poll, since BMCs have few of them and some
 * cope badly with long ones. The next poll resumes the TLS session.
 */
final class HttpsConnection implements AutoCloseable {
    private static final Http1Config HTTP = Http1Config.custom()
            .setMaxHeaderCount(64)
            .setMaxLineLength(4096)
            .setBufferSize(2048)
            .build();
    private static final HttpRequestExecutor EXECUTOR = new HttpRequestExecutor();
    /** A socket's own timeout starts anew with each byte, so this closes the sockets that are overdue. */
    private static final ScheduledThreadPoolExecutor DEADLINES = new ScheduledThreadPoolExecutor(1, task -> {
        var thread = new Thread(task, "deadlines");
        thread.setDaemon(true);
        return thread;
    });

    static {
        DEADLINES.setRemoveOnCancelPolicy(true);
    }

    private final Destination device;
    private final Limits limits;
    private final long endNanos;
    private int requests;
    private @Nullable Open open;

    private record Open(Socket tcp, SSLSocket tls, DefaultBHttpClientConnection http) {}

    private interface Io<T> {
        T run() throws IOException, HttpException, MeterFault;
    }

    HttpsConnection(Destination device, Limits limits) {
        this.device = device;
        this.limits = limits;
        this.endNanos = System.nanoTime() + limits.poll().toNanos();
    }

    Destination device() {
        return device;
    }

    HttpReply get(String path, Map<String, String> headers) throws MeterFault {
        boolean kept = open != null;
        try {
            return send(Method.GET, path, headers, null);
        } catch (MeterFault e) {
            if (kept && e.cause() == Cause.Unreachable) {
                return send(Method.GET, path, headers, null); // the device had closed the connection
            }
            throw e;
        }
    }

    /** Connects anew, so that a request that cannot be repeated does not meet a connection that has died. */
    void reconnect() throws MeterFault {
        close();
        connect();
    }

    HttpReply postLogin(String path, String json) throws MeterFault {
        if (!Links.isSessionCollection(path)) {
            throw new MeterFault(Cause.BadReply, "its login URL is not a session collection; use Basic authentication");
        }
        return send(Method.POST, path, Map.of(), json.getBytes(UTF_8));
    }

    HttpReply deleteSession(String path, Map<String, String> headers) throws MeterFault {
        if (!Links.isSession(path)) {
            throw new IllegalArgumentException("not a session");
        }
        return send(Method.DELETE, path, headers, null);
    }

    private HttpReply send(Method method, String path, Map<String, String> headers, byte @Nullable [] body)
            throws MeterFault {
        if (++requests > Limits.REQUESTS) {
            throw new MeterFault(
                    Cause.BadReply, "finding the reading takes over " + Limits.REQUESTS + " requests; give a path");
        }
        var request = new BasicClassicHttpRequest(method, (String) null);
        request.setPath(path);
        request.addHeader("Host", device.address().toString().replaceFirst(":443$", ""));
        request.addHeader("Accept", "application/json");
        request.addHeader("OData-Version", "4.0");
        request.addHeader("User-Agent", "powermon-meter");
        headers.forEach(request::addHeader);
        if (body != null) {
            request.addHeader("Content-Type", "application/json");
            request.addHeader("Content-Length", body.length);
            request.setEntity(new ByteArrayEntity(body, ContentType.APPLICATION_JSON));
        }
        Open connection = open == null ? connect() : open;
        return within(limits.request(), connection.tcp, () -> {
            var context = HttpCoreContext.create();
            ClassicHttpResponse response = EXECUTOR.execute(request, connection.http, context);
            HttpEntity entity = response.getEntity();
            byte[] content = entity == null ? new byte[0] : entity.getContent().readNBytes(Limits.BODY_BYTES + 1);
            if (content.length > Limits.BODY_BYTES) {
                throw new MeterFault(
                        Cause.BadReply, path + " is larger than 256 KiB; give the path of a smaller resource");
            }
            if (!DefaultConnectionReuseStrategy.INSTANCE.keepAlive(request, response, context)) {
                close();
            }
            return new HttpReply(
                    response.getCode(),
                    header(response, "Location"),
                    header(response, "X-Auth-Token"),
                    header(response, "Retry-After"),
                    content);
        });
    }

    private static @Nullable String header(ClassicHttpResponse response, String name) {
        Header header = response.getFirstHeader(name);
        return header == null ? null : header.getValue();
    }

    private Open connect() throws MeterFault {
        var tcp = new Socket(Proxy.NO_PROXY);
        Open made = within(limits.connect().multipliedBy(2), tcp, () -> {
            SSLSocket tls = device.connect(tcp, limits.connect());
            var http = new DefaultBHttpClientConnection(HTTP);
            http.bind(tls);
            return new Open(tcp, tls, http);
        });
        open = made;
        return made;
    }

    /** Any failure ends the connection, since part of a reply may be left in it. */
    private <T> T within(Duration limit, Socket tcp, Io<T> io) throws MeterFault {
        long start = System.nanoTime();
        long allowed = Math.min(limit.toNanos(), endNanos - start);
        Future<?> deadline = DEADLINES.schedule(() -> closeQuietly(tcp), allowed, TimeUnit.NANOSECONDS);
        try {
            return io.run();
        } catch (IOException | HttpException | MeterFault e) {
            open = null;
            closeQuietly(tcp);
            if (e instanceof SocketTimeoutException || System.nanoTime() - start >= allowed) {
                throw new MeterFault(
                        Cause.Timeout,
                        device.address()
                                + " did not answer in time; check the route and the firewall, or restart the device's controller");
            }
            throw faultOf(e);
        } finally {
            deadline.cancel(false);
        }
    }

    private MeterFault faultOf(Exception e) {
        if (e instanceof MeterFault fault) {
            return fault;
        }
        if (e instanceof HttpException
                || e instanceof MessageConstraintException
                || e instanceof MalformedChunkCodingException) {
            return new MeterFault(
                    Cause.BadReply, "its reply is not valid HTTP, or has too long a header; check the address");
        }
        String detail =
                e instanceof java.net.SocketException ? String.valueOf(e.getMessage()) : "the connection ended early";
        return new MeterFault(
                Cause.Unreachable,
                "cannot reach " + device.address() + " (" + detail + "); check the address, and that Redfish is on");
    }

    private static void closeQuietly(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // it is closed all the same
        }
    }

    @Override
    public void close() {
        Open last = open;
        open = null;
        if (last != null) {
            // Without TLS's own goodbye, servers drop the session. Closing the TLS socket would wait for theirs.
            Future<?> deadline = DEADLINES.schedule(() -> closeQuietly(last.tcp), 1, TimeUnit.SECONDS);
            try {
                last.tls.shutdownOutput();
            } catch (IOException e) {
                // the device has gone already
            } finally {
                deadline.cancel(false);
                closeQuietly(last.tcp);
            }
        }
    }
}
