package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.PowerPoint;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The Energy section of the page, made from a report: totals, power over time, and the top namespaces and workloads.
 *
 * @param downloadFrom the range for the download form, as it was asked for
 */
public record EnergyView(
        String range,
        String downloadFrom,
        String downloadTo,
        List<Card> cards,
        @Nullable PowerChart chart,
        List<Ranking> rankings,
        boolean gpus) {
    private static final int RANKED = 8;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("d MMM uuuu HH:mm", Locale.ENGLISH);

    public record Ranking(String title, List<Rank> ranks) {}

    public record Rank(String name, String detail, String energy, int percent, boolean gpus) {}

    public static EnergyView of(Report report, ReportRequest asked, ZoneId zone, Instant now) throws SQLException {
        Sums total = report.total().energy();
        Double coverage = report.total().coverage();
        List<Card> cards = total.scope() == null
                ? List.of()
                : List.of(
                        new Card("Energy", Units.energy(total.joules()), Units.scope(total.scope()), ""),
                        new Card("Active", Units.energy(total.activeJoules()), "divided by CPU time", ""),
                        new Card("Idle", Units.energy(total.idleJoules()), "what the nodes draw anyway", ""),
                        coverage == null
                                ? new Card("Coverage", "Unknown", "no node time was due in this range", "Unknown")
                                : new Card(
                                        "Coverage",
                                        Units.percent(coverage),
                                        "of node time was measured",
                                        coverage < 0.99 ? "Warning" : ""));
        List<PowerPoint> power = report.power(now);
        return new EnergyView(
                TIME.format(report.from().atZone(zone)) + " to "
                        + TIME.format(report.to().atZone(zone)) + ", " + zone.getId(),
                asked.from().atZone(zone).toLocalDate().toString(),
                asked.to().atZone(zone).toLocalDate().toString(),
                cards,
                power.isEmpty() ? null : PowerChart.of(power, report.powerGrain(now), zone, now),
                List.of(
                        ranking("Top namespaces", report.top(Dimension.namespace, RANKED)),
                        ranking("Top workloads", report.top(Dimension.workload, RANKED))),
                total.has(Sums.GPUS));
    }

    private static Ranking ranking(String title, List<ReportRow> rows) {
        long most = rows.stream().mapToLong(row -> row.energy().joules()).max().orElse(0);
        return new Ranking(
                title,
                rows.stream()
                        .map(row -> {
                            List<String> names = row.names();
                            String detail = names.size() > 1 && !names.get(1).isEmpty()
                                    ? names.get(1) + " in " + names.get(0)
                                    : "";
                            return new Rank(
                                    names.get(names.size() - 1),
                                    detail,
                                    Units.energy(row.energy().joules()),
                                    (int) Math.round(100.0 * row.energy().joules() / Math.max(1, most)),
                                    row.energy().has(Sums.GPUS));
                        })
                        .toList());
    }
}
