package io.powermon.ledger.ingest;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Table;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each period is counted once, under its workload, and for its Job. */
public class LedgerWriterTest extends LedgerFixture {
    @Test
    void aRepeatChangesNothingAndANewEpochCounts() throws Exception {
        openInMarch();
        ledger.ingest(recordOf("n1", quarter(1, MARCH_NOON), quarter(2, MARCH_NOON)));

        assertThat(ledger.ingest(
                        recordOf("n1", quarter(2, MARCH_NOON), quarter(3, MARCH_NOON), quarter(3, MARCH_NOON))))
                .containsEntry("n1", new Receipt("e", 3));
        assertThat(ledger.ingest(recordOf("n1", quarter(1, MARCH_NOON)))).containsEntry("n1", new Receipt("e", 3));
        ledger.ingest(new ReceivedRecord(
                "n1", false, EnergyRecordSpec.of("other", List.of(quarter(1, MARCH_NOON))), ClockOffset.NONE));
        assertThat(ledger.report("by=node").joules()).isEqualTo(4 * 30);
    }

    @Test
    void podsRollUpToTheirTopmostController() throws Exception {
        openInMarch();
        noteOwner("lab.web-1", "rs", "ReplicaSet", "web-5d");
        noteOwner("lab.web-2", "rs", "ReplicaSet", "web-5d");
        noteOwner("lab.web-2", null, null, null);
        noteOwner("rs", "d", "Deployment", "web");
        noteOwner("lab.tick", "j1", "Job", "tick-291");
        noteOwner("j1", "c", "CronJob", "tick");
        noteOwner("lab.once", "j2", "Job", "once");
        noteOwner("lab.mpi-0", "m", "MPIJob", "mpi");
        var nameless = new PodShare("x", null, null, new Share(64, 0), false, false);
        ledger.ingest(recordOf(
                "n1",
                quarter(
                        1,
                        MARCH_NOON,
                        pod("lab", "web-1", 1, 0),
                        pod("lab", "web-2", 2, 0),
                        pod("lab", "tick", 4, 0),
                        pod("lab", "once", 8, 0),
                        pod("lab", "mpi-0", 16, 0),
                        pod("lab", "unseen", 32, 0),
                        nameless)));

        Table report = ledger.report("by=workload");
        assertThat(IntStream.range(0, report.rows().size())
                        .mapToObj(i -> report.workloads().get(i) + " "
                                + report.column("joules").get(i)))
                .containsExactlyInAnyOrder(
                        "lab/Deployment/web 3",
                        "lab/CronJob/tick 4",
                        "lab/Job/once 8",
                        "lab/MPIJob/mpi 16",
                        "lab/Pod/unseen 32",
                        "(unassigned)//(unassigned) 64",
                        "(system)//(system) 10",
                        "(idle)//(idle) 20");
    }

    @Test
    void aJobIsDueOnceAllItsPodsAreInOrOverdue() throws Exception {
        openInMarch();
        var job = new JobTotals.Job("j", "lab", "train");
        noteOwner("lab.a", "j", "Job", "train");
        noteOwner("lab.b", "j", "Job", "train");
        ledger.change(sql -> JobTotals.finished(
                sql,
                List.of(
                        new JobTotals.Finish(job, 2, ledger.now),
                        new JobTotals.Finish(new JobTotals.Job("old", "lab", "old"), 1, MARCH_NOON.minusSeconds(60))),
                ledger.now));
        Callable<List<JobTotals.JobTotal>> due =
                () -> ledger.database.write(ledger.now, sql -> JobTotals.due(sql, 9, Set.of(), ledger.now));
        ledger.ingest(recordOf(
                "n1", quarter(1, MARCH_NOON, new PodShare("lab.a", "lab", "a", new Share(5, 1), false, true))));
        assertThat(due.call()).isEmpty();

        ledger.now = ledger.now.plusSeconds(3600);
        List<JobTotals.JobTotal> partial = due.call();
        assertThat(partial)
                .containsExactly(new JobTotals.JobTotal(job, new Sums(5, 1, 0, Sums.WHOLE_NODE), 0, 0L, 1, 2, null));
        ledger.change(sql -> JobTotals.postpone(sql, partial, ledger.now.plusSeconds(600)));
        assertThat(due.call()).isEmpty();
        ledger.now = ledger.now.plusSeconds(600);
        assertThat(due.call()).isEqualTo(partial);
        ledger.change(sql -> JobTotals.announced(sql, partial));
        assertThat(due.call()).isEmpty();

        ledger.ingest(recordOf(
                "n2", quarter(1, MARCH_NOON, new PodShare("lab.b", "lab", "b", new Share(7, 0), false, true))));
        assertThat(due.call())
                .containsExactly(new JobTotals.JobTotal(job, new Sums(12, 1, 0, Sums.WHOLE_NODE), 0, 0L, 2, 2, null));
    }
}
