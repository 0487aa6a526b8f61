package io.powermon.energy.integration;

import io.powermon.energy.MonotonicClock;
import org.jspecify.annotations.Nullable;

/** Adds up spans of energy into a total that never falls. Each moment counts once, as energy or as a gap. */
public final class EnergyCounter {
    private final long startNanos;
    private long countedUntilNanos;
    private double joules;
    private double gapSeconds;
    private double joulesSinceStart;
    private double gapSecondsSinceStart;

    /** What a restart goes on from. */
    public record State(double joules, double gapSeconds, long countedUntilNanos) {
        public static State zero(long nowNanos) {
            return new State(0, 0, nowNanos);
        }
    }

    public EnergyCounter(State saved, long nowNanos) {
        startNanos = nowNanos;
        countedUntilNanos = Math.min(saved.countedUntilNanos, nowNanos);
        joules = saved.joules;
        gapSeconds = saved.gapSeconds;
    }

    /** Adds the part of a span that is not counted yet. */
    public void add(EnergySpan span) {
        addGapUntil(span.fromNanos());
        joules += span.joulesAfter(countedUntilNanos);
        joulesSinceStart += span.joulesAfter(Math.max(countedUntilNanos, startNanos));
        countedUntilNanos = Math.max(countedUntilNanos, span.toNanos());
    }

    /**
     * Adds one sample's span, if it has one.
     *
     * @param gapUntilNanos no later span can reach back before this, so an outage shows while it lasts
     */
    public void add(@Nullable EnergySpan span, long gapUntilNanos) {
        if (span != null) {
            add(span);
        }
        addGapUntil(gapUntilNanos);
    }

    public void addGapUntil(long nanos) {
        if (nanos > countedUntilNanos) {
            gapSeconds += MonotonicClock.seconds(nanos - countedUntilNanos);
            gapSecondsSinceStart +=
                    MonotonicClock.seconds(Math.max(0, nanos - Math.max(countedUntilNanos, startNanos)));
            countedUntilNanos = nanos;
        }
    }

    /**
     * Goes on from a total that an earlier process published, if that is ahead of the saved state.
     * What was counted from the saved state is then dropped, since the published total covers that time.
     *
     * @param unreportedSeconds from that report until this counter was made
     */
    public void catchUpWith(Total published, double unreportedSeconds) {
        if (published.joules() + joulesSinceStart > joules) {
            joules = published.joules() + joulesSinceStart;
            gapSeconds = published.gapSeconds() + unreportedSeconds + gapSecondsSinceStart;
        } else {
            gapSeconds = Math.max(gapSeconds, published.gapSeconds());
        }
    }

    public Total total() {
        return new Total(joules, gapSeconds);
    }

    public State state() {
        return new State(joules, gapSeconds, countedUntilNanos);
    }
}
