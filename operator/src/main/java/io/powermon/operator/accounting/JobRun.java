package io.powermon.operator.accounting;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.operator.accounting.model.JobAnnotations;
import java.util.List;
import java.util.Optional;

/** The whole energy of one run of a Job, with the caveats that its annotations get. */
public record JobRun(Sums energy, List<String> caveats) {
    public static Optional<JobRun> latest(LedgerSnapshot snapshot, String namespace, String name) {
        return JobTotals.latest(snapshot.sql(), namespace, name)
                .map(total -> new JobRun(total.energy(), JobAnnotations.caveatsOf(total)));
    }
}
