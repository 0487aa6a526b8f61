package io.powermon.capture;

import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Stands between a program and its devices, and is its clock. A thread's time moves only when a round begins or that
 * thread gets an answer. So a recording and its replay see the same times, and give the same figures.
 */
public abstract sealed class Tap implements MonotonicClock permits Recorder, Replay {
    @SuppressWarnings("ThreadLocalUsage") // one for each run
    private final ThreadLocal<Long> lastAnswerNanos = ThreadLocal.withInitial(() -> 0L);

    private volatile long roundNanos;

    /** A replay never calls {@code device}. */
    public abstract Answer ask(String question, Supplier<Answer> device);

    /** Waits, and begins the next round. Returns false if a replay has none. */
    public abstract boolean pause(Duration duration) throws InterruptedException;

    @Override
    public long nanos() {
        return Math.max(roundNanos, lastAnswerNanos.get());
    }

    final long roundNanos() {
        return roundNanos;
    }

    final void roundBegan(long nanos) {
        roundNanos = nanos;
    }

    final void answered(long nanos) {
        lastAnswerNanos.set(Math.max(nanos, nanos()));
    }
}
