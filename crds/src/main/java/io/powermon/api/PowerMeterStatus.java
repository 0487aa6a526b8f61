package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@JsonClassDescription(
        "Written by powermon-meter. If that stops, the operator removes the figures. Each node's reading is in its NodePower.")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@Buildable
public record PowerMeterStatus(
        @JsonPropertyDescription("The generation of the spec that the meter last saw.")
        long observedGeneration,

        @JsonPropertyDescription(
                "When the meter wrote this. The figures are not current if that is over three intervals ago.")
        @Nullable
        String updateTime,

        @JsonPropertyDescription("Rises with each write. The operator judges the PDUs' freshness by this.")
        @ValidationRule(value = "self >= oldSelf", message = "a later write has arrived already")
        long sequence,

        @JsonPropertyDescription("The longest time until the next write.")
        int intervalSeconds,

        @JsonPropertyDescription("The devices that answer over all of them, such as 37/40.") @Nullable
        String measured,

        @JsonPropertyDescription("The first nodes whose BMC fails, or disagrees with their agent.")
        @Size(max = LISTED_PROBLEMS)
        List<Problem> problems,

        @JsonPropertyDescription("Each PDU, with its reading.") @Size(max = PowerMeterSpec.MAX_PDUS)
        List<PduReading> pdus,

        @JsonPropertyDescription("Ready: the devices can be read.")
        List<Condition> conditions) {

    public static final int LISTED_PROBLEMS = 20;

    public PowerMeterStatus {
        problems = requireNonNullElse(problems, List.of());
        pdus = requireNonNullElse(pdus, List.of());
        conditions = requireNonNullElse(conditions, List.of());
    }

    public Optional<PduReading> pdu(String name) {
        return pdus.stream().filter(reading -> reading.name().equals(name)).findFirst();
    }

    /** How long the PDUs' readings hold after this was written. */
    public Duration lifetime() {
        return MeterReading.lifetimeOf(intervalSeconds);
    }

    public enum PduState {
        Working,
        Failing
    }

    public record Problem(
            @JsonPropertyDescription("The node.") String name,

            @JsonPropertyDescription("What is wrong, as one CamelCase word.")
            String cause,

            @JsonPropertyDescription("What is wrong, and the remedy.")
            String reason) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @Buildable
    public record PduReading(
            @JsonPropertyDescription("As in the spec.") @Required
            String name,

            @JsonPropertyDescription("Only Working comes with watts.") @Nullable
            PduState state,

            @JsonPropertyDescription("What is wrong, as one CamelCase word.") @Nullable
            String cause,

            @JsonPropertyDescription("Where the number comes from, or why there is none.") @Nullable
            String reason,

            @JsonPropertyDescription("Its latest power. Absent when unknown.") @Min(0) @Nullable
            Integer watts,

            @JsonPropertyDescription("After a refused password, when the meter will try again.") @Nullable
            String retryTime,

            @JsonPropertyDescription("The path of its open Redfish session, for the next meter to close.") @Nullable
            String session,

            @JsonPropertyDescription(
                    "The most units or inlets that it has listed under this name. With fewer, it has no watts.")
            @Min(0)
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            int units,

            @JsonPropertyDescription("Changes when joules and measuredMillis start again from 0.") @Nullable
            String epoch,

            @JsonPropertyDescription(
                    "The energy that all of its polls in this epoch add up to. Budgets take their means from it.")
            @Min(0)
            long joules,

            @JsonPropertyDescription("The time that joules covers.") @Min(0)
            long measuredMillis) {}
}
