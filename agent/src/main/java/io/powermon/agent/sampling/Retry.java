package io.powermon.agent.sampling;

import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Decides how long to leave a source alone after a fault. */
final class Retry {
    private static final Duration FIRST_TIMEOUT_PAUSE = Duration.ofSeconds(10);
    private static final Duration LONGEST_TIMEOUT_PAUSE = Duration.ofMinutes(5);
    private static final Duration LONGEST_FAILURE_PAUSE = Duration.ofMinutes(2);
    private static final Duration LONGEST_BUSY_PAUSE = Duration.ofSeconds(20);
    private static final Duration LONGEST_ABSENCE_PAUSE = Duration.ofMinutes(1);
    private static final Duration UNSUPPORTED_PAUSE = Duration.ofMinutes(30);

    private final boolean asksFirmware;
    private final int doublingsPerTimeout;
    private @Nullable SourceFault fault;
    private int faultsInRow;
    private int timeoutsInRow;
    private boolean everWorked;
    private long notBeforeNanos;

    private Retry(boolean asksFirmware, int doublingsPerTimeout) {
        this.asksFirmware = asksFirmware;
        this.doublingsPerTimeout = doublingsPerTimeout;
    }

    static Retry ofBmc() {
        return new Retry(true, 1);
    }

    /** A source that keeps timing out waits longer than its BMC, so that the BMC's other sources get their turn. */
    static Retry ofSource(boolean asksFirmware) {
        return new Retry(asksFirmware, 2);
    }

    /** The last fault, for as long as it is too early to ask again. */
    @Nullable
    SourceFault standingFault(long nowNanos) {
        return fault != null && nowNanos - notBeforeNanos < 0 ? fault : null;
    }

    void succeeded() {
        fault = null;
        faultsInRow = 0;
        timeoutsInRow = 0;
        everWorked = true;
    }

    void failed(SourceFault latest, long nowNanos, Duration interval) {
        fault = latest;
        faultsInRow = Math.min(faultsInRow + 1, 30);
        if (latest.kind() == SourceFault.Kind.TIMEOUT) {
            timeoutsInRow = Math.min(timeoutsInRow + 1, 10);
        }
        notBeforeNanos = nowNanos + pause(latest, interval).toNanos();
    }

    private Duration pause(SourceFault latest, Duration interval) {
        if (latest.kind() == SourceFault.Kind.TIMEOUT) {
            // Closing a handle does not cancel its request, and a wedged interface drains one in 55 s.
            return doubled(FIRST_TIMEOUT_PAUSE, (timeoutsInRow - 1) * doublingsPerTimeout, LONGEST_TIMEOUT_PAUSE);
        }
        // A source that has worked is not unsupported: BMCs say all sorts of things while they restart.
        if (latest.isLasting() && !everWorked) {
            return UNSUPPORTED_PAUSE;
        }
        int beyondTolerance = faultsInRow - TrackedSource.TOLERATED_MISSES - 1;
        if (beyondTolerance < 0) {
            return Duration.ZERO;
        }
        return switch (latest.state()) {
            case Absent, Denied, Disabled -> doubled(interval, beyondTolerance, LONGEST_ABSENCE_PAUSE);
            case Busy -> doubled(interval, beyondTolerance, LONGEST_BUSY_PAUSE);
            // A kernel counter costs nothing to read, and could wrap unseen during a pause.
            default -> asksFirmware ? doubled(interval, beyondTolerance, LONGEST_FAILURE_PAUSE) : Duration.ZERO;
        };
    }

    private static Duration doubled(Duration first, int times, Duration longest) {
        Duration pause = first.multipliedBy(1L << times);
        return pause.compareTo(longest) < 0 ? pause : longest;
    }
}
