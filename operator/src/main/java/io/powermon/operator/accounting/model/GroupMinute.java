package io.powermon.operator.accounting.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import java.time.Duration;
import java.util.Optional;

/** Adds up one group's watts, pass by pass, to a mean and a highest value for each minute. */
public final class GroupMinute {

    /** A group's mean can reflect reports that are this much older than its hold. */
    private static final Duration LONGEST_LAG = Duration.ofMinutes(10);

    private double seconds;
    private double lowerBoundSeconds;
    private double joules;
    private long highestWatts;
    private int limitWatts;

    // The highest reported watts of the present stretch of time, and of the one before.
    private double stretchSeconds;
    private long highestOfStretch;
    private long highestOfLastStretch;

    /** The group must have watts. They stand for {@code passSeconds}. */
    public void add(Group group, double passSeconds, int holdSeconds) {
        long watts = requireNonNull(group.watts());
        stretchSeconds += passSeconds;
        if (stretchSeconds > LONGEST_LAG.toSeconds() + holdSeconds) {
            highestOfLastStretch = highestOfStretch;
            highestOfStretch = 0;
            stretchSeconds = 0;
        }
        highestOfStretch = Math.max(highestOfStretch, watts);
        // A mean above every recent report shows pulses that the reports all missed. Any other only lags them.
        long mean = requireNonNullElse(group.meanWatts(), 0L);
        long counted = mean > Math.max(highestOfStretch, highestOfLastStretch) ? mean : watts;
        seconds += passSeconds;
        lowerBoundSeconds += group.hasOnlyLowerBound() ? passSeconds : 0;
        joules += counted * passSeconds;
        highestWatts = Math.max(highestWatts, counted);
        limitWatts = group.limitWatts();
    }

    /** Ends the minute, and begins the next. Empty if it had no figure. */
    public Optional<GroupWatts> close(Interval minute) {
        long measured = Math.min(minute.seconds(), Math.max(1, Math.round(seconds)));
        Optional<GroupWatts> watts = seconds == 0
                ? Optional.empty()
                : Optional.of(new GroupWatts(
                        minute,
                        measured,
                        Math.min(measured, (long) Math.ceil(lowerBoundSeconds)),
                        Math.round(joules / seconds),
                        highestWatts,
                        limitWatts));
        seconds = 0;
        lowerBoundSeconds = 0;
        joules = 0;
        highestWatts = 0;
        return watts;
    }
}
