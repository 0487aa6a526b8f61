package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("Which nodes to measure, and how. Every field is optional.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@Buildable
public record PowerMonitorSpec(
        @JsonPropertyDescription(
                "Labels that a node must have. Empty selects every node. A node that several monitors select goes to the one that names values for the most labels, here and in selector, then to the one with the most Exists, then the most exclusions, then to the oldest, then to the first by name.")
        @Size(max = 32)
        @ValidationRule(value = "!('" + Api.MONITOR_LABEL + "' in self)", message = OWN_LABEL_RULE)
        Map<String, String> nodeSelector,

        @JsonPropertyDescription(
                "How often the agent reads the hardware. At most 60, because an AMD RAPL counter can wrap in under 3 minutes.")
        @Default("" + DEFAULT_SAMPLE_SECONDS)
        @Min(1)
        @Max(60)
        Integer sampleIntervalSeconds,

        @JsonPropertyDescription(
                "The shortest time between a node's routine reports. The operator lengthens it on large fleets.")
        @Default("" + DEFAULT_REPORT_SECONDS)
        @Min(1)
        @Max(3600)
        Integer reportIntervalSeconds,

        @JsonPropertyDescription(
                "Scales whole-node readings to match a PDU: 1040 adds 4%. The reading before scaling stays visible as rawWatts.")
        @Default("" + UNCALIBRATED)
        @Min(500)
        @Max(2000)
        Integer calibrationPermille,

        @JsonPropertyDescription("Which hardware interfaces to read.") @Default("{}")
        Sources sources,

        @JsonPropertyDescription("What counts as a handle leak in an agent, and what to do about it.") @Default("{}")
        Drift drift,

        @JsonPropertyDescription("Scheduling, resources and metrics of the agent pods. A change replaces the pods.")
        @Default("{}")
        AgentPod agent,

        @JsonPropertyDescription(
                "How energy is split among pods. It has no effect unless the chart turns accounting on.")
        @Default("{}")
        Accounting accounting,

        @JsonPropertyDescription("A standard label selector. A node must match both this and nodeSelector.")
        @ValidationRule(
                value = "!has(self.matchLabels) || !('" + Api.MONITOR_LABEL + "' in self.matchLabels)",
                message = OWN_LABEL_RULE)
        @ValidationRule(
                value = "!has(self.matchExpressions) || self.matchExpressions.all(e, e.key != '" + Api.MONITOR_LABEL
                        + "')",
                message = OWN_LABEL_RULE)
        @Nullable
        LabelSelector selector) {

    private static final String OWN_LABEL_RULE = "must not use " + Api.MONITOR_LABEL + ", which the operator sets";

    public static final int DEFAULT_SAMPLE_SECONDS = 5;
    public static final int DEFAULT_REPORT_SECONDS = 10;
    public static final int UNCALIBRATED = 1000;
    public static final PowerMonitorSpec DEFAULTS = PowerMonitorSpecBuilder.builder()
            .sampleIntervalSeconds(DEFAULT_SAMPLE_SECONDS)
            .reportIntervalSeconds(DEFAULT_REPORT_SECONDS)
            .calibrationPermille(UNCALIBRATED)
            .sources(Sources.DEFAULTS)
            .drift(Drift.DEFAULTS)
            .agent(AgentPod.DEFAULTS)
            .accounting(Accounting.DEFAULTS)
            .build();

    public PowerMonitorSpec {
        nodeSelector = requireNonNullElse(nodeSelector, Map.of());
        sampleIntervalSeconds = requireNonNullElse(sampleIntervalSeconds, DEFAULT_SAMPLE_SECONDS);
        reportIntervalSeconds = requireNonNullElse(reportIntervalSeconds, DEFAULT_REPORT_SECONDS);
        calibrationPermille = requireNonNullElse(calibrationPermille, UNCALIBRATED);
        sources = requireNonNullElse(sources, Sources.DEFAULTS);
        drift = requireNonNullElse(drift, Drift.DEFAULTS);
        agent = requireNonNullElse(agent, AgentPod.DEFAULTS);
        accounting = requireNonNullElse(accounting, Accounting.DEFAULTS);
    }

    /** The part that the agent applies without a restart. */
    public Settings settings() {
        return SettingsBuilder.builder()
                .sampleIntervalSeconds(sampleIntervalSeconds)
                .reportIntervalSeconds(reportIntervalSeconds)
                .calibrationPermille(calibrationPermille)
                .sources(sources)
                .drift(drift)
                .build();
    }
}
