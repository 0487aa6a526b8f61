package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Unknown;
import static io.powermon.api.PowerBudgetStatus.State.Warning;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetEvaluatorTest {
    private BudgetEvaluator evaluator = new BudgetEvaluator(pod -> null);
    private PowerBudget budget = budget("{limitWatts: 1000}");
    private BudgetEvaluation evaluation;
    private long second;
    private Duration clockError = Duration.ZERO;

    private static PowerBudget budget(String spec) {
        return Fixtures.parse("{metadata: {name: b, uid: b, generation: 1}, spec: " + spec + "}", PowerBudget.class);
    }

    private static NodeState node(ReadingState readingState, int watts) {
        return Fixtures.nodeState("n", readingState, "{watts: " + watts + "}");
    }

    private static NodeState whole(int watts) {
        return node(ReadingState.WHOLE_NODE, watts);
    }

    private static NodeState inRack(String rack, int watts) {
        return Fixtures.nodeState(
                "n", ReadingState.WHOLE_NODE, "{watts: " + watts + "}", Map.of("rack", rack, "site", "x"));
    }

    /** Evaluates once a second for that long, and returns the worst group's state at the end. */
    private PowerBudgetStatus.State after(int seconds, NodeState... nodes) {
        for (int i = 0; i < seconds; i++) {
            evaluation = evaluator
                    .evaluate(
                            List.of(budget),
                            List.of(nodes),
                            Map.of(),
                            Fixtures.NOW.plusSeconds(second).plus(clockError),
                            second++ * 1_000_000_000)
                    .get("b");
        }
        return evaluation.groups().get(0).state();
    }

    @Test
    void aSpikeShorterThanTheHoldTimeIsOnlyAPeak() {
        assertThat(after(1, whole(500))).isEqualTo(Within);
        assertThat(after(10, whole(1200))).isEqualTo(Within);
        assertThat(after(1, whole(500))).isEqualTo(Within);

        assertThat(evaluation.groups().get(0))
                .extracting("peakWatts", "peakTime", "headroomWatts")
                .containsExactly(1200L, Fixtures.NOW.plusSeconds(1).toString(), 500L);
    }

    @Test
    void passingTheWarningDoesNotDelayTheLimit() {
        after(1, whole(500));
        after(2, whole(950));

        assertThat(after(10, whole(1001))).isEqualTo(Warning);
        assertThat(after(1, whole(1001))).isEqualTo(Over);
    }

    @Test
    void anAlertClearsOnlyWellBelowItsThreshold() {
        assertThat(after(1, whole(1100))).isEqualTo(Over);
        assertThat(after(99, whole(971))).isEqualTo(Over);
        assertThat(after(60, whole(970))).isEqualTo(Warning);
        assertThat(after(99, whole(870))).isEqualTo(Warning);
        assertThat(after(60, whole(869))).isEqualTo(Within);
    }

    @ParameterizedTest
    @EnumSource(names = {"CPU_AND_MEMORY", "UNMEASURED", "STALE", "PENDING"})
    void anUncertainNodeNeverYieldsWithinAndNeverClearsAnAlert(ReadingState readingState) {
        after(1, whole(100), whole(100));
        assertThat(after(1, whole(100), node(readingState, 50))).isEqualTo(Unknown);
        assertThat(evaluation.groups().get(0).headroomWatts()).isNull();

        assertThat(after(11, whole(1001), node(readingState, 50))).isEqualTo(Over);
        assertThat(after(999, whole(100), node(readingState, 50))).isEqualTo(Over);
    }

    @Test
    void correctingAMistypedLimitEndsItsAlertDespiteAnUncertainNode() {
        assertThat(after(1, whole(3000), node(ReadingState.STALE, 0))).isEqualTo(Over);
        budget = budget("{limitWatts: 10000}");

        assertThat(after(1, whole(3000), node(ReadingState.STALE, 0))).isEqualTo(Unknown);
    }

    @Test
    void raplCountsTowardsAPartialSum() {
        assertThat(after(1, whole(900), node(ReadingState.CPU_AND_MEMORY, 101))).isEqualTo(Over);
    }

    @Test
    void anEditEndsOnlyTheAlertsThatItPutsOutOfReach() {
        budget = budget("{limitWatts: 500, holdSeconds: 120}");
        after(1, whole(990));

        budget = budget("{limitWatts: 500, holdSeconds: 120, warningPercent: 95}");
        assertThat(after(1, whole(990))).isEqualTo(Over);
        budget = budget("{limitWatts: 600, holdSeconds: 120}");
        assertThat(after(1, node(ReadingState.STALE, 0))).isEqualTo(Over);
        budget = budget("{limitWatts: 1000, holdSeconds: 120}");
        assertThat(after(1, whole(990))).isEqualTo(Warning);
        budget = budget("{limitWatts: 2000, holdSeconds: 120}");
        assertThat(after(1, whole(990))).isEqualTo(Within);
    }

    @Test
    void aGroupThatComesBackOverItsLimitIsNeverWithin() {
        budget = budget("{limitWatts: 410}");
        after(1, node(ReadingState.STALE, 0));

        assertThat(after(10, whole(525))).isEqualTo(Unknown);
        assertThat(evaluation.groups().get(0))
                .extracting("pendingState", "pendingTime")
                .containsExactly(Over, Fixtures.NOW.plusSeconds(11).toString());
        assertThat(after(1, whole(525))).isEqualTo(Over);
    }

    @ParameterizedTest
    @CsvSource({
        "Frozen, 80, Unknown",
        "Disputed, 80, Unknown",
        "FromANewerAgent, 80, Unknown",
        "BelowRapl, 2000, Over",
        "NotMeasuring, 2000, Over"
    })
    void aReadingThatMayBeTooHighIsNoLowerBound(String flag, long watts, PowerBudgetStatus.State state) {
        String status =
                "{watts: 2000, source: dcmi, sources: [{name: dcmi, watts: 2000, flags: [%s]}, {name: rapl, watts: 80}]}";

        assertThat(after(1, Fixtures.nodeState("n", ReadingState.WHOLE_NODE, status.formatted(flag))))
                .isEqualTo(state);
        assertThat(evaluation.groups().get(0).watts()).isEqualTo(watts);
    }

    @Test
    void aNodeCountsWithNoLessThanItsCpus() {
        String status =
                "{watts: 60, source: dcmi, sources: [{name: dcmi, flags: [BelowRapl]}, {name: rapl, watts: 80}]}";
        after(1, Fixtures.nodeState("n", ReadingState.WHOLE_NODE, status));

        assertThat(evaluation.groups().get(0).watts()).isEqualTo(80);
    }

    @Test
    void anOlderOperatorsStatusKeepsItsAlertAndPeakThoughTheBudgetWasEditedSince() {
        budget.setStatus(Fixtures.parse(
                "{observedGeneration: 0, groups: [{name: all, state: Over, watts: 1100, limitWatts: 900, peakWatts: 1300, nodes: 1}]}",
                PowerBudgetStatus.class));

        assertThat(after(9, node(ReadingState.UNCONFIRMED, 0))).isEqualTo(Over);
        assertThat(after(99, node(ReadingState.STALE, 0))).isEqualTo(Over);
        assertThat(evaluation.groups().get(0))
                .extracting("peakWatts", "alertWatts")
                .containsOnly(1300L);
    }

    @Test
    void anImpossiblePeakFromAnOlderOperatorIsDropped() {
        budget.setStatus(Fixtures.parse(
                "{groups: [{name: all, state: Within, limitWatts: 1000, peakWatts: 2147483647, nodes: 1}]}",
                PowerBudgetStatus.class));
        after(1, whole(300));

        assertThat(evaluation.groups().get(0).peakWatts()).isEqualTo(300);
    }

    @Test
    void withinOutlivesItsLastConfirmationBy90Seconds() {
        after(1, whole(500));

        assertThat(after(90, node(ReadingState.UNCONFIRMED, 0))).isEqualTo(Within);
        assertThat(evaluation.confirmed()).isEqualTo(Fixtures.NOW);
        assertThat(after(1, node(ReadingState.UNCONFIRMED, 0))).isEqualTo(Unknown);
        assertThat(evaluation.groups().get(0).watts()).isNull();
    }

    @Test
    void withinDoesNotStandInForLastReportsThatAreOverTheLimit() {
        after(1, whole(100), whole(700));

        assertThat(after(1, whole(390), node(ReadingState.UNCONFIRMED, 700))).isEqualTo(Unknown);
    }

    @Test
    void aGroupKeepsItsAlertAndPeakForAnHourWithoutNodes() {
        budget = budget("{limitWatts: 1000, perLabel: rack}");
        NodeState uncertain = Fixtures.nodeState("n", ReadingState.STALE, "{}", Map.of("rack", "a"));
        after(1, inRack("a", 1500), inRack("b", 1));

        assertThat(after(3000, inRack("b", 1))).isEqualTo(Within);
        assertThat(after(1, uncertain, inRack("b", 1))).isEqualTo(Over);
        assertThat(evaluation.groups().get(0).peakWatts()).isEqualTo(1500);
        after(3601, inRack("b", 1));
        assertThat(after(1, uncertain, inRack("b", 1))).isEqualTo(Unknown);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nodeSelector: {site: x}, selector: {matchLabels: {rack: a}}                | 980
            selector: {matchExpressions: [{key: rack, operator: In, values: [a, b]}]}  | 980
            selector: {}                                                               | 980
            nodeSelector: {rack: a}                                                    | 1500
            """)
    void otherNodesKeepTheAlertButNotThePeakAlsoAcrossARestart(String edited, long peak) {
        budget = budget("{limitWatts: 1000, selector: {matchLabels: {rack: a}}}");
        after(1, inRack("a", 1500));
        var status = Fixtures.parse(
                "{updateTime: '%1$s', selection: '%2$s', groups: [{name: all, state: Over, alertWatts: 1500, peakWatts: 1500, peakTime: '%1$s'}]}"
                        .formatted(Fixtures.NOW, BudgetEvaluation.selectionOf(budget.getSpec())),
                PowerBudgetStatus.class);
        budget = budget("{limitWatts: 1000, " + edited + "}");

        assertThat(after(1, inRack("a", 980))).isEqualTo(Over);
        assertThat(evaluation.groups().get(0).peakWatts()).isEqualTo(peak);

        evaluator = new BudgetEvaluator(pod -> null);
        budget.setStatus(status);
        assertThat(after(1, inRack("a", 980))).isEqualTo(Over);
        assertThat(evaluation.groups().get(0).peakWatts()).isEqualTo(peak);
    }

    @Test
    void aPeakFromAnOperatorThatIgnoredTheSelectorIsDropped() {
        budget = budget("{limitWatts: 1000, selector: {matchLabels: {rack: a}}}");
        budget.setStatus(Fixtures.parse(
                "{groups: [{name: all, state: Within, peakWatts: 700, nodes: 2}]}", PowerBudgetStatus.class));
        after(1, inRack("a", 300), inRack("b", 400));

        assertThat(evaluation.groups().get(0).peakWatts()).isEqualTo(300);
    }

    @Test
    void groupsHaveTheirOwnLimitsAndComeWorstFirst() {
        budget = budget(
                "{nodeSelector: {site: x}, perLabel: rack, limitWatts: 1000, overrides: [{group: small, limitWatts: 200}]}");
        after(
                1,
                inRack("a", 300),
                inRack("b", 400),
                inRack("b", 400),
                inRack("small", 201),
                Fixtures.nodeState("bare", ReadingState.WHOLE_NODE, "{watts: 9}", Map.of("site", "x")),
                whole(5000));

        assertThat(evaluation.groups())
                .extracting("name", "state", "headroomWatts")
                .containsExactly(tuple("small", Over, -1L), tuple("b", Within, 200L), tuple("a", Within, 700L));
        assertThat(evaluation.unlabelledNodes()).isEqualTo(1);
    }

    private PowerBudgetStatus status() {
        return BudgetStatusBuilder.status(budget, evaluation, Fixtures.NOW);
    }

    private static NodeState assuming(String watts, ReadingState readingState, int reading) {
        return Fixtures.withAssumedWatts(node(readingState, reading), watts);
    }

    @Test
    void eachGroupHasItsOverheadAndAnOverrideMaySetOnlyThat() {
        budget = budget(
                "{perLabel: rack, limitWatts: 1000, overheadWatts: 100, overrides: [{group: b, overheadWatts: 0}, {group: c, limitWatts: 550}]}");
        after(1, inRack("a", 500), inRack("b", 500), inRack("c", 500));

        assertThat(evaluation.groups())
                .extracting("name", "state", "watts", "overheadWatts", "headroomWatts")
                .containsExactly(
                        tuple("c", Over, 600L, 100, -50L),
                        tuple("a", Within, 600L, 100, 400L),
                        tuple("b", Within, 500L, 0, 500L));
    }

    @Test
    void anOverheadThatIsAddedAndTakenBackEndsNoAlert() {
        budget = budget("{limitWatts: 700}");
        after(1, whole(1100));
        budget = budget("{limitWatts: 700, overheadWatts: 500}");
        after(99, node(ReadingState.STALE, 0));
        budget = budget("{limitWatts: 700}");

        assertThat(after(1, node(ReadingState.STALE, 0))).isEqualTo(Over);
        assertThat(evaluation.groups().get(0).alertWatts()).isEqualTo(1100);
    }

    @Test
    void correctingAMistypedOverheadEndsItsAlertDespiteAnUncertainNode() {
        budget = budget("{limitWatts: 1000, overheadWatts: 3000}");
        assertThat(after(1, whole(650), node(ReadingState.STALE, 0))).isEqualTo(Over);

        budget = budget("{limitWatts: 1000, overheadWatts: 300}");
        assertThat(after(99, whole(100), node(ReadingState.STALE, 0))).isEqualTo(Warning);
    }

    @ParameterizedTest
    @CsvSource({
        "STALE, 0, 400, Within, 500, 400",
        "PENDING, 0, 0, Within, 100, 0",
        "UNMEASURED, 0, 950, Over, 1050, 950",
        "CPU_AND_MEMORY, 150, 400, Within, 500, 250",
        "CPU_AND_MEMORY, 150, 149, Over, 250,",
        "WHOLE_NODE, 150, 950, Within, 250,",
        "UNCONFIRMED, 150, 0, Over, 100,"
    })
    void assumedWattsLetAnAlertClearUnlessAReadingSaysOtherwise(
            ReadingState readingState,
            int reading,
            String assumed,
            PowerBudgetStatus.State state,
            long watts,
            Long assumedWatts) {
        after(1, whole(600), whole(600));

        assertThat(after(99, whole(100), assuming(assumed, readingState, reading)))
                .isEqualTo(state);
        assertThat(status()).extracting("watts", "assumedWatts").containsExactly(watts, assumedWatts);
    }

    @Test
    void theMessageSaysWhatIsNotMeasured() {
        budget = budget("{limitWatts: 1000, overheadWatts: 50}");
        after(1, assuming("20", ReadingState.CPU_AND_MEMORY, 100), assuming("300", ReadingState.STALE, 0));

        assertThat(BudgetMessages.summary(evaluation))
                .startsWith("at least 450 W of 1000 W (with 300 W assumed for 1 of 2 nodes and 50 W of overhead)")
                .endsWith("first n, which draws more than its assumed 20 W");
    }

    @Test
    void aGroupThatIsAssumedToBeOffDrawsNothing() {
        assertThat(after(1, assuming("0", ReadingState.STALE, 0))).isEqualTo(Within);
        assertThat(status()).extracting("watts", "headroomWatts").containsExactly(0L, 1000L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "350W", "-1", "1e3", "1,200", "0.4", "NaN", "60001", "99999999999", "0x10", "%s", "٣٥٠"})
    void aBadAssumptionIsNamedAndIsNoNumber(String text) {
        assertThat(after(1, whole(100), assuming(text, ReadingState.STALE, 0))).isEqualTo(Unknown);

        assertThat(status().watts()).isEqualTo(100);
        assertThat(status().conditions())
                .extracting("type", "status", "message")
                .contains(tuple(
                        "AssumedWattsValid",
                        "False",
                        "powermon.io/assumed-watts is ignored on node n, since \"" + text
                                + "\" is not a whole number from 0 to 60000"));
    }

    private NodeState[] racks(int count, int watts) {
        return IntStream.range(0, count).mapToObj(i -> inRack("r" + i, watts)).toArray(NodeState[]::new);
    }

    @Test
    void recentPeaksExpireInTurnThoughTheOperatorRestartsAndTheGroupIsUnlisted() {
        budget = budget("{limitWatts: 1000, perLabel: rack}");
        int[][] hoursAndWatts = {{0, 800}, {30, 700}, {40, 600}, {60, 100}, {190, 100}};
        List<Tuple> seen = new ArrayList<>();
        for (int[] step : hoursAndWatts) {
            second = 3600L * step[0];
            after(1, racks(60, step[1]));
            budget.setStatus(status());
            evaluator = new BudgetEvaluator(pod -> null);
            evaluation.groups().stream()
                    .map(group -> tuple(
                            group.recentPeaks().dayWatts(), group.recentPeaks().weekWatts(), group.peakWatts()))
                    .distinct()
                    .forEach(seen::add);
        }

        assertThat(seen)
                .containsExactly(
                        tuple(800L, 800L, 800L),
                        tuple(700L, 800L, 800L),
                        tuple(700L, 800L, 800L),
                        tuple(600L, 800L, 800L),
                        tuple(100L, 700L, 800L));
    }

    @ParameterizedTest
    @CsvSource({"400, false", "400, true", "3, false", "3, true", "-400, false", "-400, true"})
    void aWrongClockErasesNoPeak(int daysAhead, boolean onAnotherReplica) {
        after(1, whole(800));
        second += 30 * 3600;
        after(1, whole(700));
        for (int days : new int[] {daysAhead, 0}) {
            if (onAnotherReplica) {
                budget.setStatus(status());
                evaluator = new BudgetEvaluator(pod -> null);
            }
            clockError = Duration.ofDays(days);
            after(3 * 3600, whole(100));
            // A new operator cannot tell a clock that is ahead from a long absence.
            if (days <= 0 || !onAnotherReplica) {
                assertThat(evaluation.groups().get(0).recentPeaks())
                        .extracting("dayWatts", "weekWatts")
                        .containsExactly(700L, 800L);
            }
        }

        for (int hour = 0; hour < 9 * 24; hour++) {
            second += 3600;
            after(1, whole(100));
            if (hour > 25) {
                assertThat(evaluation.groups().get(0).recentPeaks().dayWatts()).isEqualTo(100);
            }
        }
        assertThat(evaluation.groups().get(0).recentPeaks().weekWatts()).isEqualTo(100);
    }

    @Test
    void aClockThatWasSetAheadAndBackLeavesNoPeakInTheFuture() {
        after(1, whole(300));
        clockError = Duration.ofDays(30);
        after(1, whole(900));
        clockError = Duration.ZERO;
        after(1, whole(300));
        assertThat(evaluation.groups().get(0).peakTime())
                .isEqualTo(Fixtures.NOW.plusSeconds(1).toString());

        second += 30 * 24 * 3600;
        after(1, whole(300));
        assertThat(evaluation.groups().get(0).recentPeaks().weekWatts()).isEqualTo(300);
    }

    @Test
    void anotherSelectionStartsTheRecentPeaksAfresh() {
        after(1, inRack("a", 300), inRack("b", 400));
        budget = budget("{limitWatts: 1000, nodeSelector: {rack: a}}");
        after(1, inRack("a", 300), inRack("b", 400));

        assertThat(evaluation.groups().get(0).recentPeaks().weekWatts()).isEqualTo(300);
    }
}
