package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus.Group;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A row with a limit of 900 W holds rack a at 400 W, and rack c, whose PDU reads 650 W. Rack z is outside it. */
class RelabelledRackTest {
    private static final int IN_C = 1;
    private static final int IN_Z = 2;

    private final Hall hall = new Hall();

    @BeforeEach
    void overloadTheRow() {
        hall.addServer("a", steady(400));
        hall.addServer("c", steady(187));
        hall.addServer("z", steady(100));
        labels(hall, 0).put("row", "r");
        labels(hall, IN_C).put("row", "r");
        hall.putBudget("racks", "perLabel: rack, limitWatts: 2000");
        hall.putBudget("row", "nodeSelector: {row: r}, limitWatts: 900");
        hall.addPdu("c", "{name: racks, group: c}", steady(650));
        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Over, 1050L);
    }

    private static Map<String, String> labels(Hall hall, int server) {
        return hall.servers.get(server).node.getMetadata().getLabels();
    }

    private Group rowAfter(int seconds) {
        hall.run(seconds);
        return hall.group("row", "all");
    }

    static Stream<Consumer<Hall>> slips() {
        return Stream.of(
                hall -> labels(hall, IN_C).remove("rack"),
                hall -> labels(hall, IN_C).put("rack", "a"),
                hall -> labels(hall, IN_Z).put("rack", "c"));
    }

    @ParameterizedTest
    @MethodSource("slips")
    void theAlertStaysUntilTheLabelIsMended(Consumer<Hall> slip) {
        slip.accept(hall);
        assertThat(rowAfter(100)).extracting("state", "watts", "headroomWatts").containsExactly(Over, 587L, null);
        hall.restartOperator();
        assertThat(rowAfter(200).state()).isEqualTo(Over);
        assertThat(hall.conditions("row")).contains("PdusReporting False UnmatchedPdu: PDU hall/c is left out");

        labels(hall, IN_C).put("rack", "c");
        labels(hall, IN_Z).put("rack", "z");
        hall.pdus.put("c", steady(200));
        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Within, 600L);
    }

    @ParameterizedTest
    @MethodSource("slips")
    void aRowsOwnPduStaysDisproved(Consumer<Hall> slip) {
        hall.addPdu("row", "{name: row}", steady(600));
        hall.run(100);
        slip.accept(hall);

        assertThat(rowAfter(200).state()).isEqualTo(Over);
        assertThat(hall.conditions("row")).contains("PDU hall/row is not believed", "hall/c");
    }

    @Test
    void takingThePduOffTheMeterEndsTheAlert() {
        labels(hall, IN_C).remove("rack");
        hall.run(10);
        hall.removePdu("c");

        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Within, 587L);
    }

    @Test
    void aRackThatLeavesNodeByNodeHoldsTheAlertUntilItHasLeft() {
        hall.addServer("c", steady(10));
        labels(hall, 3).put("row", "r");
        hall.run(10);
        labels(hall, IN_C).remove("row");
        assertThat(rowAfter(100).state()).isEqualTo(Over);

        labels(hall, 3).remove("row");
        assertThat(rowAfter(100)).extracting("state", "watts", "pdus").containsExactly(Within, 400L, null);
    }

    @Test
    void aNewSelectionForgetsThePdu() {
        labels(hall, IN_Z).put("rack", "c");
        hall.run(10);
        labels(hall, 0).put("aisle", "1");
        labels(hall, IN_C).put("aisle", "1");
        hall.putBudget("row", "nodeSelector: {aisle: '1'}, limitWatts: 900");

        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Within, 587L);
    }
}
