package io.powermon.ledger.ingest;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Seen;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code idle=reserved}, on a node that has 9,000 J of idle energy in each quarter hour. */
public class ReservationsTest extends LedgerFixture {
    @BeforeEach
    protected void addNode() {
        ledger.members(NOON, "n1");
        ledger.now = at(60);
        ledger.observe(Seen.node("n1", Map.of(), NOON));
    }

    private void reserve(String name, long millicores, long bytes, Instant since) {
        ledger.change(sql -> Owners.note(sql, List.of(Seen.ownerOf("lab." + name)), since));
        ledger.observe(Seen.pod("lab." + name, "n1", Map.of(), millicores, bytes, since));
    }

    /** Only the pod {@code busy} uses CPU time. */
    private void runQuarter(int number, PodShare... others) {
        PodShare[] pods = Stream.concat(Stream.of(pod("lab", "busy", 0, 8980)), Stream.of(others))
                .toArray(PodShare[]::new);
        ledger.ingest(recordOf("n1", quarter(number, at(15 * (number - 1)), pods)));
    }

    private static PodShare ended(String name) {
        return new PodShare("lab." + name, "lab", name, Share.NONE, false, true);
    }

    private Map<String, Long> joules() throws Exception {
        return ledger.report("by=workload&idle=reserved").joulesBy("workload");
    }

    @Test
    void aSleepingPodPaysByTheLargerOfItsSharesAndTheRestStaysIdle() throws Exception {
        reserve("busy", 1000, 500, NOON);
        reserve("sleeping", 100, 3000, NOON);
        runQuarter(1);
        assertThat(joules()).isEqualTo(Map.of("busy", 900L, "sleeping", 2700L, "(idle)", 5400L, "(system)", 10L));
        assertThat(ledger.report("idle=reserved&namespace=lab").joulesBy("namespace"))
                .isEqualTo(Map.of("lab", 3600L));
    }

    @Test
    void aPodPaysForAsLongAsItHeldEachSize() throws Exception {
        reserve("resized", 1000, 0, at(5));
        reserve("resized", 5000, 0, at(10));
        ledger.observe(Seen.podDeleted("lab.resized", at(20)));
        runQuarter(1);
        runQuarter(2);
        assertThat(joules()).containsEntry("resized", 300L + 1500 + 1500);
    }

    @Test
    void sharesOfOverTheWholeNodeAreScaledDownWhileTheyOverlap() throws Exception {
        reserve("cpu", 9000, 0, NOON);
        reserve("memory", 0, 6000, at(10));
        runQuarter(1);
        assertThat(joules())
                .containsEntry("cpu", 5400L + 1800)
                .containsEntry("memory", 1200L)
                .containsEntry("(idle)", 600L);
    }

    @Test
    void aDeletionThatTheOperatorMissedEndsWhenTheNodeSays() throws Exception {
        reserve("missed", 1000, 0, NOON);
        reserve("unlisted", 1000, 0, NOON);
        ledger.change(sql -> Spans.endUnseen(sql, Span.POD, at(45)));
        runQuarter(1, ended("missed"));
        for (int number = 2; number <= 4; number++) {
            runQuarter(number);
        }
        assertThat(joules()).containsEntry("missed", 900L).containsEntry("unlisted", 2700L);
    }

    @Test
    void aPodThatCameBackAfterARebootKeepsItsReservation() throws Exception {
        reserve("back", 1000, 0, NOON);
        reserve("back", 1000, 0, at(17));
        runQuarter(1, ended("back"));
        runQuarter(2);
        assertThat(joules()).containsEntry("back", 1800L);
    }

    @Test
    void aGpuThatNobodyHoldsStaysIdle() throws Exception {
        reserve("whole", 10_000, 0, NOON);
        var period = new Period(
                1,
                NOON.toString(),
                at(15).toString(),
                900_000,
                "all",
                Scope.Node,
                true,
                null,
                false,
                new Share(0, 1000),
                new Share(0, 500),
                List.of());
        var gpus = new GpuShare(0, 500, 0, false);
        ledger.ingest(new ReceivedRecord(
                "n1",
                true,
                EnergyRecordSpec.of("e", List.of(Periods.withGpus(period, GpuCoverage.Complete, gpus, Map.of()))),
                ClockOffset.NONE));
        assertThat(joules()).containsEntry("whole", 1000L).containsEntry("(idle)", 500L);
    }

    @Test
    void aGpuIsAShareOfItsNodeToo() {
        var time = new Interval(0, 900);
        var pod = new Span("pod/a", time, 0, new Span.State("n1", Map.of(), 1000, 0, 2));

        assertThat(Reservations.divide(800, time, List.of(pod), new Span.State("n1", Map.of(), 64_000, 1, 8)))
                .containsEntry(pod, 200L);
    }
}
