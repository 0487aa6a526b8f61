package io.powermon.ledger.ingest;

import static io.powermon.ledger.db.schema.RetentionBounds.QUARTER_SECONDS;

import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Finds the quarter hour to file each of a node's periods under, even if the node's clock is wrong. Periods come in
 * order, so each must lie between the one before it and the present.
 */
final class NodeTimeline {
    /** No spool is this old. */
    private static final Duration OLDEST = Duration.ofDays(366);

    private static final long OVERLAP_SLACK_SECONDS = 60;

    private final ClockOffset offset;
    private final long correction;
    private final long earliest;
    private final long now;
    private long recordedUntil;

    /**
     * Where a period is filed.
     *
     * @param time at least a second, within one quarter hour
     * @param problem empty if the period's own times were right
     */
    record Placement(Interval time, Optional<String> problem) {}

    NodeTimeline(ClockOffset offset, long recordedUntil, RetentionBounds bounds, long now) {
        this.offset = offset;
        this.recordedUntil = recordedUntil;
        this.now = now;
        // In whole quarter hours, so that a period still lies within one.
        correction = -RetentionBounds.quarterOf(offset.seconds() + QUARTER_SECONDS / 2);
        earliest = Math.max(bounds.daysSince(), now - OLDEST.toSeconds());
    }

    /** The end of the last period whose time is known. */
    long recordedUntil() {
        return recordedUntil;
    }

    Placement place(Period period) {
        long start = second(period.startTime());
        long end = second(period.endTime());
        // A period that has waited in the spool may be from before the clock went wrong.
        for (long shift : List.of(correction, 0L)) {
            if (fits(start + shift, end + shift)) {
                // A period with many pods comes in parts, of which only the first has measured time.
                boolean overlaps = period.measuredMillis() > 0 && start + shift < recordedUntil - OVERLAP_SLACK_SECONDS;
                recordedUntil = Math.max(recordedUntil, Math.min(now, end + shift));
                return new Placement(
                        new Interval(start + shift, Math.max(start + 1, end) + shift)
                                .within(Interval.quarterAt(start + shift)),
                        problem(overlaps));
            }
        }
        return new Placement(
                new Interval(RetentionBounds.quarterOf(now), now + 1),
                Optional.of("its clock was wrong, so some of its energy is filed under the time when it arrived"));
    }

    private Optional<String> problem(boolean overlaps) {
        if (correction != 0) {
            return Optional.of(
                    "its clock is " + offset.describe() + ", so the ledger corrects the times of its energy");
        }
        return overlaps
                ? Optional.of("its periods overlap, so its clock went back or it sent some energy twice")
                : Optional.empty();
    }

    /** Passes over a period that is set aside, so that its time counts as not measured. */
    void skip(Period period) {
        long start = second(period.startTime()) + correction;
        long end = Math.min(second(period.endTime()) + correction, start + QUARTER_SECONDS);
        // A start after a gap may be false, and would put the node's later periods out of order.
        if (fits(start, end) && start <= recordedUntil + QUARTER_SECONDS) {
            recordedUntil = Math.max(recordedUntil, Math.min(now, end));
        }
    }

    private boolean fits(long start, long end) {
        return start >= earliest
                && start <= end
                && end >= recordedUntil - QUARTER_SECONDS
                && end <= now + QUARTER_SECONDS;
    }

    private static long second(String timestamp) {
        return Api.instant(timestamp).orElse(Instant.MIN).getEpochSecond();
    }
}
