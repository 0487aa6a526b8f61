package io.powermon.operator.scheduling;

import java.time.Duration;

/** Says when a step that is too costly for every pass is due. It is due at once, and stays due until it is done. */
public final class Periodic {
    private final long periodNanos;
    private long dueNanos = System.nanoTime();

    public Periodic(Duration period) {
        periodNanos = period.toNanos();
    }

    public boolean isDue() {
        return System.nanoTime() - dueNanos >= 0;
    }

    public void done() {
        dueNanos = System.nanoTime() + periodNanos;
    }
}
