package io.powermon.ledger.query;

import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Periods;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** The share of node time that a report says was measured. */
public class CoverageTest extends LedgerFixture {
    @Test
    void lostAndOverdueTimeShowsInCoverageAndTimeThatIsNotDueDoesNot() throws Exception {
        openInMarch();
        ledger.members(MARCH_NOON, "dead", "lossy", "well");
        IntFunction<Period> nth = n -> quarter(n + 1, MARCH_NOON.plusSeconds(900L * n));
        ledger.ingest(
                recordOf("well", nth.apply(0), nth.apply(1), nth.apply(2)),
                recordOf("lossy", nth.apply(0), nth.apply(3)));

        assertThat(ledger.report("by=node").rows())
                .extracting("node", "coverage", "scope")
                .containsExactly(
                        tuple("dead", "0.0000", ""), tuple("lossy", "0.5000", "Node"), tuple("well", "1.0000", "Node"));
        assertThat(ledger.report("by=monitor").column("coverage")).containsExactly("0.5000");

        assertThat(ledger.report("by=node&to=2026-03-10T14:00")
                        .where("node", "well")
                        .column("coverage"))
                .as("a range that has ended is all due")
                .containsExactly("0.7500");

        ledger.members(MARCH_NOON, "lossy", "well");
        ledger.now = ledger.now.plusSeconds(600);
        assertThat(ledger.report("by=namespace").column("coverage"))
                .as("a node that left is no longer missed")
                .containsOnly("0.5250");
    }

    @Test
    void aReportClaimsNoTimeBeforeTheLedgerWasOpened() throws Exception {
        ledger.members(NOON.minus(ofDays(90)), "n1");
        ledger.now = at(15);
        ledger.ingest(recordOf("n1", quarter(1, NOON)));
        assertThat(ledger.report("by=node&from=2026-12").rows())
                .extracting("from", "coverage")
                .containsExactly(tuple("2026-12-25T12:00:00Z", "1.0000"));

        ledger.ingest(recordOf("spooled", quarter(1, at(-45))));
        assertThat(ledger.report("by=monitor&from=2026-12").rows())
                .as("older energy is not hidden, and its time is due from every node")
                .extracting("from", "joules", "coverage")
                .containsExactly(tuple("2026-12-25T11:15:00Z", "60", "0.2500"));
    }

    @Test
    void aNodeThatWasNeverMeasuredLowersCoverageAtOnce() throws Exception {
        ledger.members(NOON, "dark", "well");
        ledger.now = at(15);
        ledger.ingest(recordOf("well", quarter(1, NOON)));

        assertThat(ledger.report("by=node").column("coverage")).containsExactly("0.0000", "1.0000");
        assertThat(ledger.report("by=namespace").column("coverage")).containsOnly("0.5000");
    }

    @Test
    void timeBeforeTheLedgerWasOpenedIsDueFromNodesThatJoinedLaterToo() throws Exception {
        ledger.members(NOON);
        ledger.now = at(15);
        ledger.members(at(15), "n1");
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", quarter(1, at(-90)), quarter(2, at(15))));

        assertThat(ledger.report("by=monitor&from=2026-12").column("coverage")).containsExactly("0.2857");
    }

    @Test
    void timeThatWasNotDueHidesNoSilentNodeInASeries() throws Exception {
        ledger.members(NOON, "dark");
        ledger.now = at(60);
        ledger.members(at(60), "dark", "late");
        ledger.ingest(recordOf("late", quarter(1, NOON), quarter(2, at(15))));

        for (String step : List.of("", "hour", "day", "month")) {
            assertThat(ledger.report("by=namespace&to=2026-12-25T13:00&step=" + step)
                            .column("coverage"))
                    .as(step)
                    .containsOnly("0.0000");
        }
    }

    @Test
    void overlappingPeriodsNameTheirNodeAndHideNoSilentOne() throws Exception {
        ledger.members(NOON, "dark", "twice");
        ledger.now = at(15);
        ledger.ingest(recordOf("twice", quarter(1, NOON), quarter(2, NOON)));

        for (String by : List.of("namespace", "monitor")) {
            assertThat(ledger.report("by=" + by).column("coverage")).containsOnly("0.5000");
        }
        assertThat(ledger.nodeProblems().get("twice")).startsWith("its periods overlap");
    }

    @Test
    void nodesThatHaveDeliveredFurtherCountForNoMoreAndTheReportSaysHowFarItReaches() throws Exception {
        ledger.members(NOON, "a", "b", "c", "unmeasured");
        ledger.now = at(31);
        var nothing = Periods.unmeasured(1, NOON);
        ledger.ingest(recordOf("unmeasured", nothing));
        for (String node : List.of("a", "b", "c")) {
            ledger.ingest(recordOf(node, quarter(1, NOON), quarter(2, at(15))));
        }

        assertThat(ledger.report(TODAY + "&by=monitor").rows().get(0))
                .containsEntry("coverage", "0.7500")
                .containsEntry("delivered_until", "2026-12-25T12:15:00Z");
        assertThat(ledger.report(TODAY + "&by=monitor&step=day").column("coverage"))
                .containsExactly("0.7500");
    }

    @Test
    void aRunWithAPodOnAnUnmeasuredNodeSaysSo() throws Exception {
        List.of("lab.a", "lab.b").forEach(pod -> noteOwner(pod, "job", "Job", "run"));
        ledger.now = at(15);
        var unseen = new PodShare("lab.b", "lab", "b", Share.NONE, true, true);
        ledger.ingest(
                recordOf("n1", quarter(1, NOON, Periods.pod("lab", "a", 5, 0))),
                recordOf("n2", Periods.unmeasured(1, NOON, unseen)));

        assertThat(ledger.report(TODAY + "&by=workload&workload=run").column("note"))
                .singleElement()
                .asString()
                .contains("a node that was not measured");
    }

    @Test
    void aShortDoubtAboutAGpuSaysHowMuchEnergyItConcerns() throws Exception {
        ledger.now = at(120);
        ledger.ingest(recordOf(
                "n1",
                Periods.withGpus(
                        quarter(1, NOON, Periods.pod("lab", "a", 36_000_000, 0)),
                        GpuCoverage.Complete,
                        GpuShare.NONE,
                        Map.of()),
                Periods.withGpus(
                        quarter(2, at(60), Periods.pod("lab", "a", 3600, 0)),
                        GpuCoverage.Partial,
                        GpuShare.NONE,
                        Map.of())));

        assertThat(ledger.report(TODAY + "&namespace=lab").column("note"))
                .containsExactly("gpu_partial concerns at most 0.001000000 kWh of this row");
    }
}
