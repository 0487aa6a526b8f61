package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("Totals over the monitor's nodes. Its size does not grow with the fleet.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@Buildable
public record PowerMonitorStatus(
        @JsonPropertyDescription("The generation of the spec that the operator last saw.")
        long observedGeneration,

        @JsonPropertyDescription("The sum over nodes with a fresh reading. Absent if there is none.") @Nullable
        Long watts,

        @JsonPropertyDescription("What watts covers: whole nodes, CPU and memory only, or some of each.") @Nullable
        Scope scope,

        @JsonPropertyDescription("The energy of the current nodes since each joined. It falls when a node leaves.")
        @Nullable
        Long energyJoules,

        @JsonPropertyDescription("energyJoules in kWh with one decimal, for display.") @Nullable
        String energyKilowattHours,

        @JsonPropertyDescription("The nodes, counted by what is known of each.") @Nullable
        Nodes nodes,

        @JsonPropertyDescription("Restarts of the current nodes' agents for handle drift.")
        int restarts,

        @JsonPropertyDescription("The time between a node's routine reports, after the fleet's size is allowed for.")
        @Nullable
        Integer reportIntervalSeconds,

        @JsonPropertyDescription("The nodes that draw the most.") @Size(max = LISTED_NODES)
        List<NodeWatts> topNodes,

        @JsonPropertyDescription("The first nodes, by name, that have a problem.") @Size(max = LISTED_NODES)
        List<NodeProblem> problems,

        @JsonPropertyDescription(
                "Ready, AgentsRunning, AllNodesMeasured, HandleDrift and IpmiHandlePressure. Accounting is there with accounting on, LedgerComplete while the ledger has lost something, MonthsClosed while a month waits or was reopened, and CrdsInstalled while a CRD is missing.")
        List<Condition> conditions,

        @JsonPropertyDescription(
                "When the operator last confirmed these figures. It does so at least each minute, so older ones may be wrong.")
        @Nullable
        String updateTime,

        @JsonPropertyDescription(
                "The sum over the GPUs with a fresh reading. Those of nodes with scope Node are part of watts.")
        @Nullable
        Long gpuWatts,

        @JsonPropertyDescription(
                "The GPUs in gpuWatts over all on the nodes that are reporting, such as 63/64. With any missing, gpuWatts is a lower bound.")
        @Nullable
        String gpusMeasured)
        implements PowerMonitorStatusBuilder.With {

    public static final int LISTED_NODES = 10;

    public PowerMonitorStatus {
        topNodes = requireNonNullElse(topNodes, List.of());
        problems = requireNonNullElse(problems, List.of());
        conditions = requireNonNullElse(conditions, List.of());
    }

    public Optional<Condition> condition(String type) {
        return conditions.stream()
                .filter(condition -> type.equals(condition.type()))
                .findFirst();
    }

    @Buildable
    public record Nodes(
            @JsonPropertyDescription("Measured nodes over all of them, such as 54/56.")
            String summary,

            @JsonPropertyDescription("All nodes.") int total,

            @JsonPropertyDescription("Nodes with a fresh whole-node reading.")
            int wholeNode,

            @JsonPropertyDescription("Nodes with a fresh reading of CPU and memory only.")
            int cpuAndMemory,

            @JsonPropertyDescription(
                    "Nodes whose agent reports no usable reading, or whose host is counted under another node.")
            int unmeasured,

            @JsonPropertyDescription("Nodes whose agent has stopped reporting.")
            int stale,

            @JsonPropertyDescription("Nodes that the operator has yet to hear from.")
            int pending,

            @JsonPropertyDescription("Nodes whose BMC says that they are powered off.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            int off) {}

    public record NodeWatts(
            @JsonPropertyDescription("The node's name.") String node,
            @JsonPropertyDescription("Its latest reading.") int watts,

            @JsonPropertyDescription("What the reading covers.")
            Scope scope) {}

    public record NodeProblem(
            @JsonPropertyDescription("The node's name.") String node,

            @JsonPropertyDescription("The kind of problem, as one CamelCase word.")
            String reason,

            @JsonPropertyDescription("The cause and its remedy.")
            String message) {}
}
