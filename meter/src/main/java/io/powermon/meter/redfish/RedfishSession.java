package io.powermon.meter.redfish;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.secret.Account;
import io.powermon.meter.secret.Destination;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The one session that the meter may hold on a device. Callers take turns. */
public final class RedfishSession {
    private static final String USUAL_COLLECTION = "/redfish/v1/SessionService/Sessions";
    private static final int MAX_LEFTOVERS = 4;

    private volatile @Nullable Held held;
    /** Sessions that an earlier process opened, or whose token stopped working. */
    private final List<String> leftovers = new CopyOnWriteArrayList<>();

    private record Held(
            Destination device, String token, @Nullable String path) {
        Map<String, String> headers() {
            return Map.of("X-Auth-Token", token);
        }

        @Override
        public String toString() {
            return "Held";
        }
    }

    /** For a successor to delete. Never a path that gives the token away. */
    public @Nullable String path() {
        Held now = held;
        if (now == null) {
            return leftovers.stream().findFirst().orElse(null);
        }
        return now.path == null || now.path.contains(now.token) ? null : now.path;
    }

    public void inherit(String path) {
        Held now = held;
        if (Links.isSession(path)
                && !leftovers.contains(path)
                && leftovers.size() < MAX_LEFTOVERS
                && (now == null || !path.equals(now.path))) {
            leftovers.add(path);
        }
    }

    boolean isOpenFor(Destination device) {
        Held now = held;
        return now != null && now.device.credentials() == device.credentials();
    }

    Map<String, String> headers() {
        return requireNonNull(held).headers();
    }

    /** After its token was refused. The device may still count the session. */
    void abandon() {
        Held last = requireNonNull(held);
        held = null;
        if (last.path != null && !last.path.contains(last.token)) {
            inherit(last.path);
        }
    }

    void open(HttpsConnection connection, Limits limits) throws MeterFault {
        Destination device = connection.device();
        Account account = device.account();
        HttpReply root = connection.get(Links.ROOT, Map.of());
        String link = root.isSuccess()
                ? root.json(Links.ROOT).at("/Links/Sessions/@odata.id").asText("")
                : "";
        String collection = link.isEmpty() ? USUAL_COLLECTION : Links.resolve(link, Links.ROOT, Links.origin(device));
        if (held != null) {
            connection.close();
            close(limits);
        }
        HttpReply reply = logIn(connection, collection, account);
        if (reply.isRedirect()) {
            collection = Links.resolve(requireNonNull(reply.location()), collection, Links.origin(device));
            reply = logIn(connection, collection, account);
        }
        if (!reply.isSuccess()) {
            MeterFault fault = reply.fault(collection);
            // Some devices answer a wrong password with 400 or 403, and count it all the same.
            boolean refused = (reply.status() == 400 || reply.status() == 403) && fault.cause() != Cause.SessionLimit;
            throw refused
                    ? new MeterFault(
                            Cause.LoginRefused,
                            "it refused the login; correct the Secret's username and password (its spaces count)")
                    : fault;
        }
        if (reply.token() == null || !reply.token().matches("[!-~]{1,1024}")) {
            throw new MeterFault(Cause.LoginFailed, "its login gave no token; use Basic authentication");
        }
        String path = pathOf(reply, collection, device);
        held = new Held(device, reply.token(), path);
        if (path != null) {
            leftovers.remove(path); // the device has used the number again
        }
    }

    private static HttpReply logIn(HttpsConnection connection, String collection, Account account) throws MeterFault {
        String body = JsonNodeFactory.instance
                .objectNode()
                .put("UserName", account.username())
                .put("Password", account.password())
                .toString();
        connection.reconnect();
        try {
            return connection.postLogin(collection, body);
        } catch (MeterFault e) {
            if (!Links.isSessionCollection(collection)) {
                throw e;
            }
            throw new MeterFault(
                    Cause.LoginFailed,
                    "it did not answer the login, and may have opened a session; use Basic authentication, or restart the BMC");
        }
    }

    private static @Nullable String pathOf(HttpReply login, String collection, Destination device) {
        try {
            String link = login.location() != null
                    ? login.location()
                    : login.json(collection).path("@odata.id").asText("");
            // Only the path counts: a BMC may name itself by a host that the meter does not use.
            String path = Links.resolve(link.replaceFirst("^https?://[^/]*", ""), collection, Links.origin(device));
            return Links.isSession(path) ? path : null;
        } catch (MeterFault e) {
            return null;
        }
    }

    /** Deletes those that are still the account's own. A number may have passed to someone else. */
    void deleteLeftovers(HttpsConnection connection, Map<String, String> authorization) throws MeterFault {
        for (String path : List.copyOf(leftovers)) {
            HttpReply session = connection.get(path, authorization);
            leftovers.remove(path);
            if (session.isSuccess()
                    && session.json(path)
                            .path("UserName")
                            .asText("")
                            .equals(connection.device().account().username())) {
                connection.deleteSession(path, authorization);
            }
        }
    }

    /** Logs out, under the Secret that logged in. A session that cannot be deleted now is left for the next login. */
    public void close(Limits limits) {
        Held last = held;
        if (last == null) {
            return;
        }
        abandon();
        if (last.path != null) {
            try (var connection = new HttpsConnection(last.device, limits)) {
                HttpReply reply = connection.deleteSession(last.path, last.headers());
                if (reply.isSuccess() || reply.status() == 404) {
                    leftovers.remove(last.path);
                }
            } catch (MeterFault e) {
                // it stays among the leftovers
            }
        }
    }
}
