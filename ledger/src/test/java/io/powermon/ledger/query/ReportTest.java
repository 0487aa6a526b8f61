package io.powermon.ledger.query;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Scope;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.testing.LedgerFixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A report's scopes and its power over time. */
public class ReportTest extends LedgerFixture {
    @Test
    void scopesAndGpusShowOnTheRowsThatHaveThem() throws Exception {
        openInMarch();
        var rapl = new Period(
                1,
                MARCH_NOON.toString(),
                MARCH_NOON.toString(),
                1,
                "all",
                Scope.CpuAndMemory,
                false,
                null,
                false,
                null,
                null,
                List.of(pod("both", "a", 1, 0), pod("ml", "a", 1, 0)));
        ledger.ingest(
                recordOf("n1", quarter(1, MARCH_NOON, pod("both", "b", 1, 0), pod("web", "a", 1, 0))),
                new ReceivedRecord("n2", true, EnergyRecordSpec.of("e", List.of(rapl)), ClockOffset.NONE));

        assertThat(ledger.report("idle=shared").rows())
                .extracting("namespace", "scope", "gpu_nodes")
                .containsExactly(
                        tuple("(system)", "Node", "false"),
                        tuple("both", "Mixed", "true"),
                        tuple("ml", "CpuAndMemory", "true"),
                        tuple("web", "Node", "false"));
    }

    @Test
    void aNodeWhoseClockWentBackDoesNotShrinkTheOthersPower() throws Exception {
        openInMarch();
        ledger.ingest(
                recordOf("n1", quarter(1, MARCH_NOON, pod("lab", "a", 899_970, 0))),
                recordOf("n2", quarter(1, MARCH_NOON), quarter(2, MARCH_NOON), quarter(3, MARCH_NOON)));
        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            assertThat(new Summary(snapshot, MARCH_NOON, ledger.now, ledger.zone, ledger.now)
                            .power()
                            .points())
                    .containsExactly(new PowerHistory.Point(MARCH_NOON, 1000.1, 2));
        }
    }

    @Test
    protected void aLargeFleetsPowerIsTheSameAsThatOfItsNodesOneByOne() throws Exception {
        List<String> nodes =
                IntStream.range(0, 300).mapToObj(node -> "n" + node).toList();
        ledger.members(NOON, nodes.toArray(String[]::new));
        ledger.now = at(20);
        var running = new EnergyRecordSpec.Period(
                2,
                at(15).toString(),
                at(20).toString(),
                300_000,
                "all",
                Scope.Node,
                false,
                null,
                false,
                null,
                new EnergyRecordSpec.Share(0, 60_000),
                List.of());
        ledger.ingest(nodes.stream()
                .map(node -> recordOf(node, quarter(1, NOON, pod("lab", "a", 89_970, 0)), running))
                .toArray(ReceivedRecord[]::new));

        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            var summary = new Summary(snapshot, NOON, ledger.now, ledger.zone, ledger.now);
            assertThat(summary.power().points())
                    .containsExactly(
                            new PowerHistory.Point(NOON, 30_000, 300), new PowerHistory.Point(at(15), 60_000, 300));
            assertThat(PowerHistory.ofNode(summary.ledger(), summary.range(), nodes.get(0))
                            .points())
                    .containsExactly(new PowerHistory.Point(NOON, 100, 1), new PowerHistory.Point(at(15), 200, 1));
        }
    }

    @Test
    void sumsByNamespaceHaveTheirSharesOfIdle() throws Exception {
        ledger.members(NOON, "n1");
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", quarter(1, NOON, pod("web", "a", 5, 1), pod("lab", "a", 70, 2))));

        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            assertThat(new Summary(snapshot, NOON, ledger.now, ledger.zone, ledger.now).byNamespace())
                    .containsExactlyInAnyOrder(
                            new Summary.Group(List.of("(system)"), new Sums(10, 20, 0, Sums.WHOLE_NODE)),
                            new Summary.Group(List.of("lab"), new Sums(70, 2, 0, Sums.WHOLE_NODE)),
                            new Summary.Group(List.of("web"), new Sums(5, 1, 0, Sums.WHOLE_NODE)));
        }
    }
}
