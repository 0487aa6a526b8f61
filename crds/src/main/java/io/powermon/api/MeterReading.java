package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What powermon-meter last read from a node's BMC, with its running count of that node's energy. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Buildable
public record MeterReading(
        @JsonPropertyDescription("The PowerMeter.") @Nullable
        String name,

        @JsonPropertyDescription(
                "Only Working and Off are used. Standby and Disputed are second opinions on the agent's reading. Stale: the meter has stopped writing.")
        @Nullable
        State state,

        @JsonPropertyDescription("What is wrong, as one CamelCase word.") @Nullable
        String cause,

        @JsonPropertyDescription("Where the number comes from, or why there is none.") @Nullable
        String reason,

        @JsonPropertyDescription("The latest power, before calibration. Absent when unknown, never 0.")
        @Min(1)
        @Nullable
        Integer watts,

        @JsonPropertyDescription("Changes after a gap in the polls, when joules and measuredMillis start again from 0.")
        @Nullable
        String epoch,

        @JsonPropertyDescription("The energy that the meter has measured in this epoch.") @Min(0)
        long joules,

        @JsonPropertyDescription("The time that joules covers.") @Min(0)
        long measuredMillis,

        @JsonPropertyDescription("When the BMC was read, on the meter's clock.") @Nullable
        String time,

        @JsonPropertyDescription("Rises with each write. Agent and operator judge freshness by this.")
        @ValidationRule(value = "self >= oldSelf", message = "a later write has arrived already")
        long sequence,

        @JsonPropertyDescription("The longest time until the next write.")
        int intervalSeconds,

        @JsonPropertyDescription("After a refused password, when the meter will try again.") @Nullable
        String retryTime,

        @JsonPropertyDescription("The path of the open Redfish session, for the next meter to close.") @Nullable
        String session) {

    /** The agent's name for this reading, in {@code status.source}. */
    public static final String SOURCE = "redfish";

    public enum State {
        Working,
        Off,
        Standby,
        Disputed,
        Failing,
        Stale
    }

    /** How long it holds after it was written. */
    public Duration lifetime() {
        return lifetimeOf(intervalSeconds);
    }

    static Duration lifetimeOf(int intervalSeconds) {
        return Duration.ofSeconds(3L * Math.max(1, Math.min(intervalSeconds, 3600)) + 10);
    }
}
