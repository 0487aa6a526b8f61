package io.powermon.meter.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.DeviceAddress;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.secret.Account;
import io.powermon.meter.secret.Destination;
import java.util.Base64;
import java.util.Map;
import java.util.Set;

/** Gets resources from one device during one poll: logs in, and follows redirects. */
final class HttpsService implements RedfishClient.Service, AutoCloseable {
    private final HttpsConnection connection;
    private final RedfishSession session;
    private final boolean usesSession;
    private final Limits limits;
    private final Set<DeviceAddress> origin;
    private boolean loggedInNow;

    HttpsService(Destination device, RedfishSession session, boolean usesSession, Limits limits) {
        this.connection = new HttpsConnection(device, limits);
        this.session = session;
        this.usesSession = usesSession;
        this.limits = limits;
        this.origin = Links.origin(device);
    }

    @Override
    public Resource get(String path) throws MeterFault {
        String at = path;
        for (int redirects = 0; redirects <= Limits.REDIRECTS; redirects++) {
            HttpReply reply = authorizedGet(at);
            if (reply.isSuccess()) {
                session.deleteLeftovers(connection, authorization());
                return new Resource(at, reply.json(at), origin);
            }
            if (!reply.isRedirect()) {
                throw reply.fault(at);
            }
            at = Links.resolve(requireNonNull(reply.location()), at, origin);
        }
        throw new MeterFault(
                Cause.Redirected, path + " redirects more than " + Limits.REDIRECTS + " times; update the firmware");
    }

    private HttpReply authorizedGet(String path) throws MeterFault {
        HttpReply reply = connection.get(path, authorization());
        if (reply.status() != 401 || !usesSession) {
            return reply;
        }
        session.abandon();
        if (loggedInNow) {
            throw new MeterFault(
                    Cause.LoginFailed, "it refused the token that it had just given; use Basic authentication");
        }
        return authorizedGet(path);
    }

    private Map<String, String> authorization() throws MeterFault {
        if (!usesSession) {
            // Sent unasked: some firmware takes Basic and does not advertise it.
            Account account = connection.device().account();
            byte[] pair = (account.username() + ":" + account.password()).getBytes(UTF_8);
            return Map.of("Authorization", "Basic " + Base64.getEncoder().encodeToString(pair));
        }
        if (!session.isOpenFor(connection.device())) {
            loggedInNow = true;
            session.open(connection, limits);
        }
        return session.headers();
    }

    @Override
    public void close() {
        connection.close();
    }
}
