package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record Accounting(
        @JsonPropertyDescription("What a whole node draws when it runs nothing. If absent, each agent learns it.")
        @Min(0)
        @Max(20_000)
        @Nullable
        Integer idleWatts,

        @JsonPropertyDescription("The same for nodes whose scope is CpuAndMemory.") @Min(0) @Max(20_000) @Nullable
        Integer idleCpuAndMemoryWatts,

        @JsonPropertyDescription("The most disk space for periods that the ledger has yet to take.")
        @Default("" + DEFAULT_SPOOL_MEBIBYTES)
        @Min(1)
        @Max(128)
        Integer spoolMebibytes) {

    static final int DEFAULT_SPOOL_MEBIBYTES = 32;
    public static final Accounting DEFAULTS = new Accounting(null, null, DEFAULT_SPOOL_MEBIBYTES);

    /** Hand-overs are this many fleet intervals apart, so they and their receipts each take a ninth of the write budget. */
    public static final int FLEET_INTERVALS_PER_HAND_OVER = 6;

    public Accounting {
        spoolMebibytes = requireNonNullElse(spoolMebibytes, DEFAULT_SPOOL_MEBIBYTES);
    }
}
