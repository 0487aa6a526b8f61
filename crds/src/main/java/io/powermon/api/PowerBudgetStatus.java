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
@Buildable
public record PowerBudgetStatus(
        @JsonPropertyDescription("The generation of the spec that the operator last saw.")
        long observedGeneration,

        @JsonPropertyDescription(
                "Within needs a reading from every PDU, and a fresh whole-node reading or assumed watts for every other node. It begins only below the warning level. Otherwise the state is Unknown, or the alert that it was.")
        @Nullable
        State state,

        @JsonPropertyDescription(
                "The sum of fresh readings, assumed watts and overhead, with PDUs in place of the nodes that they feed. It is a lower bound while a node is uncertain or a PDU is silent.")
        @Nullable
        Long watts,

        @JsonPropertyDescription("The limit that applies.") @Nullable
        Integer limitWatts,

        @JsonPropertyDescription(
                "The limit less the power, or less the mean if that is higher and causes an alert. Absent when only a lower bound is known, unless that is already over.")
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

        @JsonPropertyDescription(
                "Ready: the budget can be judged. WithinBudget: False for Warning and Over. OverridesMatch, with overrides: each names a group that exists. AssumedWattsValid, where nodes have that annotation: each is a number of watts. PdusReporting, with PDUs: each has a reading that its nodes do not disprove, and names a group that exists.")
        List<Condition> conditions,

        @JsonPropertyDescription(
                "When the operator last confirmed these figures. It does so at least each minute, so older ones may be wrong.")
        @Nullable
        String updateTime,

        @JsonPropertyDescription(
                "The groups beyond the list, with what a new operator needs to keep their alerts and peaks.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @Size(max = MAX_UNLISTED_GROUPS)
        List<UnlistedGroup> unlistedGroups,

        @JsonPropertyDescription(
                "The perLabel, nodeSelector and selector that the peaks belong to. Peaks start afresh when they change.")
        @Nullable
        String selection,

        @JsonPropertyDescription(
                "The part of watts that comes from the nodes' powermon.io/assumed-watts annotations. Absent if none is in use.")
        @Nullable
        Long assumedWatts,

        @JsonPropertyDescription(
                "For the next operator: the PDUs that are not believed, or that a group has lost to a change of labels.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @Size(max = MAX_PDU_DOUBTS)
        List<PduDoubt> pduDoubts)
        implements PowerBudgetStatusBuilder.With {

    public static final int LISTED_GROUPS = 50;

    /** One for each node of the largest cluster. With the longest names, that is 1.3 MB of etcd's 1.5. */
    public static final int MAX_UNLISTED_GROUPS = 5000;

    public static final int MAX_PDU_DOUBTS = 250;

    public PowerBudgetStatus {
        pduDoubts = requireNonNullElse(pduDoubts, List.of());
        groups = requireNonNullElse(groups, List.of());
        conditions = requireNonNullElse(conditions, List.of());
        unlistedGroups = requireNonNullElse(unlistedGroups, List.of());
    }

    /** Worst first. */
    public enum State {
        Over,
        Warning,
        Unknown,
        Within;

        public boolean isAlert() {
            return this == Over || this == Warning;
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @Buildable
    public record Group(
            @JsonPropertyDescription("The label's value.") String name,
            @JsonPropertyDescription("As for the budget.") State state,

            @JsonPropertyDescription("As for the budget.") @Nullable
            Long watts,

            @JsonPropertyDescription("As for the budget.") int limitWatts,

            @JsonPropertyDescription("As for the budget.") @Nullable
            Long headroomWatts,

            @JsonPropertyDescription("The highest watts seen, or the highest mean if that is more.") @Nullable
            Long peakWatts,

            @JsonPropertyDescription("When that was.") @Nullable
            String peakTime,

            @JsonPropertyDescription("Its nodes.") int nodes,

            @JsonPropertyDescription(
                    "Nodes with neither a fresh, unflagged whole-node reading nor assumed watts. Zero while PDUs measure the group.")
            int uncertainNodes,

            @JsonPropertyDescription("The first of those, by name.") @Nullable
            String firstUncertainNode,

            @JsonPropertyDescription(
                    "With an alert, the watts that it rests on. An edit that puts its threshold above them ends it.")
            @Nullable
            Long alertWatts,

            @JsonPropertyDescription("While a hold is running, the state that it leads to.") @Nullable
            State pendingState,

            @JsonPropertyDescription("When that state begins, if the power stays as it is.") @Nullable
            String pendingTime,

            @JsonPropertyDescription("The part of watts that is overhead, unless PDUs measure the group.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            int overheadWatts,

            @JsonPropertyDescription("As for the budget.") @Nullable
            Long assumedWatts,

            @JsonPropertyDescription("The nodes whose watts are assumed.") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            int assumedNodes,

            @JsonPropertyDescription("The highest watts of the last day and week.") @Nullable
            RecentPeaks recentPeaks,

            @JsonPropertyDescription("The PDUs that feed it or racks in it, if a PowerMeter lists any.") @Nullable
            Pdus pdus,

            @JsonPropertyDescription(
                    "Its mean power over a minute, or over the hold time if that is longer. While some of that time or some reading is missing, it is absent, or a lower bound that explains an alert.")
            @Nullable
            Long meanWatts) {

        public Group {
            state = requireNonNullElse(state, State.Unknown);
        }

        public boolean hasOnlyLowerBound() {
            return uncertainNodes > 0 || (pdus != null && !pdus.hasEveryReading());
        }
    }

    public enum Basis {
        Pdus,
        PdusAndNodes,
        Nodes,
        LowerBound
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Pdus(
            @JsonPropertyDescription(
                    "Where the group's watts come from. PdusAndNodes: PDUs measure racks in it, and the rest is added. The other two are lower bounds. Nodes: a PDU is silent, or reads less than its nodes. LowerBound: the other PDUs then show more than the nodes, or a restarted operator has yet to hear from the meter.")
            @Nullable
            Basis basis,

            @JsonPropertyDescription("The PDUs with a fresh reading over all of them, such as 1/2.")
            String measured,

            @JsonPropertyDescription("The sum of those readings.") @Nullable
            Long watts,

            @JsonPropertyDescription(
                    "What the group's watts would be without PDUs, overhead and assumed watts included.")
            @Nullable
            Long nodeWatts,

            @JsonPropertyDescription(
                    "What the PDUs measure, less what nodeWatts has for the same equipment. Present if every PDU has a reading and no node is uncertain.")
            @Nullable
            Long differenceWatts) {
        public boolean hasEveryReading() {
            return basis == Basis.Pdus || basis == Basis.PdusAndNodes;
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record PduDoubt(
            @JsonPropertyDescription("The group's name.") String group,

            @JsonPropertyDescription("The power that disproved the group's own PDUs.") @Nullable
            Long disprovedByWatts,

            @JsonPropertyDescription(
                    "The budget and group, such as racks/r07, whose PDUs no longer count in this group.")
            @Nullable
            String lostFeed,

            @JsonPropertyDescription("A node of this group that those PDUs fed.") @Nullable
            String node) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record RecentPeaks(
            @JsonPropertyDescription("The highest watts in this hour and the 24 before it.") @Nullable
            Long dayWatts,

            @JsonPropertyDescription("When that was.") @Nullable
            String dayTime,

            @JsonPropertyDescription("The highest watts today and in the 7 days before, by UTC.") @Nullable
            Long weekWatts,

            @JsonPropertyDescription("When that was.") @Nullable
            String weekTime,

            @JsonPropertyDescription(
                    "For the next operator: these peaks, and the lower ones that follow when they expire.")
            @Nullable
            String history) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @Buildable
    public record UnlistedGroup(
            @JsonPropertyDescription("The label's value.") String name,

            @JsonPropertyDescription("As for a listed group.")
            State state,

            @JsonPropertyDescription("As for a listed group.") @Nullable
            Long peakWatts,

            @JsonPropertyDescription("As for a listed group.") @Nullable
            String peakTime,

            @JsonPropertyDescription("As for a listed group.") @Nullable
            Long alertWatts,

            @JsonPropertyDescription("As recentPeaks.history of a listed group.") @Nullable
            String peakHistory)
            implements UnlistedGroupBuilder.With {

        public UnlistedGroup {
            state = requireNonNullElse(state, State.Unknown);
        }

        public static UnlistedGroup of(Group group, @Nullable String peakHistory) {
            return UnlistedGroupBuilder.builder()
                    .name(group.name)
                    .state(group.state)
                    .peakWatts(group.peakWatts)
                    .peakTime(group.peakTime)
                    .alertWatts(group.alertWatts)
                    .peakHistory(peakHistory)
                    .build();
        }
    }
}
