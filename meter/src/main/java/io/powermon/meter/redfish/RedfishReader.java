package io.powermon.meter.redfish;

import io.powermon.energy.MonotonicClock;
import io.powermon.meter.device.Backoff;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.secret.Credentials;
import io.powermon.meter.secret.Destination;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one target by Redfish, and remembers between polls what discovery found. Callers take turns. */
public final class RedfishReader {
    private static final Set<Cause> FRUITLESS =
            Set.of(Cause.NoReading, Cause.Ambiguous, Cause.WrongSystem, Cause.BadReply);

    private final RedfishTarget target;
    private final Limits limits;
    private final MonotonicClock clock;
    private final ServerReader server;
    private final PduReader pdu;
    /** A discovery can take a hundred requests, so one that finds nothing is not repeated at each poll. */
    private final Backoff discovery = new Backoff(Duration.ofSeconds(20), Duration.ofMinutes(10));

    private @Nullable InetSocketAddress lastAnswered;
    private @Nullable Credentials lastCredentials;

    public RedfishReader(RedfishTarget target, Limits limits, MonotonicClock clock) throws MeterFault {
        if (target.path() != null) {
            Links.checkConfigured(target.path());
        }
        this.target = target;
        this.limits = limits;
        this.clock = clock;
        this.server = new ServerReader(target.path(), target.uuid());
        this.pdu = new PduReader(target.path());
    }

    /** With {@code mayBeOff}, it also reads the host's power state, whatever its watts. */
    public Sample read(Destination device, RedfishSession session, boolean mayBeOff) throws MeterFault {
        long now = clock.nanos();
        if (device.credentials() != lastCredentials) {
            lastCredentials = device.credentials();
            discovery.reset();
        }
        discovery.check(now);
        boolean interrupted = !device.socket().equals(lastAnswered);
        lastAnswered = null;
        try (var service = new HttpsService(device, session, target.usesSession(), limits)) {
            var client = new RedfishClient(service);
            Sample sample;
            if (server.isDiscovered()) {
                sample = server.read(client, mayBeOff || interrupted, now);
            } else {
                sample = pdu.isDiscovered(now) && !interrupted ? pdu.read(client) : discover(client, now);
            }
            discovery.reset();
            lastAnswered = device.socket();
            return sample;
        } catch (MeterFault e) {
            // With Basic, each forbidden request is a login too.
            if (e.cause() == Cause.Forbidden || (!server.isDiscovered() && FRUITLESS.contains(e.cause()))) {
                discovery.failed(e, clock.nanos());
            }
            throw e;
        }
    }

    Sample discover(RedfishClient client, long nowNanos) throws MeterFault {
        String path = target.path();
        Resource root = path == null ? client.get(Links.ROOT) : client.find(Links.ROOT);
        boolean isPdu = switch (target.kind()) {
            case SERVER -> false;
            case PDU -> true;
            case EITHER -> path == null ? PduReader.isPdu(client, root) : path.contains("/PowerEquipment/");
        };
        return isPdu ? pdu.discover(client, root, nowNanos) : server.discover(client, root, nowNanos);
    }
}
