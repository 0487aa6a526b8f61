package io.powermon.ledger.query;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import java.util.List;
import java.util.function.Consumer;

/** Finds what workloads' GPUs drew while they did nothing, in a report's range. */
public record UnusedGpus(Report report) {
    /** A row without amounts for each workload that held a GPU. Its energy is the unused part alone, and its {@code gpu} is the whole. */
    public void rows(Consumer<ReportRow> sink) {
        rows(query(), new Rates(report.ledger()), sink);
    }

    /** Some of {@link #rows}, with their amounts. */
    public List<ReportRow> completed(List<ReportRow> picked) {
        return ReportRow.replaced(picked, sink -> rows(query().narrowedTo(picked), report.rates(), sink));
    }

    private EnergyQuery query() {
        return new EnergyQuery(report.ledger(), Attribute.WORKLOAD, Filters.NONE);
    }

    private void rows(EnergyQuery query, Rates rates, Consumer<ReportRow> sink) {
        var rows = new RowSums(
                Grouping.of(Attribute.WORKLOAD),
                names -> new RowSum(names, report.range(), rates, null),
                (names, row) -> sink.accept(row.finish(report.ledger(), null, null)));
        List<Bucket> buckets = report.source()
                .bucketsOf(
                        EnergyTable.workload_energy,
                        report.range(),
                        rates.varyWithinDays() ? ReportEnergy.Detail.HOURS : ReportEnergy.Detail.DAYS);
        query.forEachUnusedGpuRow(buckets, slice -> rows.of(slice.names()).add(slice, slice.usage()));
        rows.finish();
    }

    /** The length of the stored hours in which that row has some, rounded up. */
    public long hoursOf(ReportRow row) {
        return Sql.number(report.ledger()
                        .sql()
                        .select(
                                """
                SELECT CAST(COALESCE(SUM(ends - starts), 0) + 3599 AS BIGINT) / 3600 FROM (
                SELECT DISTINCT starts, ends FROM workloads CROSS JOIN buckets CROSS JOIN workload_energy
                WHERE namespace = ? AND kind = ? AND name = ? AND grain = 'HOUR' AND starts < ? AND ends > ?
                  AND bucket = buckets.id AND workload = workloads.id AND gpu_unused > 0) hours""",
                                row.names().get(0),
                                row.names().get(1),
                                row.names().get(2),
                                report.range().ends(),
                                report.range().starts()))
                .orElseThrow();
    }
}
