package io.powermon.operator.controller.budget.model;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.GroupBuilder;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BudgetStatusBuilderTest {
    private final PowerBudget budget = Fixtures.parse(
            "{metadata: {generation: 1}, spec: {perLabel: rack, limitWatts: 1000, overrides: [{group: R0, limitWatts: 5}]}}",
            PowerBudget.class);
    private final List<Group> racks =
            IntStream.range(0, 100).mapToObj(i -> rack("r" + i, State.Warning)).toList();
    private final PowerBudgetStatus status = build(evaluation(racks, ReadingState.WHOLE_NODE));

    private static Group rack(String name, State state) {
        return GroupBuilder.builder()
                .name(name)
                .state(state)
                .watts(950L)
                .limitWatts(1000)
                .headroomWatts(50L)
                .peakWatts(970L)
                .nodes(1)
                .build();
    }

    private BudgetEvaluation evaluation(List<Group> groups, ReadingState readingState) {
        List<NodeState> nodes = List.of(Fixtures.nodeState("n", readingState, "{}"));
        Map<String, List<NodeState>> byGroup = groups.stream().collect(toMap(Group::name, group -> nodes));
        Set<String> unconfirmed = readingState == ReadingState.UNCONFIRMED ? byGroup.keySet() : Set.of();
        return new BudgetEvaluation(
                budget, groups, byGroup, Map.of(), unconfirmed, List.of(), 0, List.of(), HeldGroups.NONE, Fixtures.NOW);
    }

    private PowerBudgetStatus build(BudgetEvaluation evaluation) {
        return BudgetStatusBuilder.status(budget, evaluation, Fixtures.NOW);
    }

    @Test
    void theListIsBoundedAndTheRestKeepTheirAlertsAndPeaks() {
        assertThat(status.groups()).hasSize(50);
        assertThat(status.groupCount()).isEqualTo(100);
        assertThat(status.unlistedGroups())
                .hasSize(50)
                .last()
                .extracting("name", "state", "peakWatts")
                .containsExactly("r99", State.Warning, 970L);
    }

    @Test
    void theLargestStatusFitsInEtcd() {
        PeakHistory falling = PeakHistory.resumed(List.of(), null, null);
        for (int hour = 0; hour < 200; hour++) {
            falling = falling.with(300_000_000L - hour, PeakHistoryTest.at(Fixtures.NOW.plusSeconds(3600L * hour)));
        }
        PowerBudgetStatus.RecentPeaks longest = falling.status();
        List<Group> groups = IntStream.range(0, 6000)
                .mapToObj(i -> GroupBuilder.builder()
                        .name("%063d".formatted(i))
                        .state(State.Warning)
                        .watts(1L)
                        .limitWatts(1)
                        .headroomWatts(0L)
                        .peakWatts(300_000_000L)
                        .peakTime(Fixtures.NOW.toString())
                        .nodes(1)
                        .uncertainNodes(1)
                        .firstUncertainNode("n".repeat(253))
                        .alertWatts(300_000_000L)
                        .alertTime(Fixtures.NOW.toString())
                        .recentPeaks(longest)
                        .build())
                .toList();

        assertThat(new KubernetesSerialization().asJson(build(evaluation(groups, ReadingState.WHOLE_NODE))))
                .hasSizeLessThan(1_350_000);
    }

    @Test
    void afterARestartOnlyAChangeOfStateIsAnEventListedOrNot() {
        var events = new BudgetEvents(status);
        List<Group> later = List.of(rack("r99", State.Warning), rack("r98", State.Within));

        assertThat(events.changedGroups(evaluation(
                        List.of(rack("r99", State.Warning), rack("r98", State.Unknown)), ReadingState.UNCONFIRMED)))
                .isEmpty();
        assertThat(events.changedGroups(evaluation(later, ReadingState.WHOLE_NODE)))
                .extracting(Group::name)
                .containsExactly("r98");
        assertThat(events.changedGroups(evaluation(later, ReadingState.WHOLE_NODE)))
                .isEmpty();
    }

    @Test
    void figuresThatAreNotYetConfirmedSaySo() {
        assertThat(build(evaluation(racks, ReadingState.UNCONFIRMED))
                        .conditions()
                        .get(0))
                .extracting("type", "status", "reason")
                .containsExactly("Ready", "Unknown", "Confirming");
    }

    @Test
    void anAlertThatThePresentWattsDoNotShowSaysWhatItRestsOn() {
        var kept = GroupBuilder.builder()
                .name("a")
                .state(State.Over)
                .watts(30L)
                .limitWatts(500)
                .peakWatts(34L)
                .nodes(2)
                .uncertainNodes(1)
                .firstUncertainNode("n")
                .alertWatts(1200L)
                .build();

        assertThat(BudgetMessages.describe(kept, evaluation(List.of(kept), ReadingState.STALE)))
                .startsWith("rack=a: at least 30 W of 500 W")
                .endsWith("the alert is from an earlier 1200 W, and stays until all have a reading");
    }

    @Test
    void anOverrideThatMatchesNothingIsNamedOnce() {
        String message = "the override for R0 has no effect, since no selected node has rack=R0; did you mean r0?";
        BudgetEvaluation evaluation = evaluation(racks, ReadingState.WHOLE_NODE);

        assertThat(status.conditions())
                .extracting("type", "status", "message")
                .contains(tuple("OverridesMatch", "False", message));
        assertThat(new BudgetEvents(null).newlyUnmatchedOverrides(evaluation)).contains(message);
        assertThat(new BudgetEvents(status).newlyUnmatchedOverrides(evaluation)).isEmpty();
    }

    @Test
    void aBudgetThatCannotBeEvaluatedKeepsItsAlertsAndTimeButNoReadingAndNoWithin() {
        budget.setStatus(build(
                evaluation(List.of(rack("a", State.Over), rack("b", State.Within)), ReadingState.WHOLE_NODE)));
        budget.getMetadata().setGeneration(2L);
        PowerBudgetStatus unconfirmed =
                BudgetStatusBuilder.unconfirmed(budget, "Unconfirmed", "why", Fixtures.NOW.plusSeconds(91));

        assertThat(unconfirmed)
                .extracting("state", "watts", "updateTime", "observedGeneration")
                .containsExactly(State.Over, null, Fixtures.NOW.toString(), 1L);
        assertThat(unconfirmed.groups())
                .extracting("state", "watts", "peakWatts")
                .containsExactly(tuple(State.Over, null, 970L), tuple(State.Unknown, null, 970L));
    }
}
