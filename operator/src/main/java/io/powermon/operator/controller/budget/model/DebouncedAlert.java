package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An alert that changes only after its cause has lasted.
 *
 * @param pending since when there has been cause to change
 */
record DebouncedAlert(boolean raised, @Nullable Moment pending) {
    /** Holds are timed on {@code nanos}. {@code time} is only shown. */
    record Moment(Instant time, long nanos) {}

    static DebouncedAlert of(boolean raised) {
        return new DebouncedAlert(raised, null);
    }

    DebouncedAlert next(boolean causeToRaise, boolean causeToClear, Duration hold, Moment now) {
        if (raised ? !causeToClear : !causeToRaise) {
            return of(raised);
        }
        Moment since = requireNonNullElse(pending, now);
        return now.nanos - since.nanos >= hold.toNanos() ? of(!raised) : new DebouncedAlert(raised, since);
    }

    /** Ends the alert at once, unless {@code justified}. */
    DebouncedAlert onlyIf(boolean justified) {
        return raised && !justified ? of(false) : this;
    }

    /** As it will be if its cause lasts. */
    boolean willBeRaised() {
        return raised == (pending == null);
    }
}
