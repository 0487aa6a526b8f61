package io.powermon.meter.redfish;

import static java.util.Objects.requireNonNullElse;

import io.powermon.energy.Printable;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.DeviceAddress;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.secret.Destination;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns what a device or a user names into a path on that same device, or refuses it. */
final class Links {
    static final String ROOT = "/redfish/v1/";
    static final Set<DeviceAddress> NO_ORIGIN = Set.of();

    private static final Pattern SESSIONS = Pattern.compile("/redfish/v1/(SessionService/)?Sessions/?");
    private static final Pattern SESSION = Pattern.compile("/redfish/v1/(SessionService/)?Sessions/\\w[\\w.-]*/?");

    private Links() {}

    /** The addresses by which a device's links may name it. */
    static Set<DeviceAddress> origin(Destination device) {
        return Set.copyOf(List.of(device.address(), DeviceAddress.of(device.socket())));
    }

    /** A path that a user gave. */
    static void checkConfigured(String path) throws MeterFault {
        if (!path.matches("/redfish/v1/[\\w./:~%+@-]+") || path.contains("..") || path.length() > Limits.LINK_LENGTH) {
            throw new MeterFault(Cause.InvalidSettings, "the path must lie under /redfish/v1/, with no query or `..`");
        }
    }

    /** A redirect, an {@code @odata.id} or a {@code nextLink}, found at {@code base}. */
    static String resolve(String link, String base, Set<DeviceAddress> origin) throws MeterFault {
        URI uri;
        try {
            uri = new URI(base)
                    .resolve(new URI(link.strip().replace(" ", "%20")))
                    .normalize();
        } catch (URISyntaxException e) {
            throw unusable(base);
        }
        if (uri.getScheme() != null || uri.getRawAuthority() != null) {
            requireSameOrigin(uri, origin);
        }
        String path = uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
        if (!path.matches("/redfish/[!-~]*") || path.length() > Limits.LINK_LENGTH) {
            throw unusable(base);
        }
        return path;
    }

    private static void requireSameOrigin(URI uri, Set<DeviceAddress> origin) throws MeterFault {
        if (uri.getScheme() != null && !uri.getScheme().equalsIgnoreCase("https")) {
            throw new MeterFault(
                    Cause.Redirected,
                    "it points to a URL that is not HTTPS, which is never followed; check its web server's settings");
        }
        DeviceAddress named;
        try {
            named = DeviceAddress.parse(requireNonNullElse(uri.getRawAuthority(), ""), 443);
        } catch (MeterFault e) {
            throw new MeterFault(
                    Cause.Redirected,
                    "it points to a URL with no plain host, which is never followed; check its web server's settings");
        }
        if (!origin.contains(named)) {
            throw new MeterFault(
                    Cause.Redirected,
                    "it points to " + Printable.of(named.host(), 64) + " port " + named.port()
                            + ", which is not followed; if that is the device, use it as the address, and allow it in the Secret");
        }
    }

    private static MeterFault unusable(String base) {
        return new MeterFault(
                Cause.BadReply, base + " leads to no Redfish path; check that Redfish is on, or give a path");
    }

    /** The only place that a POST may go. */
    static boolean isSessionCollection(String path) {
        return SESSIONS.matcher(path).matches();
    }

    /** The only kind of resource that a DELETE may name. An account has a {@code UserName} too. */
    static boolean isSession(String path) {
        return path.length() <= Limits.LINK_LENGTH && SESSION.matcher(path).matches();
    }

    static String withoutSlash(String path) {
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    static String lastSegment(String path) {
        String plain = withoutSlash(path);
        return plain.substring(plain.lastIndexOf('/') + 1);
    }
}
