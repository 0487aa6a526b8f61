package io.powermon.operator.config;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** What only the installer may decide about the agents, and the defaults of what a monitor may override. */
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
        String logFormat) {

    public static AgentTemplate of(OperatorConfig config) {
        try {
            return new ObjectMapper()
                    .readValue(Base64.getDecoder().decode(config.agentTemplate()), AgentTemplate.class);
        } catch (IOException | IllegalArgumentException e) {
            throw new IllegalStateException(
                    "POWERMON_AGENT_TEMPLATE is not what the chart renders: " + e.getMessage(), e);
        }
    }
}
