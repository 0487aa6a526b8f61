package io.powermon.agent.source;

import io.powermon.energy.MonotonicClock;

public final class FakeClock implements MonotonicClock {
    private volatile long nanos = 1_000_000_000_000L;

    @Override
    public long nanos() {
        return nanos;
    }

    public synchronized void advance(double seconds) {
        nanos += Math.round(seconds * 1e9);
    }
}
