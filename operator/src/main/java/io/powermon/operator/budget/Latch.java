package io.powermon.operator.budget;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An alert that changes only after its cause has lasted.
 *
 * @param pendingSinceNanos since when there has been cause to change
 */
record Latch(boolean raised, @Nullable Long pendingSinceNanos) {
    static Latch of(boolean raised) {
        return new Latch(raised, null);
    }

    Latch next(boolean causeToRaise, boolean causeToClear, Duration hold, long nowNanos) {
        if (raised ? !causeToClear : !causeToRaise) {
            return of(raised);
        }
        long since = requireNonNullElse(pendingSinceNanos, nowNanos);
        return nowNanos - since >= hold.toNanos() ? of(!raised) : new Latch(raised, since);
    }
}
