package io.powermon.operator.web.view;

import io.powermon.ledger.query.LargestRows;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.util.List;
import java.util.Objects;

/** One page of the workloads, namespaces or labels that match a search, largest first. */
public record WorkloadList(String range, String summary, List<EnergyRow> rows, Pager pager, boolean hasCost) {
    /** Idle is shared out unless the page says otherwise, so that a Job's row matches its annotation. */
    public static Query withDefaults(Query query) {
        return query.with("by", query.values().getOrDefault("by", "workload"))
                .with("idle", query.values().getOrDefault("idle", "shared"));
    }

    public static WorkloadList of(Report report, Query query) {
        var largest = new LargestRows(Pager.rowsNeeded(query));
        boolean all = query.get("q").isEmpty();
        report.rows(row -> {
            if (all || query.finds(String.join("/", row.names()))) {
                largest.add(row);
            }
        });
        Pager pager = Pager.of(
                largest.count(), query.only("namespace", "q", "by", "idle", "page", "from", "through"), "workloads");
        List<ReportRow> rows = largest.rows();
        return new WorkloadList(
                TimeFormats.range(report.ledger(), report.range()),
                Units.energy(largest.joules()) + " in " + Units.count(largest.count(), "row")
                        + (report.request().by().isOfNodes() ? "" : coverageOf(rows)) + idleLeftOut(report.request()),
                pager.cut(rows)
                        .map(row -> EnergyRow.of(report, row, query.only("from", "through")))
                        .toList(),
                pager,
                report.hasCost());
    }

    private static String idleLeftOut(ReportRequest request) {
        return request.idle() == ReportRequest.Idle.apart && request.filters().namespace() != null
                ? ". Idle energy is left out, since its row belongs to no namespace"
                : "";
    }

    private static String coverageOf(List<ReportRow> rows) {
        return rows.stream()
                .map(ReportRow::coverage)
                .filter(Objects::nonNull)
                .findFirst()
                .map(share -> "; " + Units.percent(share) + " of node time was measured")
                .orElse("");
    }

    public boolean hasGpus() {
        return rows.stream().anyMatch(row -> !row.gpu().isEmpty());
    }
}
