package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonClassDescription(
        "The agent's latest report, and the meter's. The operator changes it only to mark it Stale, Off, Unmonitored or Pending.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@Buildable
public record NodePowerStatus(
        @JsonPropertyDescription(
                "Only Measuring comes with watts. Unmeasured: the agent has no reading. Stale: it has stopped reporting. Off: its BMC says that the node is powered off. Pending: it has yet to report. Unmonitored: no monitor selects the node, or another node measures its host.")
        @Default("Pending")
        @Nullable
        State state,

        @JsonPropertyDescription("Where the number comes from, or why there is none.")
        @Default(PENDING_REASON)
        @Nullable
        String reason,

        @JsonPropertyDescription("The latest power. Absent when unknown, never 0.") @Min(1) @Nullable
        Integer watts,

        @JsonPropertyDescription(
                "watts before calibration, and before any GPUs are added. Present only when it differs.")
        @Nullable
        Integer rawWatts,

        @JsonPropertyDescription("The average over the last 5 minutes, or since the source changed.") @Nullable
        Integer averageWatts,

        @JsonPropertyDescription("The name of the source behind watts.") @Nullable
        String source,

        @JsonPropertyDescription("What watts covers.") @Nullable
        Scope scope,

        @JsonPropertyDescription(
                "The integral of watts: whole-node energy, plus CPU and memory energy for the time when only that was known. It never falls.")
        @Min(0)
        @Nullable
        Long energyJoules,

        @JsonPropertyDescription("The separate totals behind energyJoules.") @Nullable
        Energy energy,

        @JsonPropertyDescription("Every source, best first, with its state.") @Size(max = 16)
        List<Source> sources,

        @JsonPropertyDescription("Open handles, counted by the kernel.") @Nullable
        Handles handles,

        @JsonPropertyDescription("The process that sent this report.") @Nullable
        Agent agent,

        @JsonPropertyDescription("Rises with each report. The operator judges freshness by this, not by node clocks.")
        @ValidationRule(value = "self >= oldSelf", message = "a later write has arrived already")
        @Nullable
        Long sequence,

        @JsonPropertyDescription("When the report was sent, on the node's clock.") @Nullable
        String reportTime,

        @JsonPropertyDescription(
                "The sum over the GPUs that have a reading. It is part of watts if scope is Node, and comes on top of it otherwise.")
        @Min(0)
        @Nullable
        Integer gpuWatts,

        @JsonPropertyDescription(
                "The GPUs in gpuWatts over all GPUs, such as 7/8. With any missing, gpuWatts is a lower bound.")
        @Nullable
        String gpusMeasured,

        @JsonPropertyDescription("Each GPU, with its state.")
        @Size(max = MAX_GPUS)
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<Gpu> gpus,

        @JsonPropertyDescription(
                "The reading of the node's BMC, if a PowerMeter selects it. powermon-meter writes it, and no agent can.")
        @Nullable
        MeterReading meter,

        @JsonPropertyDescription(
                "What accounting takes for idle, in this scope. Absent while all energy counts as active, or accounting is off.")
        @Nullable
        IdleBaseline idleBaseline,

        @JsonPropertyDescription(
                "The pods that draw most, largest first. A pod that is not listed draws less than the last that is. Absent unless the node is in a budget, or has accounting or pod metrics on.")
        @Size(max = MAX_TOP_PODS)
        @Nullable
        List<Pod> topPods,

        @JsonPropertyDescription("Why topPods may lack a pod, or some of a pod's watts.") @Nullable
        String topPodsProblem) {

    public static final int MAX_GPUS = 32;
    public static final int MAX_TOP_PODS = 8;

    public static final String PENDING_REASON =
            "no agent has reported yet; the monitor's AgentsRunning condition says why";

    public NodePowerStatus {
        sources = requireNonNullElse(sources, List.of());
        gpus = requireNonNullElse(gpus, List.of());
    }

    /** Whether the agent measures the whole node without the meter. */
    public boolean hasInBandWholeNodeReading() {
        return state == State.Measuring && scope == Scope.Node && !MeterReading.SOURCE.equals(source);
    }

    public enum State {
        Pending,
        Measuring,
        Unmeasured,
        Stale,
        Unmonitored,
        Off
    }

    public enum SourceState {
        Working,
        Standby,
        Starting,
        Absent,
        Unsupported,
        Denied,
        Busy,
        Failing,
        Disabled
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @Buildable
    public record Energy(
            @JsonPropertyDescription("Energy from whole-node sources.") @Min(0)
            long nodeJoules,

            @JsonPropertyDescription("Time without a trustworthy whole-node reading.") @Min(0)
            long nodeGapSeconds,

            @JsonPropertyDescription("Energy of CPU and memory. It overlaps nodeJoules, so do not add the two.") @Min(0)
            long cpuAndMemoryJoules,

            @JsonPropertyDescription("Time without a trustworthy reading of CPU and memory.") @Min(0)
            long cpuAndMemoryGapSeconds,

            @JsonPropertyDescription("Time without any trustworthy reading, for which energyJoules holds nothing.")
            @Min(0)
            long gapSeconds,

            @JsonPropertyDescription("The spec.joinTime that joinJoules belongs to.") @Nullable
            String joinTime,

            @JsonPropertyDescription("energyJoules when the node joined its monitor.") @Min(0)
            long joinJoules,

            @JsonPropertyDescription(
                    "The whole-node energy that this agent process has measured. Budgets take their means from it.")
            @Min(0)
            long measuredJoules,

            @JsonPropertyDescription("The time that measuredJoules covers.") @Min(0)
            long measuredMillis) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Source(
            @JsonPropertyDescription(
                    "dcmi, dcmi-enhanced, xcc, sensors, cray, acpi, redfish, rapl, msr, amd-energy or grace.")
            String name,

            @JsonPropertyDescription("Standby means that a better source works.") @Nullable
            SourceState state,

            @JsonPropertyDescription("Why, and the remedy.") @Nullable
            String reason,

            @JsonPropertyDescription("Its latest reading, before calibration.") @Nullable
            Integer watts,

            @JsonPropertyDescription(
                    "Doubts about a reading that was accepted: NotMeasuring, BelowRapl, BelowGpus, MissingGpus, Frozen or Disputed.")
            @Nullable
            List<String> flags,

            @JsonPropertyDescription("Readings rejected as implausible since the agent started.") @Nullable
            Long rejected) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Gpu(
            @JsonPropertyDescription("NVIDIA's UUID, or else the PCI address.")
            String id,

            @JsonPropertyDescription(
                    "Standby means that its power is part of another reading. A sleeping GPU is Working, at 0 W.")
            @Nullable
            SourceState state,

            @JsonPropertyDescription("Why, and the remedy. Absent if it works and there is nothing to say.") @Nullable
            String reason,

            @JsonPropertyDescription("Its latest power. Absent when unknown.") @Min(0) @Nullable
            Integer watts,

            @JsonPropertyDescription("The power limit that it enforces now. Absent when unknown.") @Min(1) @Nullable
            Integer limitWatts,

            @JsonPropertyDescription(
                    "For how long its power limit has held its clocks down. This is the driver's count, and restarts with it. Absent when unknown.")
            @Min(0)
            @Nullable
            Long throttledSeconds,

            @JsonPropertyDescription("Its measured energy, kept over restarts.") @Min(0) @Nullable
            Long energyJoules,

            @JsonPropertyDescription(
                    "How many pods hold it. Absent if that is not known, or the node reports no topPods.")
            @Min(0)
            @Nullable
            Integer holders,

            @JsonPropertyDescription("The one that holds most of it, as NAMESPACE/NAME.") @Size(max = 317) @Nullable
            String holder) {}

    public record Pod(
            @JsonPropertyDescription("Its namespace.") @Required @Size(max = 63)
            String namespace,

            @JsonPropertyDescription("Its name.") @Required @Size(max = 253)
            String name,

            @JsonPropertyDescription(
                    "Its part of the node's watts by CPU time, idle power included, plus what its GPUs draw.")
            @Min(1)
            int watts) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record IdleBaseline(
            @JsonPropertyDescription("The power at rest, without measured GPUs.") @Min(0)
            int watts,

            @JsonPropertyDescription(
                    "How busy the CPUs were when it was learned. Absent if it is configured, or is from agent 0.1.0.")
            @Min(0)
            @Nullable
            Integer busyPercent) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Handles(
            @JsonPropertyDescription(
                    "The agent's handles on IPMI, MSR and NVIDIA devices between reads: the minimum over the last 15 seconds. Normally 0.")
            int device,

            @JsonPropertyDescription("All of the agent's handles: the minimum over the same window.")
            int total,

            @JsonPropertyDescription("total after warm-up. Absent until then.") @Nullable
            Integer baseline,

            @JsonPropertyDescription("Handles on the IPMI interface, of all programs. Needs Linux 5.19.") @Nullable
            Integer ipmiUsers,

            @JsonPropertyDescription("How many the IPMI driver admits.") @Nullable
            Integer ipmiLimit,

            @JsonPropertyDescription("Who holds them. Present only when two thirds are taken.") @Nullable
            String ipmiPressure) {

        public int growth() {
            return baseline == null ? 0 : total - baseline;
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Agent(
            @JsonPropertyDescription("The UID of its pod.") @Nullable
            String podUid,

            @JsonPropertyDescription("When the process started, on the node's clock.") @Nullable
            String startTime,

            @JsonPropertyDescription("Its version.") @Nullable
            String version,

            @JsonPropertyDescription("The report interval that it is using.")
            int reportIntervalSeconds,

            @JsonPropertyDescription(
                    "Why totals cannot be saved on the host, if they cannot. This status then carries them over restarts.")
            @Nullable
            String checkpointProblem,

            @JsonPropertyDescription("Why energy is not reaching the ledger, or not being split among pods.") @Nullable
            String accountingProblem,

            @JsonPropertyDescription(
                    "For how long a read of its GPUs has hung. Absent if none has, or if a restart could not end it. From 300, the operator treats it as drift.")
            @Min(0)
            @Nullable
            Long gpuHangSeconds) {}
}
