package io.powermon.meter.poll;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.DeviceAddress;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.redfish.RedfishSession;
import io.powermon.meter.secret.Credentials;
import io.powermon.meter.secret.Destination;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Polls one server or PDU. Callers take turns, and close it to end its session. */
public final class Probe implements AutoCloseable {
    /** Longer than any lockout that a few bad logins are known to cause. */
    public static final Duration LOGIN_WAIT = Duration.ofMinutes(15);

    private final Devices devices;
    private final DeviceAddress address;
    private final Reader reader;
    private @Nullable Bound bound;
    private @Nullable String inheritedSession;
    private @Nullable InheritedWait inheritedWait;

    public interface Reader {
        Sample read(Destination device, RedfishSession session, boolean mayBeOff) throws MeterFault;
    }

    private record Bound(Destination destination, Device device) {}

    private record InheritedWait(Credentials credentials, long untilNanos) {}

    Probe(Devices devices, DeviceAddress address, Reader reader) {
        this.devices = devices;
        this.address = address;
        this.reader = reader;
    }

    /** Goes on with a wait that an earlier process began, until it ends or these credentials change. */
    public void inheritWait(Credentials credentials, Duration left) {
        inheritedWait = new InheritedWait(
                credentials,
                devices.clock.nanos()
                        + Collections.min(List.of(left, LOGIN_WAIT)).toNanos());
    }

    /** The next poll that logs in deletes it. */
    public void inheritSession(String path) {
        inheritedSession = path;
    }

    /** With {@code mayBeOff}, it also reads a host's power state, whatever its watts. */
    public Sample read(Credentials credentials, boolean mayBeOff) throws MeterFault {
        Destination destination = credentials.allow(address, devices.resolver);
        Device device = bind(destination);
        return device.read(credentials, () -> {
            try {
                return reader.read(destination, device.session, mayBeOff);
            } catch (RuntimeException e) {
                // One device's reply must not end the process. The exception's message might quote that reply.
                throw new MeterFault(
                        Cause.BadReply,
                        "its reply caused %s at %s; report this as a bug"
                                .formatted(
                                        e.getClass().getSimpleName(),
                                        Stream.of(e.getStackTrace()).findFirst().orElse(null)));
            }
        });
    }

    private Device bind(Destination destination) {
        if (bound != null && !bound.destination.socket().equals(destination.socket())) {
            close();
        }
        Device device = bound == null ? devices.acquire(destination.socket()) : bound.device;
        bound = new Bound(destination, device);
        if (inheritedSession != null) {
            device.session.inherit(inheritedSession);
            inheritedSession = null;
        }
        if (inheritedWait != null) {
            device.refuse(
                    inheritedWait.credentials,
                    new MeterFault(
                            Cause.LoginRefused, "it refused an earlier login; correct the Secret, which ends the wait"),
                    Duration.ofNanos(inheritedWait.untilNanos - devices.clock.nanos()));
            inheritedWait = null;
        }
        return device;
    }

    /** How long no login will be tried. */
    public Duration loginWait() {
        if (inheritedWait != null) {
            return Duration.ofNanos(Math.max(0, inheritedWait.untilNanos - devices.clock.nanos()));
        }
        return bound == null ? Duration.ZERO : bound.device.loginWait(bound.destination.credentials());
    }

    /** The path of a session that may be open. */
    public @Nullable String session() {
        return bound == null ? inheritedSession : bound.device.session.path();
    }

    /** Where the last poll went. */
    public @Nullable InetSocketAddress socket() {
        return bound == null ? null : bound.destination.socket();
    }

    /** For a long pause between polls. The next one logs in again. */
    public void logOut() {
        if (bound != null) {
            bound.device.logOut(devices.limits);
        }
    }

    @Override
    public void close() {
        if (bound != null && devices.release(bound.device)) {
            logOut();
        }
        bound = null;
    }
}
