package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus.Group;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row's PDU reads too little. Rack c has a node of 187 W and a PDU at 650 W, and the hall has 300 W more. */
class DisprovedPduTest {
    private final Hall hall = new Hall();

    @BeforeEach
    void fillTheHall() {
        addToRow("c", 187);
        hall.addServer("z", steady(300));
        hall.putBudget("racks", "perLabel: rack, limitWatts: 2000");
        hall.putBudget("row", "nodeSelector: {row: r}, limitWatts: 600");
        hall.putBudget("hall", "limitWatts: 900");
        hall.addPdu("c", "{name: racks, group: c}", steady(650));
    }

    private Hall.Server addToRow(String rack, int watts) {
        Hall.Server server = hall.addServer(rack, steady(watts));
        server.node.getMetadata().getLabels().put("row", "r");
        return server;
    }

    private Group rowAfter(int seconds) {
        hall.run(seconds);
        return hall.group("row", "all");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "z"})
    void ofTwoPdusOnTheSameNodesTheHigherCountsEverywhere(String name) {
        hall.addPdu(name, "{name: row}", steady(230));

        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Over, 650L);
        assertThat(hall.group("hall", "all").watts()).isEqualTo(950);
        assertThat(hall.group("racks", "c")).extracting("state", "watts").containsExactly(Within, 650L);
        assertThat(hall.conditions("row")).contains("PDU hall/" + name + " is not believed");

        hall.pdus.put(name, null);
        assertThat(rowAfter(100).watts()).isEqualTo(650);

        hall.pdus.put(name, steady(660));
        assertThat(rowAfter(100).watts()).isEqualTo(660);
        assertThat(hall.group("racks", "c")).extracting("state", "watts").containsExactly(Within, 660L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theLowerStaysDisprovedWhenTheHigherFails(boolean silent) {
        hall.addPdu("row", "{name: row}", steady(230));
        hall.run(100);
        hall.pdus.put("c", silent ? null : steady(0));

        assertThat(rowAfter(300).state()).isEqualTo(Over);
        assertThat(hall.group("hall", "all").state()).isEqualTo(Over);
        assertThat(hall.conditions("row")).contains("PDU hall/row is not believed", "hall/c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRowsPduStaysDisprovedWhenARacksFails(boolean silent) {
        addToRow("a", 400);
        hall.putBudget("row", "nodeSelector: {row: r}, limitWatts: 900");
        hall.putBudget("hall", "limitWatts: 1200");
        hall.addPdu("row", "{name: row}", steady(600));
        hall.run(100);
        hall.pdus.put("c", silent ? null : steady(0));

        assertThat(rowAfter(300)).extracting("state", "headroomWatts").containsExactly(Over, null);
        assertThat(hall.group("hall", "all").state()).isEqualTo(Over);
        assertThat(hall.conditions("row")).contains("PDU hall/row is not believed", "hall/c");

        hall.pdus.put("c", steady(200));
        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Within, 600L);
    }

    @Test
    void aNodeThatReturnsDoesNotMakeUpForAnotherThatFallsSilent() {
        Hall.Server small = addToRow("a", 10);
        Hall.Server large = addToRow("a", 400);
        small.reports = false;
        hall.addPdu("row", "{name: row}", steady(650));
        hall.run(100);
        small.reports = true;
        large.reports = false;
        hall.run(100);

        assertThat(hall.conditions("row")).contains("PDU hall/row is not believed");
    }

    @Test
    void aNodeThatNeverReportedDoesNotKeepAMendedPduDisproved() {
        addToRow("a", 10).reports = false;
        hall.addPdu("row", "{name: row}", steady(100));
        hall.run(100);
        hall.pdus.put("c", steady(300));
        hall.pdus.put("row", steady(310));

        assertThat(rowAfter(100)).extracting("state", "watts").containsExactly(Within, 310L);
    }
}
