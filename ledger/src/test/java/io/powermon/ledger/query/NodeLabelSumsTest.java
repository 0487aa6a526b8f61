package io.powermon.ledger.query;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Seen;
import io.powermon.ledger.testing.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node label's own sums give what its nodes' would. */
public class NodeLabelSumsTest extends LedgerFixture {
    private static final String BY_RACK = TODAY + "&by=node-label:rack";

    @BeforeEach
    protected void putTwoNodesInARack() {
        ledger.labels = new StoredLabels(List.of(), List.of("rack"), 10);
        ledger.members(NOON, "n1", "n2");
        ledger.observe(Seen.node("n1", Map.of("rack", "a"), NOON), Seen.node("n2", Map.of("rack", "a"), NOON));
    }

    private static Period kilowatt(long sequence, Instant start) {
        return quarter(sequence, start, pod("lab", "a", 899_970, 0));
    }

    @Test
    void aBacklogThatIsFiledUnderItsArrivalMakesNoPeakAndHidesNoSilentNode() throws Exception {
        ledger.now = at(50);
        for (int sequence = 1; sequence <= 12; sequence++) {
            ledger.ingest(recordOf("n1", kilowatt(sequence, Instant.EPOCH)));
        }
        ledger.now = at(60);

        assertThat(ledger.report(BY_RACK).column("peak_watts")).containsExactly("1000.0");
        assertThat(ledger.report("from=2026-12-25T12:00&to=2026-12-25T13:00&by=node-label:rack&step=hour")
                        .column("coverage"))
                .containsExactly("0.5000");
    }

    @Test
    void hoursThatArriveOutOfOrderAreReadInOrder() throws Exception {
        ledger.now = at(180);
        ledger.ingest(recordOf("n1", kilowatt(1, at(120))));
        ledger.ingest(recordOf("n2", kilowatt(1, at(0)), kilowatt(2, at(60))));
        ledger.change(sql ->
                HourlyRates.store(sql, Factor.price, new TreeMap<>(Map.of(at(-60).getEpochSecond(), BigDecimal.ONE))));

        assertThat(ledger.report(BY_RACK).column("note"))
                .containsExactly(
                        "no cost: there is no price figure for 3 h (0.750000000 kWh) between 2026-12-25T12:00:00Z and 2026-12-25T15:00:00Z");
    }

    @Test
    void aNodeThatIsRelabelledInADayDoesNotDoubleItsPower() throws Exception {
        ledger.observe(Seen.node("n1", Map.of("rack", "b"), at(15)));
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", kilowatt(1, at(0)), kilowatt(2, at(15))));
        ledger.now = NOON.plus(Duration.ofDays(9));

        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            var summary = new Summary(snapshot, NOON.minus(Duration.ofDays(1)), ledger.now, ledger.zone, ledger.now);
            var day = new PowerHistory.Point(NOON.minus(Duration.ofHours(12)), 1000, 1);
            assertThat(PowerHistory.ofNode(summary.ledger(), summary.range(), "n1")
                            .points())
                    .containsExactly(day);
            assertThat(summary.power().points()).containsExactly(day);
        }
    }

    @Test
    void aFilterOnANodeLabelGivesTheEnergyAndTheCoverageOfTheTimeWithThatLabel() throws Exception {
        ledger.observe(Seen.node("n1", Map.of("rack", "b"), at(15)));
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", kilowatt(1, at(0)), kilowatt(2, at(15))), recordOf("n2", kilowatt(1, at(0))));
        String range = "from=2026-12-25T12:00&to=2026-12-25T12:30";

        for (String by : List.of("namespace", "workload", "node", "monitor", "node-label:rack")) {
            for (String more : List.of("", "&idle=shared", "&idle=reserved", "&step=hour")) {
                assertThat(ledger.report(range + "&node-label=rack=a&by=" + by + more)
                                .joules())
                        .as(by + more)
                        .isEqualTo(1_800_000);
                Table moved = ledger.report(range + "&node-label=rack=b&by=" + by + more);
                assertThat(moved.joules()).as(by + more).isEqualTo(900_000);
                assertThat(moved.column("coverage")).as(by + more).containsOnly("1.0000");
            }
        }
        assertThat(ledger.report(range + "&node-label=rack=a").column("coverage"))
                .containsOnly("0.6667");
        assertThat(ledger.report(range + "&node-label=rack=a&by=node").column("coverage"))
                .containsExactly("1.0000", "0.5000");
        assertThat(ledger.report(range + "&node-label=rack=a&node=n1&namespace=lab")
                        .joules())
                .isEqualTo(899_970);
        assertThatThrownBy(() -> ledger.report("node-label=row=1"))
                .hasMessageContaining("node-label: \"row\" is not a stored key");
    }

    @Test
    void aFilterOnANodeLabelSaysThatSomeEnergyWasStoredWithoutIt() throws Exception {
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", kilowatt(1, at(0))));
        ledger.labels = StoredLabels.NONE;
        ledger.ingest(recordOf("n1", kilowatt(2, at(15))));

        Table report = ledger.report(TODAY + "&node-label=rack=a");

        assertThat(report.joules()).isEqualTo(900_000);
        assertThat(report.where("namespace", "(not-recorded)").column("note"))
                .singleElement()
                .asString()
                .endsWith("and the filter leaves it out");
    }

    @Test
    protected void aFilterOnAnotherLabelKeepsAGroupsWattsTheSumOfItsNodes() throws Exception {
        ledger.labels = new StoredLabels(List.of(), List.of("rack", "row"), 10);
        ledger.now = at(120);
        for (String node : List.of("first", "second")) {
            ledger.observe(Seen.node(node, Map.of("rack", "own", "row", "own"), NOON));
            ledger.ingest(Periods.recordOf(
                    node,
                    IntStream.range(0, 4)
                            .mapToObj(i -> Periods.quarter(i + 1, at(15 * i), Periods.pod("lab", "a", 89_970, 0)))
                            .toArray(Period[]::new)));
        }

        assertThat(ledger.report(TODAY + "&by=node-label:rack&node-label=row=own")
                        .where("node-label:rack", "own")
                        .rows())
                .extracting("mean_watts", "peak_watts")
                .containsExactly(tuple("200.0", "200.0"));
    }
}
