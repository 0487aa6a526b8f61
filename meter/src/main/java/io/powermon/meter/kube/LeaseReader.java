package io.powermon.meter.kube;

import io.powermon.kube.Leadership;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the Lease on a thread of its own, so that a slow API server delays no poll. */
public final class LeaseReader {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseReader.class);
    private static final int PAUSE_SECONDS = 2;

    private final Leadership leadership;
    private boolean failing;

    private LeaseReader(Leadership leadership) {
        this.leadership = leadership;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it runs until the process ends
    public static void start(Leadership leadership) {
        Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "lease"))
                .scheduleWithFixedDelay(new LeaseReader(leadership)::read, 0, PAUSE_SECONDS, TimeUnit.SECONDS);
    }

    private void read() {
        try {
            leadership.readLease();
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                LOG.warn("cannot read the Lease: {}", e.toString());
            }
            failing = true;
        }
    }
}
