package io.powermon.ledger.ingest;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.testing.LedgerFixture;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Impossible energy is set aside when it arrives. */
public class ImpossibleEnergyTest extends LedgerFixture {
    private static Period period(long sequence, Object start, Object end, long measuredMillis, PodShare... pods) {
        return new Period(
                sequence,
                "" + start,
                "" + end,
                measuredMillis,
                "all",
                Scope.Node,
                false,
                null,
                false,
                null,
                null,
                List.of(pods));
    }

    @Test
    void anImpossiblePeriodIsSetAsideAndLowersOnlyCoverage() throws Exception {
        PodShare huge = pod("lab", "a", Long.MAX_VALUE, 0);
        Map<String, Period> impossible = Map.of(
                "bright", period(2, at(15), at(15).plusSeconds(5), 5000, pod("lab", "a", 31_000_000_000_000L, 0)),
                "megawatt", period(2, at(15), at(15).plusSeconds(5), 5000, pod("lab", "a", 5_000_000, 0)),
                "wrapping", quarter(2, at(15), huge, huge, pod("lab", "b", 2, 0)),
                "negative", quarter(2, at(15), pod("lab", "a", -5, 9)),
                "overmeasured", period(2, at(15), at(16), 900_000),
                "undermeasured", period(2, at(15), at(16), -1),
                "malformed", period(2, "soon", at(30), 0),
                "backwards", period(2, at(30), at(15), 0),
                "endless", period(2, Instant.MIN, Instant.MAX, 900_000),
                "last", quarter(Long.MAX_VALUE, at(15)));
        ledger.members(NOON, impossible.keySet().toArray(String[]::new));
        ledger.now = at(45);
        for (var node : impossible.entrySet()) {
            ledger.ingest(recordOf(node.getKey(), quarter(1, at(0)), node.getValue()));
            assertThat(ledger.ingest(recordOf(node.getKey(), quarter(3, at(30)))))
                    .containsEntry(node.getKey(), new Receipt("e", 3));
        }

        assertThat(ledger.report("by=node").rows())
                .hasSize(impossible.size())
                .extracting("joules", "coverage")
                .containsOnly(tuple("60", "0.6667"));
        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside")).isEqualTo(impossible.size());
        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside WHERE content LIKE '%31000000000000%'"))
                .isOne();
        ledger.now = NOON.plus(ofDays(1));
        assertThat(ledger.nodeProblems())
                .containsOnlyKeys(impossible.keySet())
                .hasEntrySatisfying(
                        "bright", problem -> assertThat(problem).contains("period 2", "31000000000000 J in 5 s"));
        ledger.now = ledger.now.plus(ofHours(1));
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @Test
    void aPeriodAtTheLimitCountsAndOneBeyondItMarksItsJob() throws Exception {
        var job = new JobTotals.Job("j", "lab", "train");
        ledger.members(NOON, "n1");
        ledger.now = at(30);
        ledger.change(sql -> {
            Owners.note(
                    sql,
                    List.of(new Ownership("lab.a", "lab", "a", new Ownership.Controller("j", "Job", "train"))),
                    ledger.now);
            JobTotals.finished(sql, List.of(new JobTotals.Finish(job, 1, ledger.now)), ledger.now);
        });
        long most = 900L * Api.MAX_NODE_WATTS;
        ledger.ingest(recordOf(
                "n1",
                period(1, at(0), at(15), 900_000, pod("lab", "a", most, 0)),
                quarter(2, at(15), new PodShare("lab.a", "lab", "a", new Share(2 * most, 0), false, true))));

        assertThat(ledger.report("by=node").rows())
                .extracting("joules", "coverage")
                .containsExactly(tuple("" + most, "0.5000"));
        assertThat(ledger.database.<List<JobTotals.JobTotal>>write(
                        ledger.now, sql -> JobTotals.due(sql, 9, Set.of("other"), ledger.now)))
                .containsExactly(new JobTotals.JobTotal(
                        job, new Sums(most, 0, 0, Sums.WHOLE_NODE | Sums.PARTIAL), 0, 0L, 1, 1, null));
    }

    @Test
    void oneNodeCannotFillTheDiskWithWhatIsSetAside() throws Exception {
        ledger.ingest(recordOf(
                "n1",
                IntStream.rangeClosed(1, 120)
                        .mapToObj(n -> period(n, "", "", 0))
                        .toArray(Period[]::new)));

        assertThat(ledger.number("SELECT COUNT(*) FROM set_aside")).isEqualTo(100);
    }
}
