package io.powermon.operator.scheduling;

import jakarta.inject.Singleton;
import java.time.Instant;

/** The machine's clocks. */
@Singleton
class SystemClock implements OperatorClock {
    @Override
    public Instant instant() {
        return Instant.now();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }
}
