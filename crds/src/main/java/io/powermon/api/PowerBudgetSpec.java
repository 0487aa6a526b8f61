package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("Which nodes, and how much they may draw. Only limitWatts is required.")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "!has(self.overrides) || size(self.overrides) == 0 || has(self.perLabel)",
        message = "overrides need perLabel")
@ValidationRule(
        value = "self.hysteresisPercent < self.warningPercent",
        message = "hysteresisPercent must be less than warningPercent")
@Buildable
public record PowerBudgetSpec(
        @JsonPropertyDescription("Labels that a node must have. Empty selects every node.") @Size(max = 32)
        Map<String, String> nodeSelector,

        @JsonPropertyDescription("The limit for all selected nodes together or, with perLabel, for each group.")
        @Required
        @Min(1)
        @Max(MAX_WATTS)
        int limitWatts,

        @JsonPropertyDescription(
                "A node label, such as the rack's. Each of its values is a group with a budget of its own.")
        @Size(max = 317)
        @Pattern("^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$")
        @Nullable
        String perLabel,

        @JsonPropertyDescription("Groups with another limit or overhead.") @Size(max = 1000)
        List<GroupLimit> overrides,

        @JsonPropertyDescription("The share of the limit at which the state becomes Warning.")
        @Default("" + DEFAULT_WARNING)
        @Min(1)
        @Max(100)
        Integer warningPercent,

        @JsonPropertyDescription(
                "How far below a threshold the power must fall to clear its alert, as a share of the limit.")
        @Default("" + DEFAULT_HYSTERESIS)
        @Min(0)
        @Max(50)
        Integer hysteresisPercent,

        @JsonPropertyDescription(
                "How long the power must stay past a threshold to raise or clear its alert. A mean that is past it over this time, or over a minute if that is longer, raises it too.")
        @Default("" + DEFAULT_HOLD_SECONDS)
        @Min(0)
        @Max(3600)
        Integer holdSeconds,

        @JsonPropertyDescription("A standard label selector. A node must match both this and nodeSelector.") @Nullable
        LabelSelector selector,

        @JsonPropertyDescription(
                "Added to the nodes' power, for equipment that has no meter, such as switches. With perLabel, it is added to each group.")
        @Min(0)
        @Max(MAX_WATTS)
        @Nullable
        Integer overheadWatts,

        @JsonPropertyDescription(
                "Holds back new work by tainting the nodes of a group that has an alert. It evicts nothing, and protects no breaker.")
        @Nullable
        Taint taint) {

    static final int MAX_WATTS = 1_000_000_000;
    static final int DEFAULT_WARNING = 90;
    static final int DEFAULT_HYSTERESIS = 3;
    static final int DEFAULT_HOLD_SECONDS = 10;

    public PowerBudgetSpec {
        nodeSelector = requireNonNullElse(nodeSelector, Map.of());
        overrides = requireNonNullElse(overrides, List.of());
        warningPercent = requireNonNullElse(warningPercent, DEFAULT_WARNING);
        hysteresisPercent = requireNonNullElse(hysteresisPercent, DEFAULT_HYSTERESIS);
        holdSeconds = requireNonNullElse(holdSeconds, DEFAULT_HOLD_SECONDS);
    }

    public int limitWattsOf(String group) {
        return overrideOf(group)
                .map(GroupLimit::limitWatts)
                .filter(watts -> watts > 0)
                .orElse(limitWatts);
    }

    public int overheadWattsOf(String group) {
        return overrideOf(group).map(GroupLimit::overheadWatts).orElse(requireNonNullElse(overheadWatts, 0));
    }

    private Optional<GroupLimit> overrideOf(String group) {
        return overrides.stream()
                .filter(override -> group.equals(override.group()))
                .findFirst();
    }

    /** {@code limitWatts} is 0 where the override has none. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "has(self.limitWatts) || has(self.overheadWatts)",
            message = "an override needs limitWatts or overheadWatts")
    public record GroupLimit(
            @JsonPropertyDescription("A value of the perLabel label.") @Required @Size(max = 63)
            String group,

            @JsonPropertyDescription("That group's limit, in place of the budget's.")
            @Min(1)
            @Max(MAX_WATTS)
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            int limitWatts,

            @JsonPropertyDescription("That group's overhead, in place of the budget's.")
            @Min(0)
            @Max(MAX_WATTS)
            @Nullable
            Integer overheadWatts) {}

    public record Taint(
            @JsonPropertyDescription(
                    "PreferNoSchedule makes the scheduler favour other nodes. NoSchedule keeps out every new pod that does not tolerate powermon.io/budget.")
            @Default("PreferNoSchedule")
            Effect effect,

            @JsonPropertyDescription("The alert from which a group is held.") @Default("Over")
            Alert from,

            @JsonPropertyDescription("Taints nothing. The status and Events say what would be done.") @Default("false")
            boolean dryRun,

            @JsonPropertyDescription(
                    "The largest share of the budget's nodes that is held. One group is always allowed.")
            @Default("" + DEFAULT_MAX_NODES_PERCENT)
            @Min(0)
            @Max(100)
            Integer maxNodesPercent) {

        static final int DEFAULT_MAX_NODES_PERCENT = 25;

        public Taint {
            effect = requireNonNullElse(effect, Effect.PreferNoSchedule);
            from = requireNonNullElse(from, Alert.Over);
            maxNodesPercent = requireNonNullElse(maxNodesPercent, DEFAULT_MAX_NODES_PERCENT);
        }

        /** Whether a group in that state is to be held. */
        public boolean appliesTo(PowerBudgetStatus.@Nullable State state) {
            return state == PowerBudgetStatus.State.Over
                    || (state == PowerBudgetStatus.State.Warning && from == Alert.Warning);
        }
    }

    /** Weakest first. */
    public enum Effect {
        PreferNoSchedule,
        NoSchedule
    }

    public enum Alert {
        Warning,
        Over
    }
}
