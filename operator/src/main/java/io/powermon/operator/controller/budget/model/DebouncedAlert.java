package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An alert that changes only after its cause has lasted.
 *
 * @param pending since when there has been cause to change
 */
record DebouncedAlert(boolean raised, @Nullable Moment pending) {
    static DebouncedAlert of(boolean raised) {
        return new DebouncedAlert(raised, null);
    }

    /** Unless it {@code mayClear}, an alert stays past its hold time. */
    DebouncedAlert next(boolean causeToRaise, boolean causeToClear, boolean mayClear, Duration hold, Moment now) {
        if (raised ? !causeToClear : !causeToRaise) {
            return of(raised);
        }
        Moment since = requireNonNullElse(pending, now);
        boolean changes = now.nanos() - since.nanos() >= hold.toNanos() && (mayClear || !raised);
        return changes ? of(!raised) : new DebouncedAlert(raised, since);
    }

    /** Begins the alert at once, if there is {@code cause}. */
    DebouncedAlert raisedIf(boolean cause) {
        return cause && !raised ? of(true) : this;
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
