package io.powermon.agent.daemon;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Decides when the next sample is due. The interval may change at any time. */
final class SampleSchedule {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

    private long sampledNanos;

    /** The first sample is due at once. */
    SampleSchedule(Duration interval, long nowNanos) {
        sampledNanos = nowNanos - interval.toNanos();
    }

    /** How long a sample waits for its reads. */
    static Duration timeout(Duration interval) {
        return Collections.min(List.of(LONGEST_WAIT, interval.multipliedBy(4).dividedBy(5)));
    }

    long remainingNanos(Duration interval, long nowNanos) {
        return sampledNanos + interval.toNanos() - nowNanos;
    }

    /** A sample that outlasts its timeout was paused. It delays the next, since two reads close together give poor watts. */
    void sampled(Duration interval, long startNanos, long endNanos) {
        sampledNanos = Math.max(startNanos, endNanos - timeout(interval).toNanos());
    }
}
