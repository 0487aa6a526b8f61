package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Unknown;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.operator.controller.node.model.Fixtures;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rack with a limit of 700 W, whose PDU falls silent or is disproved by its node. */
class LostPduTest {
    private final Hall hall = new Hall();
    private final Hall.Server server = hall.addServer("a", steady(183));

    @BeforeEach
    void listThePdu() {
        hall.putBudget("racks", "perLabel: rack, limitWatts: 700");
        hall.addPdu("a", "{name: racks, group: a}", steady(200));
    }

    private Group after(int seconds) {
        hall.run(seconds);
        return hall.group("racks", "a");
    }

    static Stream<Consumer<Hall>> losses() {
        return Stream.of(
                hall -> hall.pdus.put("a", null),
                hall -> hall.meterRuns = false,
                hall -> hall.pdus.put("a", steady(0)));
    }

    @ParameterizedTest
    @MethodSource("losses")
    void losingThePduClearsNoAlert(Consumer<Hall> loss) {
        hall.pdus.put("a", steady(900));
        assertThat(after(30).state()).isEqualTo(Over);

        loss.accept(hall);
        assertThat(after(300)).extracting("state", "watts", "headroomWatts").containsExactly(Over, 183L, null);
        hall.restartOperator();
        assertThat(after(300).state()).isEqualTo(Over);
        assertThat(hall.conditions("racks"))
                .contains("Ready False MissingReadings: rack=a: at least 183 W", "alert is from an earlier 900 W");

        hall.meterRuns = true;
        hall.pdus.put("a", steady(200));
        assertThat(after(70).state()).isEqualTo(Within);
    }

    @ParameterizedTest
    @MethodSource("losses")
    void withoutItsPduARackIsNotWithin(Consumer<Hall> loss) {
        assertThat(after(30).state()).isEqualTo(Within);

        loss.accept(hall);
        assertThat(after(40)).extracting("state", "headroomWatts").containsExactly(Unknown, null);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 466})
    void aPduThatReadsLessThanItsNodesIsNotUsed(int watts) {
        server.watts = steady(933);
        hall.pdus.put("a", steady(watts));

        assertThat(after(30)).extracting("state", "watts").containsExactly(Over, 933L);
        assertThat(hall.conditions("racks"))
                .contains("PdusReporting False PduBelowNodes: PDU hall/a is not believed")
                .contains("read " + watts + " W", "nodes draw 933 W");
    }

    @Test
    void aPduStaysDisprovedWhenTheNodesThatDisprovedItFallSilent() {
        server.watts = steady(933);
        hall.pdus.put("a", steady(0));
        after(30);
        server.reports = false;

        assertThat(after(300)).extracting("state", "watts").containsExactly(Over, null);
    }

    static Stream<Consumer<Hall>> changes() {
        return Stream.of(Hall::restartOperator, hall -> hall.addServer("a", steady(10)), hall -> {
            PowerBudget budget = hall.budgets.get("racks");
            budget.setStatus(BudgetStatusBuilder.unconfirmed(budget, "Uninstalled", "gone", Fixtures.NOW));
            hall.restartOperator();
        });
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aPduStaysDisprovedUntilItsNodeIsBack(Consumer<Hall> change) {
        server.watts = steady(735);
        hall.pdus.put("a", steady(400));
        after(30);
        server.reports = false;
        after(30);
        change.accept(hall);

        assertThat(after(300).state()).isEqualTo(Over);
        assertThat(hall.conditions("racks")).contains("drew 735 W until node n0 was lost");

        server.watts = steady(380);
        server.reports = true;
        assertThat(after(100)).extracting("state", "watts").containsExactly(Within, 400L);
    }

    @Test
    void aRackWhoseNodeNeverReportsIsJudgedByItsPduAfterARestart() {
        server.reports = false;
        after(30);
        hall.restartOperator();

        assertThat(after(100)).extracting("state", "watts").containsExactly(Within, 200L);
    }

    @Test
    void aRiseThatThePduHasYetToShowCountsAtOnceAndCastsNoDoubt() {
        after(2 * Hall.POLL_SECONDS);
        server.watts = steady(600);
        hall.pdus.put("a", steady(617));

        assertThat(after(1)).extracting("state", "watts").containsExactly(Within, 600L);
        assertThat(after(Hall.POLL_SECONDS)).extracting("state", "watts").containsExactly(Within, 617L);
    }

    @Test
    void aReadingThatStandsInForADisprovedOneSaysSo() {
        after(30);
        hall.pdus.put("a", steady(50));

        assertThat(after(10).watts()).isEqualTo(200);
        assertThat(hall.conditions("racks")).contains("an earlier reading, since the latest 50 W is below its nodes");
    }

    @Test
    void figuresThatAnUninstallTookOutAreNotShownAgain() {
        after(30);
        PowerBudget budget = hall.budgets.get("racks");
        budget.setStatus(BudgetStatusBuilder.unconfirmed(budget, "Uninstalled", "gone", Fixtures.NOW));
        hall.restartOperator();
        server.reports = false;
        after(1);

        assertThat(BudgetMessages.summary(hall.evaluations.get("racks"))).doesNotContain("null");
    }

    @Test
    void metersThatDifferALittleGiveTheHigherFigure() {
        hall.pdus.put("a", steady(175));

        assertThat(after(300))
                .extracting("state", "watts", "pdus.differenceWatts")
                .containsExactly(Within, 183L, -8L);
    }
}
