package io.powermon.energy.reading;

import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.util.function.Predicate;

/** What a read returned. The hardware gave it at some moment in the {@code tookNanos} before {@code endNanos}. */
public record TimedRead<T>(T value, long endNanos, long tookNanos) {
    /** A hundredth of the usual sample interval. */
    private static final long LONGEST_EXACT_NANOS = Duration.ofMillis(50).toNanos();

    private static final int ATTEMPTS = 3;

    /**
     * Repeats a slow read whose value needs an exact time, since the process may have lost its CPU after it read the
     * hardware. If every attempt is slow, then so is the hardware, and the last one stands.
     */
    public static <T> TimedRead<T> of(MonotonicClock clock, SourceFault.Read<T> read, Predicate<T> needsExactTime)
            throws SourceFault {
        for (int attempt = 1; ; attempt++) {
            long start = clock.nanos();
            T value = SourceFault.guarded(read);
            long end = clock.nanos();
            if (end - start <= LONGEST_EXACT_NANOS || attempt == ATTEMPTS || !needsExactTime.test(value)) {
                return new TimedRead<>(value, end, end - start);
            }
        }
    }

    /** A part of the value, with the times of the whole. */
    public <P> TimedRead<P> with(P part) {
        return new TimedRead<>(part, endNanos, tookNanos);
    }
}
