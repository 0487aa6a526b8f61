package io.powermon.operator.scheduling;

import io.powermon.operator.controller.node.model.Fixtures;
import java.time.Duration;
import java.time.Instant;

/** A clock that moves only when a test moves it. */
public final class FakeClock implements OperatorClock {
    private Instant wall = Fixtures.NOW;
    private long nanos;

    public synchronized void advance(Duration time) {
        wall = wall.plus(time);
        nanos += time.toNanos();
    }

    public void advanceSeconds(long seconds) {
        advance(Duration.ofSeconds(seconds));
    }

    /** Moves the wall clock alone, as an admin or NTP can. */
    public synchronized void step(Duration by) {
        wall = wall.plus(by);
    }

    @Override
    public synchronized Instant instant() {
        return wall;
    }

    @Override
    public synchronized long nanoTime() {
        return nanos;
    }
}
