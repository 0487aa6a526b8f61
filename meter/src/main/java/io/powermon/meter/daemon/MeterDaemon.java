package io.powermon.meter.daemon;

import io.powermon.kube.Leadership;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link MeterLoop} for as long as this meter leads, until it is stopped. */
public final class MeterDaemon {
    private static final Logger LOG = LoggerFactory.getLogger(MeterDaemon.class);
    private static final Duration LONGEST_PASS = Duration.ofMinutes(2);

    private final Services services;
    private final Leadership leadership;
    private final BooleanSupplier hasSynced;
    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile MeterLoop.@Nullable Overview overview;
    private volatile long lastPassNanos;

    public MeterDaemon(Services services, Leadership leadership, BooleanSupplier hasSynced) {
        this.services = services;
        this.leadership = leadership;
        this.hasSynced = hasSynced;
        this.lastPassNanos = services.clock().nanos();
    }

    /** Returns after {@link #stop}, once it has logged out and freed the Lease. */
    public void run() throws InterruptedException {
        do {
            if (leadership.isLeader()) {
                lead();
            } else if (hasSynced.getAsBoolean()) {
                leadership.joinElection();
            }
        } while (awaitNextPass());
        leadership.resign();
    }

    private void lead() throws InterruptedException {
        String term = leadership.term();
        try (var loop = new MeterLoop(services)) {
            do {
                overview = loop.pass();
            } while (awaitNextPass()
                    && leadership.isLeader()
                    && leadership.term().equals(term));
            overview = null;
            LOG.info("logging out of the devices");
        }
    }

    private boolean awaitNextPass() throws InterruptedException {
        long next = Math.max(
                lastPassNanos + MeterLoop.PASS_PERIOD.toNanos(),
                services.clock().nanos());
        boolean stopped = stop.await(next - services.clock().nanos(), TimeUnit.NANOSECONDS);
        lastPassNanos = next;
        return !stopped;
    }

    public void stop() {
        stop.countDown();
    }

    public boolean isAlive() {
        return services.clock().nanos() - lastPassNanos < LONGEST_PASS.toNanos();
    }

    /** Empty unless this meter leads. */
    public Optional<MeterLoop.Overview> overview() {
        return Optional.ofNullable(overview);
    }
}
