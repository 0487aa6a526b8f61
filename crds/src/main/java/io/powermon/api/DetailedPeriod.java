package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A period as in format 1, with what later formats add: the GPUs' part in 2, and {@code noBaseline} in 3. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DetailedPeriod(
        @JsonPropertyDescription(
                "All of the metered energy. Unless its scope is Node, that is the scope's energy plus the GPUs'.")
        @Required
        Period period,

        @JsonPropertyDescription("The GPUs' part of each share. Absent if no GPU is read.") @Nullable
        GpuPart gpu,

        @JsonPropertyDescription(
                "The node had no idle baseline, so its idle energy is in the active shares. Needs format 3.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean noBaseline) {

    public DetailedPeriod(Period period, @Nullable GpuPart gpu) {
        this(period, gpu, false);
    }

    /** The oldest format that holds it. */
    public int formatVersion() {
        return noBaseline ? 3 : gpu == null ? 1 : 2;
    }

    public int lines() {
        return period.lines() + (gpu == null ? 0 : gpu.pods.size());
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record GpuPart(
            @JsonPropertyDescription(
                    "Some GPU had no reading, or no known holder, for some of the time, so these figures are lower bounds.")
            boolean partial,

            @JsonPropertyDescription(
                    "Idle for GPUs that nobody held, and active for those whose holders were not known.")
            Share unassigned,

            @JsonPropertyDescription("The pods that held GPUs.") @Size(max = EnergyRecordSpec.MAX_LINES)
            List<GpuShare> pods) {
        public GpuPart {
            unassigned = requireNonNullElse(unassigned, Share.NONE);
            pods = requireNonNullElse(pods, List.of());
        }
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record GpuShare(
            @JsonPropertyDescription("One of the period's pods.") @Required @Size(max = 64)
            String uid,

            @JsonPropertyDescription("The part of its active energy that its GPUs used.") @Min(0)
            long joules,

            @JsonPropertyDescription("It shared a GPU, whose energy was divided by size or by shares held.")
            boolean estimated,

            @JsonPropertyDescription("The part of joules that the GPUs drew while their utilisation was 0.") @Min(0)
            long unusedJoules) {}
}
