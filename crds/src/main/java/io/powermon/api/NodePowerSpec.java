package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("Written by the operator, which undoes any edit. The agent applies changes without a restart.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@Buildable
public record NodePowerSpec(
        @JsonPropertyDescription("The monitor that the node belongs to. Absent when none selects it.") @Nullable
        String monitor,

        @JsonPropertyDescription("When the node joined that monitor.") @Nullable
        String joinTime,

        @JsonPropertyDescription("The monitor's settings.") @Nullable
        Settings settings,

        @JsonPropertyDescription("The shortest report interval that keeps the whole fleet within the write budget.")
        @Min(1)
        @Nullable
        Integer fleetIntervalSeconds,

        @JsonPropertyDescription(
                "The node may report a large change at once, because a PowerBudget depends on it. Only large fleets need this.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean express,

        @JsonPropertyDescription(
                "Restarts for handle drift. They are recorded here, where the agent cannot write, before they happen.")
        @Nullable
        Restarts restarts,

        @JsonPropertyDescription("As in the PowerMonitor. Present only with accounting on.") @Nullable
        Accounting accounting,

        @JsonPropertyDescription("What the ledger has committed, and the agent may drop from its spool.") @Nullable
        Receipt receipt,

        @JsonPropertyDescription(
                "A PowerBudget selects the node, so it reports its largest pods. With accounting it does so anyway, and this is absent.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean inBudget)
        implements NodePowerSpecBuilder.With {

    public static final NodePowerSpec UNASSIGNED =
            NodePowerSpecBuilder.builder().build();

    /** The time between routine reports. */
    public int reportIntervalSeconds() {
        int floor = settings == null ? PowerMonitorSpec.DEFAULT_REPORT_SECONDS : settings.reportIntervalSeconds();
        return Math.max(floor, requireNonNullElse(fleetIntervalSeconds, 1));
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Restarts(
            @JsonPropertyDescription("All restarts of this node's agent.")
            int count,

            @JsonPropertyDescription("Restarts in a row that followed each other closely. At 3 the operator gives up.")
            int streak,

            @JsonPropertyDescription("When the last restart was decided, on the operator's clock.") @Nullable
            String lastTime,

            @JsonPropertyDescription("The pod that it evicted.") @Nullable
            String lastPodUid,

            @JsonPropertyDescription("The pod that the operator has given up on. Deleting that pod lets it try again.")
            @Nullable
            String abandonedPodUid) {}
}
