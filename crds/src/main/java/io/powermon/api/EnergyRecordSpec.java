package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the operator acknowledges, the agent deletes, so no reader may skip a field. A new field raises
 * {@link #FORMAT_VERSION}, and the record then waits for an operator that knows it. {@link EarlierRecords} converts
 * the formats before this one.
 */
@JsonClassDescription(
        "The oldest periods in the agent's spool. The next follow when the NodePower's spec acknowledges these.")
public record EnergyRecordSpec(
        @JsonPropertyDescription("Now 3. Absent means 1. A record waits for an operator that knows its format.") @Min(1)
        int formatVersion,

        @JsonPropertyDescription("Names one run of sequence numbers. A node that loses its disk begins another.")
        @Required
        @Size(max = 64)
        String epoch,

        @JsonPropertyDescription("In the order of their sequence numbers.") @Size(max = MAX_LINES)
        List<Period> periods) {

    public static final int FORMAT_VERSION = 3;

    /** The most lines in a period, and the most periods in an object. That many lines take about 50 KB. */
    public static final int MAX_LINES = 300;

    /** No period crosses a multiple of this, so every time zone's midnight is a boundary. */
    public static final Duration QUARTER = Duration.ofMinutes(15);

    public EnergyRecordSpec {
        periods = requireNonNullElse(periods, List.of());
    }

    public static EnergyRecordSpec of(String epoch, List<Period> periods) {
        return new EnergyRecordSpec(FORMAT_VERSION, epoch, periods);
    }

    /** What acknowledges all of these periods. */
    public Receipt receipt() {
        return new Receipt(
                epoch, periods.stream().mapToLong(Period::sequenceNumber).max().orElse(0));
    }

    /** Whether every GPU had a reading and a known holder for the whole period. */
    public enum GpuCoverage {
        Complete,
        Partial
    }

    /**
     * Format 1 calls the number {@code sequence}. So a period that an earlier CRD has pruned has no number, and no
     * operator can acknowledge what is left of it.
     */
    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record Period(
            @JsonPropertyDescription("The ledger takes each number of an epoch once.") @Min(1)
            long sequenceNumber,

            @JsonPropertyDescription("Its start, on the node's clock.") @Required
            String startTime,

            @JsonPropertyDescription("Its end, in the same quarter hour.") @Required
            String endTime,

            @JsonPropertyDescription("How much of it had a trustworthy reading.") @Min(0)
            long measuredMillis,

            @JsonPropertyDescription("The node's monitor at the time.") @Required @Size(max = 253)
            String monitor,

            @JsonPropertyDescription(
                    "What the energy covers, besides that of measured GPUs. Absent if nothing else was measured.")
            @Nullable
            Scope scope,

            @JsonPropertyDescription("The node has a GPU or another accelerator.")
            boolean gpus,

            @JsonPropertyDescription(
                    "Absent if no GPU is read. Partial if some GPU had no reading, or no known holder, for some of the time, so that the GPUs' figures are lower bounds.")
            @Nullable
            GpuCoverage gpuCoverage,

            @JsonPropertyDescription("The node had no idle baseline, so its idle energy is in the active shares.")
            boolean noBaseline,

            @JsonPropertyDescription("The share of processes outside pods.")
            Share system,

            @JsonPropertyDescription("The share that belongs to no known pod, nor to the system.")
            Share unassigned,

            @JsonPropertyDescription("With the two above, these add up to the node's energy exactly.")
            @Size(max = MAX_LINES)
            List<PodShare> pods) {

        public Period {
            system = requireNonNullElse(system, Share.NONE);
            unassigned = requireNonNullElse(unassigned, Share.NONE);
            pods = requireNonNullElse(pods, List.of());
        }

        public Period numbered(long number) {
            return new Period(
                    number,
                    startTime,
                    endTime,
                    measuredMillis,
                    monitor,
                    scope,
                    gpus,
                    gpuCoverage,
                    noBaseline,
                    system,
                    unassigned,
                    pods);
        }

        public int lines() {
            return 1 + pods.size();
        }

        public Stream<Share> shares() {
            return Stream.concat(Stream.of(system, unassigned), pods.stream().map(PodShare::share));
        }
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record Share(
            @JsonPropertyDescription("Its part of the energy above the idle baseline.") @Min(0)
            long activeJoules,

            @JsonPropertyDescription("Its part of the idle baseline, for reports that share that out.") @Min(0)
            long idleJoules,

            @JsonPropertyDescription("The part of those two that GPUs used. Absent if there is none.") @Nullable
            GpuShare gpu) {

        public static final Share NONE = new Share(0, 0);

        public Share(long activeJoules, long idleJoules) {
            this(activeJoules, idleJoules, null);
        }

        public long joules() {
            return activeJoules + idleJoules;
        }

        public GpuShare gpuOrNone() {
            return requireNonNullElse(gpu, GpuShare.NONE);
        }

        public Share withGpu(GpuShare part) {
            return new Share(activeJoules, idleJoules, part.equals(GpuShare.NONE) ? null : part);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record GpuShare(
            @JsonPropertyDescription("Of GPUs that were held. It is unassigned if their holders were not known.")
            @Min(0)
            long activeJoules,

            @JsonPropertyDescription("Of GPUs that nobody held, so only in the unassigned share.") @Min(0)
            long idleJoules,

            @JsonPropertyDescription(
                    "The part of a pod's activeJoules that its GPUs drew while their utilisation was 0.")
            @Min(0)
            long unusedJoules,

            @JsonPropertyDescription("The pod shared a GPU, whose energy was divided by size or by shares held.")
            boolean estimated) {

        public static final GpuShare NONE = new GpuShare(0, 0, 0, false);

        public long joules() {
            return activeJoules + idleJoules;
        }
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record PodShare(
            @JsonPropertyDescription("The pod's UID, or a static pod's hash.") @Required @Size(max = 64)
            String uid,

            @JsonPropertyDescription("Absent if the pod had no log folder.") @Size(max = 63) @Nullable
            String namespace,

            @JsonPropertyDescription("Absent if the pod had no log folder.") @Size(max = 253) @Nullable
            String name,

            @JsonPropertyDescription("Its energy.") Share share,

            @JsonPropertyDescription("The pod also ran while nothing was measured.")
            boolean partial,

            @JsonPropertyDescription("This is the pod's last period.")
            boolean ended) {

        public PodShare {
            share = requireNonNullElse(share, Share.NONE);
        }
    }
}
