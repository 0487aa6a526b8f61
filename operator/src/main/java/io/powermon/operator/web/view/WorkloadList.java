package io.powermon.operator.web.view;

import io.powermon.ledger.query.Amount;
import io.powermon.ledger.query.LargestRows;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One page of the workloads, namespaces or labels that match a search, largest first. */
public record WorkloadList(
        String range,
        List<Card> cards,
        @Nullable BarChart chart,
        String summary,
        List<EnergyRow> rows,
        Pager pager,
        boolean hasCost,
        boolean hasOverhead) {
    /** It names no idle policy, since a closed month has its own. */
    public static Query withDefaults(Query query) {
        return query.or("by", "workload");
    }

    /** {@code total} has the same sum in few rows. Pricing each of a million workloads by the hour would take a minute. */
    public static WorkloadList of(Report report, Report total, @Nullable BarChart chart, Query query) {
        var largest = new LargestRows(Pager.rowsNeeded(query));
        boolean all = query.get("q").isEmpty();
        report.energyRows(row -> {
            if (all || isFound(row.names(), query)) {
                largest.add(row);
            }
        });
        Pager pager = Pager.of(
                largest.count(),
                query.only("namespace", "label", "q", "by", "idle", "overhead", "page", "from", "through"),
                "workloads");
        List<Card> cards = new ArrayList<>(List.of(new Card(
                "Energy", Units.energy(largest.joules()), all ? "of all rows" : "of the rows that were found")));
        List<ReportRow> rows = report.completed(pager.cut(largest.rows()).toList());
        if (!report.amounts().isEmpty() && (all || rows.size() == largest.count())) {
            cards.addAll(Card.ofAmounts(
                    sumsOf(report, all ? total::rows : rows::forEach),
                    report.terms().currency()));
        }
        return new WorkloadList(
                TimeFormats.range(report),
                cards,
                largest.joules() == 0 ? null : chart,
                Units.energy(largest.joules()) + " in " + Units.count(largest.count(), "row")
                        + (report.request().by().isOfNodes() ? "" : coverageOf(rows)) + idleLeftOut(report.request()),
                rows.stream().map(row -> EnergyRow.of(report, row, query)).toList(),
                pager,
                report.hasCost(),
                report.request().spreadsOverhead());
    }

    private static Map<Amount, Optional<BigDecimal>> sumsOf(Report report, Consumer<Consumer<ReportRow>> rows) {
        Map<Amount, Optional<BigDecimal>> sums = new EnumMap<>(Amount.class);
        rows.accept(row -> report.amountsOf(row)
                .forEach((amount, own) ->
                        sums.merge(amount, own, (sum, more) -> sum.flatMap(known -> more.map(known::add)))));
        return sums;
    }

    /** Pods, and the Jobs of a CronJob or an MPIJob, are named after their workload, with more after a hyphen. */
    private static boolean isFound(List<String> names, Query query) {
        String name = names.get(names.size() - 1);
        String inNamespace = names.get(0) + "/" + name;
        String sought = query.get("q").toLowerCase(Locale.ROOT);
        return query.finds(String.join("/", names))
                || query.finds(inNamespace)
                || sought.startsWith(name + "-")
                || sought.startsWith(inNamespace + "-");
    }

    private static String idleLeftOut(ReportRequest request) {
        return request.idle() == ReportRequest.Idle.apart
                        && !request.spreadsOverhead()
                        && !request.filters().values().isEmpty()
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
