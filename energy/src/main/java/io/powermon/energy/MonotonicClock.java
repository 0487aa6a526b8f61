package io.powermon.energy;

/** On Linux this is {@code CLOCK_MONOTONIC}: it is never stepped, and all processes of one boot share it. */
@FunctionalInterface
public interface MonotonicClock {
    MonotonicClock SYSTEM = System::nanoTime;

    long nanos();

    static double seconds(long nanos) {
        return nanos / 1e9;
    }
}
