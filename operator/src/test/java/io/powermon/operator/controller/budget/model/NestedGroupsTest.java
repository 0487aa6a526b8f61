package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus.Group;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A row of two racks, whose nodes draw 730 W and 237 W. */
class NestedGroupsTest {
    private static final String RACK_A = "{name: racks, group: a}";
    private static final String RACK_B = "{name: racks, group: b}";

    private final Hall hall = new Hall();

    @BeforeEach
    void fillTheRow() {
        hall.addServer("a", steady(730));
        hall.addServer("b", steady(237));
        hall.putBudget("racks", "perLabel: rack, limitWatts: 2000, overheadWatts: 40");
        hall.putBudget("row", "limitWatts: 1000");
    }

    private Group rowAfter(int seconds) {
        hall.run(seconds);
        return hall.group("row", "all");
    }

    @Test
    void aRacksPduCountsInItsRowWhoseAlertOutlastsIt() {
        hall.addPdu("a", RACK_A, steady(775));
        assertThat(rowAfter(30))
                .extracting("state", "watts", "pdus.differenceWatts")
                .containsExactly(Over, 1012L, 45L);

        hall.putBudget("row", "limitWatts: 1000, warningPercent: 100, hysteresisPercent: 0");
        hall.pdus.put("a", null);
        assertThat(rowAfter(300)).extracting("state", "watts", "headroomWatts").containsExactly(Over, 967L, null);
        assertThat(hall.conditions("row")).contains("PdusReporting False SilentPdu: PDU hall/a");
    }

    @Test
    void aRacksPduStandsInForItsSilentNodeAndTheRowAddsItsOwnOverhead() {
        hall.putBudget("row", "limitWatts: 2000, overheadWatts: 100");
        hall.addPdu("a", RACK_A, steady(775));
        hall.servers.get(0).reports = false;

        assertThat(rowAfter(30)).extracting("state", "watts").containsExactly(Within, 1112L);
        assertThat(hall.conditions("row")).contains("(with 100 W of overhead)");
    }

    @Test
    void aNodeThatJoinsARackAndLacksTheRowsLabelLeavesItsPduInTheRow() {
        hall.servers.forEach(server -> server.node.getMetadata().getLabels().put("row", "r"));
        hall.putBudget("rows", "perLabel: row, limitWatts: 1000");
        hall.addPdu("a", RACK_A, steady(900));
        hall.addServer("a", steady(100));
        hall.run(30);

        assertThat(hall.group("rows", "r")).extracting("state", "watts").containsExactly(Over, 1137L);
    }

    @Test
    void aPduThatFeedsBothRacksCountsOnce() {
        hall.addPdu("both", RACK_A + ", " + RACK_B, steady(1100));

        assertThat(rowAfter(30).watts()).isEqualTo(1100);
    }

    @Test
    void aPduThatFeedsBothRacksCountsOnceBesideAnotherOnOneOfThem() {
        hall.putBudget("only-a", "nodeSelector: {rack: a}, limitWatts: 2000");
        hall.addPdu("both", RACK_A + ", " + RACK_B, steady(1100));
        hall.addPdu("a", "{name: only-a}", steady(775));

        assertThat(rowAfter(30).watts()).isEqualTo(1100);
    }

    @Test
    void aRowsOwnPduIsBoundedByItsRacks() {
        hall.addPdu("a", RACK_A, steady(1500));
        hall.addPdu("row", "{name: row}", steady(1000));

        assertThat(rowAfter(300).watts()).isEqualTo(1737);
        assertThat(hall.conditions("row")).contains("PDU hall/row is not believed");
    }

    @Test
    void anotherBudgetOfTheSameRacksUsesTheirPdusInPlaceOfItsOverhead() {
        hall.putBudget("strict", "perLabel: rack, limitWatts: 800, overheadWatts: 40");
        hall.addPdu("a", RACK_A, steady(775));
        hall.run(30);

        assertThat(hall.group("strict", "a").watts()).isEqualTo(775);
        assertThat(hall.group("strict", "b").watts()).isEqualTo(277);
    }

    @Test
    void aGroupWithAPartOfARackGetsNothingFromItsPdu() {
        hall.addPdu("row", "{name: row}", steady(1500));
        hall.run(30);

        assertThat(hall.group("racks", "a")).extracting("watts", "pdus").containsExactly(770L, null);
    }
}
