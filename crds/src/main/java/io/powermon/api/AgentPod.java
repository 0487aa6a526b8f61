package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a monitor may say about its pods. Image, command and mounts are not here: they would be root on every node. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AgentPod(
        @JsonPropertyDescription(
                "Taints that the agent tolerates. When absent it tolerates all, since every node draws power.")
        @Size(max = 64)
        @Nullable
        List<Toleration> tolerations,

        @JsonPropertyDescription("Overrides the operator's default requests and limits, value by value.") @Nullable
        Resources resources,

        @JsonPropertyDescription("Overrides the operator's default priority class.")
        @Size(max = 253)
        @Pattern("^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")
        @Nullable
        String priorityClassName,

        @JsonPropertyDescription(
                "Whether the agents' metrics give each pod's power and energy. If absent, the chart's agent.podMetrics decides.")
        @Nullable
        PodMetrics podMetrics) {

    public static final AgentPod DEFAULTS = new AgentPod(null, null, null, null);

    public enum PodMetrics {
        Enabled,
        Disabled
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "(has(self.key) && self.key != '') || (has(self.operator) && self.operator == 'Exists')",
            message = "operator must be Exists when key is empty")
    @ValidationRule(
            value = "!has(self.value) || self.value == '' || !has(self.operator) || self.operator == 'Equal'",
            message = "value must be empty when operator is Exists")
    @ValidationRule(
            value = "!has(self.tolerationSeconds) || (has(self.effect) && self.effect == 'NoExecute')",
            message = "effect must be NoExecute when tolerationSeconds is set")
    public record Toleration(
            @JsonPropertyDescription("The taint's key. Empty matches every key.") @Size(max = 317) @Nullable
            String key,

            @JsonPropertyDescription("Equal, the default, or Exists.") @Pattern("^(Equal|Exists)$") @Nullable
            String operator,

            @JsonPropertyDescription("The taint's value, for Equal.") @Size(max = 63) @Nullable
            String value,

            @JsonPropertyDescription("NoSchedule, PreferNoSchedule or NoExecute. Empty matches every effect.")
            @Pattern("^(NoSchedule|PreferNoSchedule|NoExecute)?$")
            @Nullable
            String effect,

            @JsonPropertyDescription("How long a NoExecute taint is tolerated.") @Nullable
            Long tolerationSeconds) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Resources(
            @JsonPropertyDescription("What the scheduler reserves.") @Nullable
            Amounts requests,

            @JsonPropertyDescription("What the agent may use at most.") @Nullable
            Amounts limits) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Amounts(
            @JsonPropertyDescription("A quantity of CPU, such as 50m.") @Nullable
            Quantity cpu,

            @JsonPropertyDescription("A quantity of memory, such as 128Mi.") @Nullable
            Quantity memory) {}
}
