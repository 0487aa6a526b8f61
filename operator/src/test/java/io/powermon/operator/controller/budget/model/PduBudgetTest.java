package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Unknown;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Basis;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.Pdus;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One rack with two PDUs, one node of 500 W, and 100 W of overhead. */
class PduBudgetTest {
    private static final String FAILING = "state: Failing, reason: no answer";

    private final PowerBudget budget = Fixtures.parse(
            "{metadata: {name: racks, uid: b, generation: 1}, spec: {perLabel: rack, limitWatts: 1000, overheadWatts: 100, holdSeconds: 0}}",
            PowerBudget.class);
    private PowerMeter meter = meter("{name: racks, group: r1}");
    private BudgetEvaluator evaluator = new BudgetEvaluator(pod -> null);
    private PduReadings readings = new PduReadings();
    private ReadingState node = ReadingState.WHOLE_NODE;
    private long second;

    private static PowerMeter meter(String budgets) {
        return Fixtures.parse(
                "{metadata: {name: hall, uid: m}, spec: {pdus: [{name: a, budgets: [%1$s]}, {name: b, budgets: [%1$s]}]}}"
                        .formatted(budgets),
                PowerMeter.class);
    }

    private static String watts(int watts) {
        return "state: Working, watts: " + watts;
    }

    private Group read(String a, String b) {
        meter.setStatus(Fixtures.parse(
                "{sequence: %d, intervalSeconds: 10, pdus: [{name: a, %s}, {name: b, %s}]}".formatted(second + 1, a, b),
                PowerMeterStatus.class));
        return after(1);
    }

    private Group after(int seconds) {
        second += seconds;
        long nanos = second * 1_000_000_000;
        var nodes = List.of(Fixtures.nodeState("n", node, "{watts: 500}", Map.of("rack", "r1")));
        BudgetEvaluation evaluation = evaluator
                .evaluate(
                        List.of(budget),
                        nodes,
                        readings.update(List.of(meter), 0, nanos),
                        Fixtures.NOW.plusSeconds(second),
                        nanos)
                .get("racks");
        PowerBudgetStatus status = BudgetStatusBuilder.status(budget, evaluation, Fixtures.NOW);
        budget.setStatus(status);
        return status.groups().get(0);
    }

    private String conditions() {
        return budget.getStatus().conditions().stream()
                .map(c -> c.type() + " " + c.status() + " " + c.reason() + ": " + c.message())
                .collect(joining("\n"));
    }

    @BeforeEach
    void startBeforeTheMeterHasWritten() {
        assertThat(after(0).pdus()).isEqualTo(new Pdus(Basis.Nodes, "0/2", null, 600L, null));
    }

    @Test
    void theStatusThatTheCrdGivesByDefaultIsNoWrite() {
        meter.setStatus(Fixtures.parse("{conditions: [{type: Ready, status: Unknown}]}", PowerMeterStatus.class));
        after(1);
        after(60);

        assertThat(conditions()).contains("powermon-meter has yet to read it");
    }

    @Test
    void thePdusSumReplacesTheNodesAndTheDifferenceIsShown() {
        assertThat(read(watts(550), watts(500)))
                .extracting("state", "watts", "pdus")
                .containsExactly(Over, 1050L, new Pdus(Basis.Pdus, "2/2", 1050L, 600L, 450L));
        assertThat(conditions())
                .contains(
                        "rack=r1: 1050 W of 1000 W; its PDUs measure 450 W more than its nodes and overhead",
                        "PdusReporting True");
    }

    @Test
    void anUncertainNodeHidesOnlyTheDifference() {
        node = ReadingState.STALE;

        assertThat(read(watts(700), watts(0)))
                .extracting("state", "headroomWatts", "uncertainNodes", "pdus.differenceWatts")
                .containsExactly(Within, 300L, 0, null);
    }

    @Test
    void withOneSilentTheNodesAreALowerBound() {
        assertThat(read(watts(400), FAILING))
                .extracting("state", "watts", "pdus.basis")
                .containsExactly(Unknown, 600L, Basis.Nodes);
        assertThat(conditions())
                .contains(
                        "PdusReporting False SilentPdu: PDU hall/b is silent: no answer",
                        "(with 100 W of overhead); PDU hall/b");
    }

    @Test
    void onePduThatShowsMoreThanTheNodesIsALowerBoundAndClearsNothing() {
        read(watts(700), watts(700));

        assertThat(read(watts(700), watts(Integer.MAX_VALUE)))
                .extracting("state", "watts", "headroomWatts")
                .containsExactly(Over, 700L, null);
        assertThat(conditions())
                .contains("Ready False MissingReadings: rack=r1: at least 700 W", "impossible for one PDU");
    }

    @Test
    void readingsEndWithTheMeter() {
        read(watts(400), watts(400));

        assertThat(after(40).watts()).isEqualTo(800);
        assertThat(after(1).watts()).isEqualTo(600);
        assertThat(conditions()).contains("PDU hall/a (and 1 more) is silent: powermon-meter has stopped writing");
    }

    @Test
    void aRestartedOperatorNeitherClearsAnAlertByTheNodesNorTrustsTheOldReading() {
        read(watts(600), watts(600));
        evaluator = new BudgetEvaluator(pod -> null);
        readings = new PduReadings();

        assertThat(after(1)).extracting("state", "watts").containsExactly(Over, 1200L);
        assertThat(conditions()).contains("Ready Unknown Confirming", "PdusReporting Unknown");
        for (int i = 0; i < 60; i++) {
            read(watts(300), watts(400));
        }
        assertThat(after(1)).extracting("state", "watts").containsExactly(Within, 700L);
    }

    @Test
    void aReadingOfUnknownAgeNeverMakesAGroupWithin() {
        read(watts(400), watts(400));
        budget.setStatus(null);
        evaluator = new BudgetEvaluator(pod -> null);
        readings = new PduReadings();

        assertThat(after(1)).extracting("state", "watts").containsExactly(Unknown, 500L);
    }

    @Test
    void aGroupThatIsListedTwiceCountsOnceAndOneThatDoesNotExistIsNamed() {
        meter = meter("{name: racks, group: r1}, {name: racks, group: r1}, {name: racks, group: R2}, {name: other}");

        assertThat(read(watts(400), watts(400)).watts()).isEqualTo(800);
        assertThat(conditions()).contains("UnmatchedPdu: PDU hall/a has no effect, since the budget has no group R2");
    }
}
