package io.powermon.meter.redfish;

import static java.util.Objects.requireNonNull;

import io.powermon.energy.Component;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.SourceFault;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.device.SystemIdentity;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Reads one server, poll after poll. It discovers once, and then most polls take one request. */
final class ServerReader {
    /** A host that draws less may be off, with its BMC reporting standby power. */
    private static final double STANDBY_WATTS = 50;

    private static final long RECHECK_NANOS = Duration.ofMinutes(30).toNanos();
    private static final int MISSES_BEFORE_REDISCOVERY = 10;

    private final @Nullable String path;
    private final @Nullable String expectedUuid;
    private boolean discovered;
    private @Nullable ComputerSystem system;
    private @Nullable ServerTotal total;
    private String choice = "";
    private boolean discoveredWhileOff;
    private long recheckNanos;
    private int misses;
    private double lastWatts;

    ServerReader(@Nullable String path, @Nullable String expectedUuid) {
        this.path = path;
        this.expectedUuid = SystemIdentity.comparable(expectedUuid);
    }

    boolean isDiscovered() {
        return discovered;
    }

    Sample discover(RedfishClient client, Resource root, long nowNanos) throws MeterFault {
        ServerDiscovery.Result result = new ServerDiscovery(client, root, expectedUuid).discover(path);
        ServerTotal.Found found = result.found();
        system = result.system();
        total = found == null ? null : found.total();
        choice = found == null
                ? "the host is off, and has no total"
                : found.why().intern();
        discovered = true;
        discoveredWhileOff = isOff();
        misses = 0;
        scheduleRecheck(nowNanos);
        return sample(found == null ? null : found.watts());
    }

    /** @param checkSystem the host may be off, or the address may have passed to another machine */
    Sample read(RedfishClient client, boolean checkSystem, long nowNanos) throws MeterFault {
        Double watts = null;
        MeterFault unread = null;
        try {
            watts = total == null ? null : total.watts(client);
        } catch (MeterFault e) {
            if (e.cause() != Cause.NotFound && e.cause() != Cause.BadReply) {
                throw e;
            }
            unread = e; // some BMCs drop the resource while the host is off
        }
        boolean low =
                watts == null || watts < Math.max(STANDBY_WATTS, lastWatts / 2) || watts > Component.Node.maxWatts();
        if (system != null && (checkSystem || low || isOff() || nowNanos - recheckNanos >= 0)) {
            Resource resource = client.find(system.path());
            ComputerSystem now = ComputerSystem.of(resource);
            if (!resource.exists()
                    || !Objects.equals(now.uuid(), system.uuid())
                    || (discoveredWhileOff && !now.off())) {
                return rediscover(client, nowNanos);
            }
            system = now;
            scheduleRecheck(nowNanos);
        }
        if (!isOff()) {
            misses = watts == null || watts <= 0 ? misses + 1 : 0;
            if (misses >= MISSES_BEFORE_REDISCOVERY || (unread != null && unread.cause() == Cause.NotFound)) {
                return rediscover(client, nowNanos);
            }
            if (unread != null) {
                throw unread;
            }
        }
        return sample(watts);
    }

    private Sample rediscover(RedfishClient client, long nowNanos) throws MeterFault {
        discovered = false;
        return discover(client, client.find(Links.ROOT), nowNanos);
    }

    private void scheduleRecheck(long nowNanos) {
        recheckNanos = nowNanos + ThreadLocalRandom.current().nextLong(RECHECK_NANOS / 2, RECHECK_NANOS);
    }

    private boolean isOff() {
        return system != null && system.off();
    }

    private Sample sample(@Nullable Double watts) throws MeterFault {
        SystemIdentity identity = system == null ? null : system.identity(expectedUuid);
        String source =
                total != null ? total.source() : requireNonNull(identity).path() + " PowerState";
        if (isOff()) {
            // An average still covers the time before the host went off.
            boolean hasStandby = total != null
                    && !total.mayBeAverage()
                    && watts != null
                    && watts > 0
                    && watts <= Component.Node.maxWatts();
            return Sample.ofServer(hasStandby ? watts : null, true, source, choice, identity);
        }
        if (watts == null || watts == 0) {
            throw new MeterFault(Cause.NoReading, source + " has no reading now; if that lasts, restart the BMC");
        }
        try {
            Plausibility.checkWatts(watts, Component.Node);
        } catch (SourceFault e) {
            throw new MeterFault(Cause.Implausible, e.reason());
        }
        lastWatts = watts;
        return Sample.ofServer(watts, false, source, choice, identity);
    }
}
