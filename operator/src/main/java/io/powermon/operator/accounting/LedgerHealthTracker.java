package io.powermon.operator.accounting;

import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.monitor.model.LedgerHealth.Reason;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the results and the ages of the ledger passes into a {@link LedgerHealth}. A pass that hangs therefore shows as
 * a failure.
 */
@Singleton
class LedgerHealthTracker {
    /** Passes take a second, and write at least every 10 s. */
    private static final Duration LONGEST_PASS = Duration.ofSeconds(30);

    /** The daily listing of all pods stops the recording for less than this. */
    private static final Duration LONGEST_LISTING = Duration.ofMinutes(1);

    private static final LedgerHealth STARTING = new LedgerHealth(
            Reason.Starting,
            "the operator is listing pods, ReplicaSets, Jobs and EnergyRecords; if that lasts, see its log");

    private final OperatorClock clock;
    private @Nullable Long passedNanos;
    private long lastNanos;
    private LedgerHealth last = STARTING;

    LedgerHealthTracker(OperatorClock clock) {
        this.clock = clock;
    }

    synchronized LedgerHealth health() {
        if (passedNanos != null && isOlder(passedNanos, LONGEST_PASS)) {
            return failing(
                    "the database or the API server has not answered for over " + LONGEST_PASS.toSeconds() + " s");
        }
        return isOlder(lastNanos, LONGEST_LISTING) ? STARTING : last;
    }

    boolean isRecording() {
        return health().state() == Reason.Recording;
    }

    /** On a standby, and before the first pass. */
    synchronized void reset() {
        end(STARTING);
    }

    /** The pass went well, but the watches are not ready. */
    synchronized void waited() {
        passedNanos = clock.nanoTime();
    }

    synchronized void recorded(String message, List<LedgerHealth.Gap> gaps, List<LedgerHealth.Gap> unclosed) {
        end(new LedgerHealth(Reason.Recording, message, gaps, unclosed));
    }

    synchronized void failed(String cause) {
        end(failing(cause));
    }

    private void end(LedgerHealth outcome) {
        lastNanos = clock.nanoTime();
        passedNanos = lastNanos;
        last = outcome;
    }

    private boolean isOlder(long thenNanos, Duration age) {
        return clock.since(thenNanos).compareTo(age) > 0;
    }

    private static LedgerHealth failing(String cause) {
        return new LedgerHealth(Reason.LedgerFailing, "the agents keep their energy until the ledger works: " + cause);
    }
}
