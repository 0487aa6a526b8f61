package io.powermon.energy.plausibility;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides from pairs of readings whether two sources disagree. One may lag behind the load, so a change of mind
 * needs every pair of a whole minute. A disagreement from the very first pair on counts at once.
 */
public final class Dispute {
    private static final long CONFIRMATION_NANOS = Duration.ofMinutes(1).toNanos();

    private enum Comparison {
        LOWER,
        SAME,
        HIGHER
    }

    private @Nullable Comparison confirmed;
    private @Nullable Comparison pending;
    private long pendingSinceNanos;

    public void observe(double watts, double otherWatts, long nowNanos) {
        Comparison latest = compare(watts, otherWatts);
        if (pending == null) {
            if (latest == Comparison.SAME && !isOpen()) {
                confirmed = latest;
            } else if (latest != confirmed) {
                pending = latest;
                pendingSinceNanos = nowNanos;
            }
        } else if (latest != pending) {
            confirmed = confirmed == null ? Comparison.SAME : confirmed;
            pending = null;
        } else if (nowNanos - pendingSinceNanos >= CONFIRMATION_NANOS) {
            confirmed = latest;
            pending = null;
        }
    }

    private static Comparison compare(double watts, double otherWatts) {
        if (!Plausibility.disagree(watts, otherWatts)) {
            return Comparison.SAME;
        }
        return watts < otherWatts ? Comparison.LOWER : Comparison.HIGHER;
    }

    /** Whether the sources disagree. */
    public boolean isOpen() {
        return confirmed == null ? pending != null : confirmed != Comparison.SAME;
    }

    /** Whether it needs a pair at each sample. */
    public boolean isConfirming() {
        return pending != null;
    }
}
