package io.powermon.agent.energy;

import io.powermon.agent.source.MonotonicClock;

/** One running total. Every moment is booked exactly once, as energy or as a gap. */
public final class Account {
    private final long openedNanos;
    private long bookedUntilNanos;
    private double joules;
    private double gapSeconds;
    private double joulesSinceOpened;
    private double gapSecondsSinceOpened;

    /** What carries an account over a restart. */
    public record Balance(double joules, double gapSeconds, long bookedUntilNanos) {}

    public Account(Balance balance, long nowNanos) {
        openedNanos = nowNanos;
        bookedUntilNanos = Math.min(balance.bookedUntilNanos, nowNanos);
        joules = balance.joules;
        gapSeconds = balance.gapSeconds;
    }

    /** Books the part of a span that is not booked yet. */
    public void book(Span span) {
        bookGapUntil(span.fromNanos());
        joules += span.joulesAfter(bookedUntilNanos);
        joulesSinceOpened += span.joulesAfter(Math.max(bookedUntilNanos, openedNanos));
        bookedUntilNanos = Math.max(bookedUntilNanos, span.toNanos());
    }

    public void bookGapUntil(long nanos) {
        if (nanos > bookedUntilNanos) {
            gapSeconds += MonotonicClock.seconds(nanos - bookedUntilNanos);
            gapSecondsSinceOpened +=
                    MonotonicClock.seconds(Math.max(0, nanos - Math.max(bookedUntilNanos, openedNanos)));
            bookedUntilNanos = nanos;
        }
    }

    /**
     * Goes on from a total that an earlier process published, if that is ahead of the balance that this one opened
     * with. What was booked from the old balance is then dropped, since the published total covers that time.
     *
     * @param unreportedSeconds from that report until this account was opened
     */
    public void catchUpWith(Total published, double unreportedSeconds) {
        if (published.joules() + joulesSinceOpened > joules) {
            joules = published.joules() + joulesSinceOpened;
            gapSeconds = published.gapSeconds() + unreportedSeconds + gapSecondsSinceOpened;
        } else {
            gapSeconds = Math.max(gapSeconds, published.gapSeconds());
        }
    }

    public Total total() {
        return new Total(joules, gapSeconds);
    }

    public Balance balance() {
        return new Balance(joules, gapSeconds, bookedUntilNanos);
    }
}
