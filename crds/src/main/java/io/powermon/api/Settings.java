package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;

/** A monitor's settings as one agent gets them. */
@Buildable
public record Settings(
        @JsonPropertyDescription("How often to read the hardware.") @Min(1) @Max(60)
        Integer sampleIntervalSeconds,

        @JsonPropertyDescription("The monitor's floor for the time between routine reports.") @Min(1) @Max(3600)
        Integer reportIntervalSeconds,

        @JsonPropertyDescription("Scale of whole-node readings, in thousandths.") @Min(500) @Max(2000)
        Integer calibrationPermille,

        @JsonPropertyDescription("As in the PowerMonitor.") Sources sources,
        @JsonPropertyDescription("As in the PowerMonitor.") Drift drift,

        @JsonPropertyDescription(
                "The Node's labels show an upgrade of NVIDIA's driver, so the agent leaves NVML alone.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean nvmlPaused) {

    public Settings {
        sampleIntervalSeconds = requireNonNullElse(sampleIntervalSeconds, PowerMonitorSpec.DEFAULT_SAMPLE_SECONDS);
        reportIntervalSeconds = requireNonNullElse(reportIntervalSeconds, PowerMonitorSpec.DEFAULT_REPORT_SECONDS);
        calibrationPermille = requireNonNullElse(calibrationPermille, PowerMonitorSpec.UNCALIBRATED);
        sources = requireNonNullElse(sources, Sources.DEFAULTS);
        drift = requireNonNullElse(drift, Drift.DEFAULTS);
    }
}
