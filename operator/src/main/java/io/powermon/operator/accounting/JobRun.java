package io.powermon.operator.accounting;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.accounting.model.JobAnnotations;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The whole energy of one run of a Job, as its annotations give it. */
public record JobRun(long joules, boolean isMeasured, List<String> caveats) {
    public static Optional<JobRun> latest(
            LedgerSnapshot snapshot, String namespace, String name, ReportRequest.@Nullable Idle idle) {
        return JobTotals.latest(snapshot.sql(), namespace, name)
                .map(total -> new JobRun(
                        JobAnnotations.joulesOf(total, idle),
                        total.energy().scope() != null,
                        JobAnnotations.caveatsOf(total, idle)));
    }
}
