package io.powermon.agent.sampling;

import static java.util.stream.Collectors.joining;

import io.powermon.energy.Printable;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceState;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One source's state, reason and latest reading.
 *
 * @param watts this sample's reading, before calibration
 * @param rejected implausible readings since the agent started
 */
public record SourceReport(
        String name,
        SourceState state,
        String reason,
        @Nullable Double watts,
        Set<Flag> flags,
        long rejected,
        @Nullable Long lastReadingNanos) {
    public SourceReport {
        reason = Printable.of(reason);
    }

    static SourceReport starting(String name) {
        return new SourceReport(name, SourceState.Starting, "waiting for its first reading", null, Set.of(), 0, null);
    }

    SourceReport withoutReading(SourceState newState, String newReason) {
        return new SourceReport(name, newState, newReason, null, Set.of(), rejected, lastReadingNanos);
    }

    SourceReport flagged(Set<Flag> more) {
        Set<Flag> all = EnumSet.noneOf(Flag.class);
        all.addAll(flags);
        all.addAll(more);
        return new SourceReport(
                name, state, reason, watts, Collections.unmodifiableSet(all), rejected, lastReadingNanos);
    }

    /** The figures replace the detail of a reading, and come before the reason for a missed one. */
    SourceReport disputed(String figures) {
        String newReason = watts == null ? figures + "; " + reason : figures;
        return new SourceReport(name, state, newReason, watts, flags, rejected, lastReadingNanos)
                .flagged(Set.of(Flag.Disputed));
    }

    /** The reason, followed by any doubts. */
    public String explanation() {
        return reason + flags.stream().map(flag -> "; " + flag.explanation()).collect(joining());
    }
}
