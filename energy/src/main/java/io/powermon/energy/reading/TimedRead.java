package io.powermon.energy.reading;

import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.util.function.Predicate;

/** What a read returned. The hardware gave it at some moment in the {@code tookNanos} before {@code endNanos}. */
public record TimedRead<T>(T value, long endNanos, long tookNanos) {
    /** A hundredth of the usual sample interval. */
    private static final long LONGEST_EXACT_NANOS = Duration.ofMillis(50).toNanos();

    private static final Duration LONGEST_USABLE = Duration.ofMillis(500);
    private static final int ATTEMPTS = 3;

    /**
     * Repeats a slow read whose value needs an exact time, since the process may have lost its CPU after it read the
     * hardware. Returns the quickest attempt, and throws if even that is too slow.
     */
    public static <T> TimedRead<T> of(MonotonicClock clock, SourceFault.Read<T> read, Predicate<T> needsExactTime)
            throws SourceFault {
        TimedRead<T> quickest = once(clock, read);
        if (!needsExactTime.test(quickest.value)) {
            return quickest;
        }
        for (int attempt = 1; attempt < ATTEMPTS && quickest.tookNanos > LONGEST_EXACT_NANOS; attempt++) {
            TimedRead<T> next = once(clock, read);
            quickest = next.tookNanos <= quickest.tookNanos ? next : quickest;
        }
        if (quickest.tookNanos > LONGEST_USABLE.toNanos()) {
            throw new SourceFault(
                    SourceState.Busy,
                    "%d reads in a row took over %d ms each, too long to time a counter; give the agent more CPU"
                            .formatted(ATTEMPTS, LONGEST_USABLE.toMillis()));
        }
        return quickest;
    }

    private static <T> TimedRead<T> once(MonotonicClock clock, SourceFault.Read<T> read) throws SourceFault {
        long start = clock.nanos();
        T value = SourceFault.guarded(read);
        long end = clock.nanos();
        return new TimedRead<>(value, end, end - start);
    }

    /** A part of the value, with the times of the whole. */
    public <P> TimedRead<P> with(P part) {
        return new TimedRead<>(part, endNanos, tookNanos);
    }
}
