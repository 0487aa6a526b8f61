package io.powermon.operator.config;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;

/** The agent pods' settings from the chart. A monitor may override some of them. */
public record AgentTemplate(
        String imagePullPolicy,
        List<LocalObjectReference> imagePullSecrets,
        String serviceAccountName,
        String stateDirectory,
        String priorityClassName,
        ResourceRequirements resources,
        Map<String, String> labels,
        Map<String, String> annotations,
        String logLevel,
        String logFormat,
        boolean podMetrics,
        boolean tenantMetrics,
        List<EnvVar> extraEnv,
        List<Volume> extraVolumes,
        List<VolumeMount> extraVolumeMounts,
        List<Container> extraContainers) {
    private static final String VARIABLE = "POWERMON_AGENT_TEMPLATE";

    /** Not through {@link OperatorConfig}, which would take a {@code ${...}} in an annotation for an expression. */
    public static AgentTemplate fromEnvironment() {
        try {
            return new KubernetesSerialization()
                    .unmarshal(requireNonNull(System.getenv(VARIABLE), "it is not set"), AgentTemplate.class);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "cannot read %s; check the chart's agent values, and that chart and image have one version: %s"
                            .formatted(VARIABLE, String.valueOf(e.getMessage()).replaceAll("\\s+", " ")),
                    e);
        }
    }
}
