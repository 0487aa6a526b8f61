package io.powermon.meter.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.secret.Account;
import io.powermon.meter.secret.Destination;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gets resources from one device during one poll: logs in, follows redirects and pages, and checks every link. */
final class RedfishClient implements AutoCloseable {
    private final HttpsConnection connection;
    private final RedfishSession session;
    private final boolean usesSession;
    private final Limits limits;
    private boolean loggedInNow;

    RedfishClient(Destination device, RedfishSession session, boolean usesSession, Limits limits) {
        this.connection = new HttpsConnection(device, limits);
        this.session = session;
        this.usesSession = usesSession;
        this.limits = limits;
    }

    Resource get(String path) throws MeterFault {
        String at = path;
        for (int redirects = 0; redirects <= Limits.REDIRECTS; redirects++) {
            HttpReply reply = authorizedGet(at);
            if (reply.isSuccess()) {
                session.deleteLeftovers(connection, authorization());
                return new Resource(at, reply.json(at), connection.device());
            }
            if (!reply.isRedirect()) {
                throw reply.fault(at);
            }
            at = Links.resolve(requireNonNull(reply.location()), at, connection.device());
        }
        throw new MeterFault(
                Cause.Redirected, path + " redirects more than " + Limits.REDIRECTS + " times; update the firmware");
    }

    /** Returns an empty resource where there is no link, or the link leads nowhere. */
    Resource find(@Nullable String path) throws MeterFault {
        try {
            if (path != null) {
                return get(path);
            }
        } catch (MeterFault e) {
            if (e.cause() != Cause.NotFound) {
                throw e;
            }
        }
        return new Resource(requireNonNullElse(path, Links.ROOT), MissingNode.getInstance(), connection.device());
    }

    List<String> members(@Nullable String collection) throws MeterFault {
        Set<String> members = new LinkedHashSet<>();
        Resource page = find(collection);
        for (int pages = 1; ; pages++) {
            members.addAll(page.links("/Members"));
            String next = page.link("/Members@odata.nextLink");
            if (members.size() > Limits.MEMBERS || (next != null && pages == Limits.PAGES)) {
                throw new MeterFault(
                        Cause.BadReply,
                        "%s has over %d pages or %d members; give a path"
                                .formatted(collection, Limits.PAGES, Limits.MEMBERS));
            }
            if (next == null) {
                return List.copyOf(members);
            }
            page = get(next);
        }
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
