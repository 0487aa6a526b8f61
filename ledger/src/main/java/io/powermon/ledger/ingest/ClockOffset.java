package io.powermon.ledger.ingest;

import java.time.Instant;

/** How far a clock is ahead of the right time. Negative if it is behind. */
public record ClockOffset(long seconds) {
    public static final ClockOffset NONE = new ClockOffset(0);

    public static ClockOffset of(Instant shown, Instant right) {
        return new ClockOffset(shown.getEpochSecond() - right.getEpochSecond());
    }

    /** Such as "24 hours behind". It is rounded, so that a status that holds it does not change with each reading. */
    public String describe() {
        long minutes = Math.round(Math.abs(seconds) / 60.0);
        long hours = Math.round(minutes / 60.0);
        String amount = minutes < 120
                ? minutes + " minutes"
                : hours < 48 ? hours + " hours" : Math.round(hours / 24.0) + " days";
        return amount + (seconds < 0 ? " behind" : " ahead");
    }
}
