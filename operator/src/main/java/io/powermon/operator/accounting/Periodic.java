package io.powermon.operator.accounting;

import java.time.Duration;

/** Says when a step that is too costly for every pass is due. It is due at once, and stays due until it is done. */
final class Periodic {
    private final long periodNanos;
    private long dueNanos = System.nanoTime();

    Periodic(Duration period) {
        periodNanos = period.toNanos();
    }

    boolean isDue() {
        return System.nanoTime() - dueNanos >= 0;
    }

    void done() {
        dueNanos = System.nanoTime() + periodNanos;
    }
}
