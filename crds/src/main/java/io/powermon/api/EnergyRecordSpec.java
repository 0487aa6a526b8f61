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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the operator acknowledges, the agent deletes, so no reader may skip a field. A new field raises
 * {@link #FORMAT_VERSION}, and the record then waits for an operator that knows it. {@link Period} and its parts never
 * change.
 */
@JsonClassDescription(
        "The oldest periods in the agent's spool. The next follow when the NodePower's spec acknowledges these.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "!has(self.formatVersion) || self.formatVersion == 1 || !has(self.periods) || size(self.periods) == 0",
        message =
                "periods is for formatVersion 1 only, because an older operator would acknowledge it and skip the rest")
public record EnergyRecordSpec(
        @JsonPropertyDescription("Names one run of sequence numbers. A node that loses its disk begins another.")
        @Required
        @Size(max = 64)
        String epoch,

        @JsonPropertyDescription("In the order of their sequence numbers.") @Size(max = MAX_LINES)
        List<Period> periods,

        @JsonPropertyDescription(
                "Absent means 1. Later formats leave periods empty, and have detailedPeriods. A record waits for an operator that knows its format.")
        @Min(1)
        @Nullable
        Integer formatVersion,

        @JsonPropertyDescription(
                "The periods in format 2 or 3, which a node sends if it measures GPUs or has no idle baseline.")
        @Size(max = MAX_LINES)
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<DetailedPeriod> detailedPeriods) {

    /** The newest format that this version reads. */
    public static final int FORMAT_VERSION = 3;

    /** The most lines in a period, and the most periods in an object. That many lines take about 50 KB. */
    public static final int MAX_LINES = 300;

    /** No period crosses a multiple of this, so every time zone's midnight is a boundary. */
    public static final Duration QUARTER = Duration.ofMinutes(15);

    public EnergyRecordSpec {
        periods = requireNonNullElse(periods, List.of());
        detailedPeriods = requireNonNullElse(detailedPeriods, List.of());
    }

    /** In format 1, which names no version, so that the first release's CRD accepts it. */
    public EnergyRecordSpec(String epoch, List<Period> periods) {
        this(epoch, periods, null, List.of());
    }

    /** In the oldest format that holds them. */
    public static EnergyRecordSpec of(String epoch, List<DetailedPeriod> periods) {
        int version =
                periods.stream().mapToInt(DetailedPeriod::formatVersion).max().orElse(1);
        return version == 1
                ? new EnergyRecordSpec(
                        epoch, periods.stream().map(DetailedPeriod::period).toList())
                : new EnergyRecordSpec(epoch, List.of(), version, periods);
    }

    /** The periods of any format. */
    public List<DetailedPeriod> allPeriods() {
        return Stream.concat(periods.stream().map(period -> new DetailedPeriod(period, null)), detailedPeriods.stream())
                .toList();
    }

    /** What acknowledges all of these periods. */
    public Receipt receipt() {
        return new Receipt(
                epoch,
                allPeriods().stream()
                        .mapToLong(each -> each.period().sequence())
                        .max()
                        .orElse(0));
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record Period(
            @JsonPropertyDescription("The ledger takes each number of an epoch once.") @Required @Min(1)
            long sequence,

            @JsonPropertyDescription("Its start, on the node's clock.") @Required
            String startTime,

            @JsonPropertyDescription("Its end, in the same quarter hour.") @Required
            String endTime,

            @JsonPropertyDescription("How much of it had a trustworthy reading.") @Min(0)
            long measuredMillis,

            @JsonPropertyDescription("The node's monitor at the time.") @Required @Size(max = 253)
            String monitor,

            @JsonPropertyDescription("What the energy covers. Absent if nothing was measured.") @Nullable
            Scope scope,

            @JsonPropertyDescription("The node has a GPU or another accelerator.")
            boolean gpus,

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
                    number, startTime, endTime, measuredMillis, monitor, scope, gpus, system, unassigned, pods);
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
            long idleJoules) {

        public static final Share NONE = new Share(0, 0);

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
