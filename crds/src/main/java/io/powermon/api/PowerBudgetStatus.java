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
                "Ready: the budget can be judged. WithinBudget: False for Warning and Over. OverridesMatch, with overrides: each names a group that exists. AssumedWattsValid, where nodes have that annotation: each is a number of watts. PdusReporting, with PDUs: each has a reading that its nodes do not disprove, and names a group that exists. Tainted, with a taint: some nodes are held. TaintLimited: maxNodesPercent keeps a group from being held.")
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
        List<PduDoubt> pduDoubts,

        @JsonPropertyDescription(
                "The last alerts of all groups, newest first. One that goes on is kept before any that has ended.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @Size(max = MAX_INCIDENTS)
        List<Incident> incidents)
        implements PowerBudgetStatusBuilder.With {

    /** The name of the one group of a budget that has no {@code perLabel}. */
    public static final String ONLY_GROUP = "all";

    public static final int LISTED_GROUPS = 50;

    /** One for each node of the largest cluster. With the longest names, that is 1.1 MB of etcd's 1.5. */
    public static final int MAX_UNLISTED_GROUPS = 5000;

    public static final int MAX_PDU_DOUBTS = 250;
    public static final int MAX_INCIDENTS = 20;
    public static final int MAX_TOP_PODS = 5;

    public PowerBudgetStatus {
        pduDoubts = requireNonNullElse(pduDoubts, List.of());
        incidents = requireNonNullElse(incidents, List.of());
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
            Long meanWatts,

            @JsonPropertyDescription("When its present incident began.") @Nullable
            String alertTime,

            @JsonPropertyDescription("The largest pods that its nodes report, largest first.")
            @JsonInclude(JsonInclude.Include.NON_EMPTY)
            @Size(max = MAX_TOP_PODS)
            List<TopPod> topPods,

            @JsonPropertyDescription("Why topPods may lack a larger pod.") @Nullable
            String topPodsProblem,

            @JsonPropertyDescription("Its nodes that have the taint powermon.io/budget, from any budget.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            int taintedNodes)
            implements GroupBuilder.With {

        public Group {
            topPods = requireNonNullElse(topPods, List.of());
            state = requireNonNullElse(state, State.Unknown);
        }

        public boolean hasOnlyLowerBound() {
            return uncertainNodes > 0 || (pdus != null && !pdus.hasEveryReading());
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @Buildable
    public record TopPod(
            @JsonPropertyDescription("Its namespace.") String namespace,

            @JsonPropertyDescription("Its name.") String name,

            @JsonPropertyDescription("As in its node's topPods.")
            int watts,

            @JsonPropertyDescription("It may draw more: its node is not measured whole, or has a topPodsProblem.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            boolean lowerBound,

            @JsonPropertyDescription("Its node.") String node,

            @JsonPropertyDescription("Its topmost controller, such as Job/train. It is known only with accounting on.")
            @Nullable
            String workload)
            implements TopPodBuilder.With {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @Buildable
    public record Incident(
            @JsonPropertyDescription("The group's name.") String group,

            @JsonPropertyDescription("Warning or Over.") State state,

            @JsonPropertyDescription("When its alert began.")
            String startTime,

            @JsonPropertyDescription("When the group was seen to have left that state. Absent until then.") @Nullable
            String endTime,

            @JsonPropertyDescription("The highest watts in that time, or the highest mean if that is more.")
            long peakWatts,

            @JsonPropertyDescription("The peak may have been higher, since some reading was missing.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            boolean lowerBound,

            @JsonPropertyDescription("When the peak was.") String peakTime,

            @JsonPropertyDescription("The limit at the peak.")
            int limitWatts,

            @JsonPropertyDescription("The largest pods at the peak.")
            @JsonInclude(JsonInclude.Include.NON_EMPTY)
            @Size(max = MAX_TOP_PODS)
            List<TopPod> topPods,

            @JsonPropertyDescription("Why topPods may lack a larger pod.") @Nullable
            String topPodsProblem)
            implements IncidentBuilder.With {

        public Incident {
            state = requireNonNullElse(state, State.Unknown);
            topPods = requireNonNullElse(topPods, List.of());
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
    @Buildable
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
            @JsonInclude(JsonInclude.Include.NON_EMPTY)
            List<Peak> retained,

            @JsonPropertyDescription("What version 0.1.0 wrote in place of retained. It is only read.") @Nullable
            String history) {

        public RecentPeaks {
            retained = requireNonNullElse(retained, List.of());
        }
    }

    public record Peak(
            @JsonPropertyDescription("When it was.") String time,

            @JsonPropertyDescription("Its watts.") long watts) {}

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

            @JsonPropertyDescription("As for a listed group.") @Nullable
            String alertTime,

            @JsonPropertyDescription("As recentPeaks.retained of a listed group.")
            @JsonInclude(JsonInclude.Include.NON_EMPTY)
            List<Peak> retainedPeaks,

            @JsonPropertyDescription("As recentPeaks.history of a listed group.") @Nullable
            String peakHistory)
            implements UnlistedGroupBuilder.With {

        public UnlistedGroup {
            retainedPeaks = requireNonNullElse(retainedPeaks, List.of());
            state = requireNonNullElse(state, State.Unknown);
        }

        public static UnlistedGroup of(Group group, List<Peak> retainedPeaks) {
            return UnlistedGroupBuilder.builder()
                    .name(group.name)
                    .state(group.state)
                    .peakWatts(group.peakWatts)
                    .peakTime(group.peakTime)
                    .alertWatts(group.alertWatts)
                    .alertTime(group.alertTime)
                    .retainedPeaks(retainedPeaks)
                    .build();
        }
    }
}
