package io.powermon.operator.scheduling;

import java.time.Duration;
import java.time.InstantSource;

/** Both clocks. The wall clock dates what people read. Durations are measured on the monotonic one, which nobody can set. */
public interface OperatorClock extends InstantSource {
    /** As {@link System#nanoTime}. */
    long nanoTime();

    default Duration since(long nanoTime) {
        return Duration.ofNanos(nanoTime() - nanoTime);
    }
}
