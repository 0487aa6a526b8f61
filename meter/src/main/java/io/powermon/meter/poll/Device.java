package io.powermon.meter.poll;

import io.powermon.energy.MonotonicClock;
import io.powermon.meter.device.Backoff;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.redfish.Limits;
import io.powermon.meter.redfish.RedfishSession;
import io.powermon.meter.secret.Credentials;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** One IP address and port, which several targets may share. It gets one request at a time, and rest when it needs it. */
final class Device {
    private static final Duration LONGEST_TURN_WAIT = Duration.ofSeconds(20);

    final RedfishSession session = new RedfishSession();

    private final MonotonicClock clock;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Backoff backoff = new Backoff(Duration.ofSeconds(10), Duration.ofMinutes(5));
    /** By the Secret's version, so that a change of the Secret ends the wait. */
    private final Map<Credentials, Refusal> refusals = new ConcurrentHashMap<>(2);

    private record Refusal(MeterFault fault, long untilNanos) {}

    Device(MonotonicClock clock) {
        this.clock = clock;
    }

    Sample read(Credentials credentials, MeterFault.Read<Sample> read) throws MeterFault {
        takeTurn();
        try {
            forgetOldRefusals();
            Refusal refusal = refusals.get(credentials);
            if (refusal != null) {
                throw refusal.fault;
            }
            backoff.check(clock.nanos());
            return attempt(credentials, read);
        } finally {
            turn.unlock();
        }
    }

    private Sample attempt(Credentials credentials, MeterFault.Read<Sample> read) throws MeterFault {
        try {
            Sample sample = read.get();
            backoff.reset();
            return sample;
        } catch (MeterFault e) {
            if (e.cause().forbidsLogin()) {
                refuse(credentials, e, Probe.LOGIN_WAIT);
            } else if (e.cause().callsForBackoff()) {
                backoff.failed(e, clock.nanos());
            }
            throw e;
        }
    }

    private void takeTurn() throws MeterFault {
        try {
            if (turn.tryLock(LONGEST_TURN_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new MeterFault(
                Cause.Busy, "other targets at this address keep it busy; check the addresses, or poll less often");
    }

    void refuse(Credentials credentials, MeterFault fault, Duration wait) {
        refusals.merge(
                credentials,
                new Refusal(fault, clock.nanos() + wait.toNanos()),
                (one, other) -> one.untilNanos - other.untilNanos > 0 ? one : other);
    }

    Duration loginWait(Credentials credentials) {
        Refusal refusal = refusals.get(credentials);
        return Duration.ofNanos(refusal == null ? 0 : Math.max(0, refusal.untilNanos - clock.nanos()));
    }

    boolean hasRefusals() {
        forgetOldRefusals();
        return !refusals.isEmpty();
    }

    private void forgetOldRefusals() {
        refusals.values().removeIf(refusal -> clock.nanos() - refusal.untilNanos >= 0);
    }

    void logOut(Limits limits) {
        turn.lock();
        try {
            session.close(limits);
        } finally {
            turn.unlock();
        }
    }
}
