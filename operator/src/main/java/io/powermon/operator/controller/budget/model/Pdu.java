package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the operator knows of one PDU.
 *
 * @param name with its PowerMeter's, as in {@code hall-1/r07-a}
 * @param lastWatts its last reading, unless that is too old
 * @param confirmed false while the age of that reading is not known
 * @param lifetime how long a reading of it holds
 * @param energy null if the meter gives none
 * @param problem why it has no reading, or why that is not believed
 * @param leftOut it no longer counts in this group; see {@link LostFeeds}
 */
public record Pdu(
        String name,
        @Nullable Integer lastWatts,
        boolean confirmed,
        Duration lifetime,
        RecentPower.@Nullable Count energy,
        @Nullable String problem,
        boolean leftOut) {

    static Pdu silent(String name, String problem) {
        return new Pdu(name, null, true, Duration.ZERO, null, problem, false);
    }

    static Pdu leftOut(String name, String why) {
        return new Pdu(name, null, true, Duration.ZERO, null, why, true);
    }

    /** Of their last readings, fresh or not. */
    static long sumOf(List<Pdu> pdus) {
        return pdus.stream()
                .mapToLong(pdu -> requireNonNullElse(pdu.lastWatts, 0))
                .sum();
    }

    Pdu disproved(String why) {
        return new Pdu(name, lastWatts, confirmed, lifetime, energy, why, leftOut);
    }

    boolean hasFreshReading() {
        return confirmed && lastWatts != null;
    }

    boolean isBelieved() {
        return confirmed && problem == null;
    }

    boolean isDisproved() {
        return lastWatts != null && problem != null;
    }
}
