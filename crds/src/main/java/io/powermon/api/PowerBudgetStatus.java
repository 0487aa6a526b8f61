package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("With perLabel, the figures at the top are those of the worst group.")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PowerBudgetStatus(
        @JsonPropertyDescription("The generation of the spec that the operator last saw.")
        long observedGeneration,

        @JsonPropertyDescription(
                "Within needs a fresh whole-node reading from every member. Without one the state is Unknown, or the alert that it was.")
        @Nullable
        State state,

        @JsonPropertyDescription(
                "The sum of fresh readings. It is a lower bound while a member has no whole-node reading.")
        @Nullable
        Long watts,

        @JsonPropertyDescription("The limit that applies.") @Nullable
        Integer limitWatts,

        @JsonPropertyDescription(
                "The limit less the power. Absent when only a lower bound is known, unless that is already over.")
        @Nullable
        Long headroomWatts,

        @JsonPropertyDescription("With perLabel, the name of the first group.") @Nullable
        String worstGroup,

        @JsonPropertyDescription(
                "The worst groups: Over, Warning, Unknown and Within, each by share of its limit. Without perLabel there is one, named all.")
        @Size(max = LISTED_GROUPS)
        List<Group> groups,

        @JsonPropertyDescription("How many groups there are, listed or not.")
        int groupCount,

        @JsonPropertyDescription("Selected nodes that lack the perLabel label, and so count towards no group.")
        int unlabelledNodes,

        @JsonPropertyDescription("Ready: the budget can be judged. WithinBudget: False for Warning and Over.")
        List<Condition> conditions) {

    public static final int LISTED_GROUPS = 50;

    public PowerBudgetStatus {
        groups = requireNonNullElse(groups, List.of());
        conditions = requireNonNullElse(conditions, List.of());
    }

    /** Worst first. */
    public enum State {
        Over,
        Warning,
        Unknown,
        Within
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Group(
            @JsonPropertyDescription("The label's value.") String name,
            @JsonPropertyDescription("As for the budget.") State state,

            @JsonPropertyDescription("As for the budget.") @Nullable
            Long watts,

            @JsonPropertyDescription("As for the budget.") int limitWatts,

            @JsonPropertyDescription("As for the budget.") @Nullable
            Long headroomWatts,

            @JsonPropertyDescription("The highest watts seen.") @Nullable
            Long peakWatts,

            @JsonPropertyDescription("When that was.") @Nullable
            String peakTime,

            @JsonPropertyDescription("Its members.") int nodes,

            @JsonPropertyDescription("Members without a fresh, unflagged whole-node reading.")
            int uncertainNodes,

            @JsonPropertyDescription("The first of those, by name.") @Nullable
            String firstUncertainNode) {

        public Group {
            state = requireNonNullElse(state, State.Unknown);
        }
    }
}
