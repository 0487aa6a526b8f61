package io.powermon.operator.scheduling;

import java.time.Duration;

/** Says when a step that is too costly for every pass is due. It is due at once, and stays due until it is done. */
public final class Periodic {
    private final OperatorClock clock;
    private final Duration period;
    private long dueNanos;

    public Periodic(OperatorClock clock, Duration period) {
        this.clock = clock;
        this.period = period;
        dueNanos = clock.nanoTime();
    }

    public boolean isDue() {
        return clock.nanoTime() - dueNanos >= 0;
    }

    public void done() {
        dueNanos = clock.nanoTime() + period.toNanos();
    }
}
