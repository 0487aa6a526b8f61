package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.EnergyScope;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRow;
import io.powermon.operator.accounting.JobRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One workload's energy in a range.
 *
 * @param cards none if it has no energy there
 */
public record WorkloadView(
        String range, List<Card> cards, @Nullable BarChart chart, List<String> caveats) {
    /** The report is by workload, and filtered to this one. */
    public static WorkloadView of(Report report, @Nullable BarChart chart, Optional<JobRun> run) {
        List<Card> cards = new ArrayList<>();
        List<String> caveats = new ArrayList<>();
        report.rows(row -> {
            EnergyRow figures = EnergyRow.of(report, row, Query.EMPTY);
            // A row with no kind is only a note.
            if (!row.names().get(1).isEmpty()) {
                cards.addAll(cardsOf(report, figures, row));
            }
            caveats.addAll(figures.caveats());
        });
        run.filter(latest -> !latest.caveats().isEmpty())
                .ifPresent(latest -> caveats.add("of its latest run: " + String.join("; ", latest.caveats())));
        run.filter(JobRun::isMeasured)
                .ifPresent(latest -> cards.add(new Card(
                        "Latest run",
                        Units.energy(latest.joules()),
                        "all of it, in this range or not, as in its annotation")));
        return new WorkloadView(TimeFormats.range(report), cards, chart, caveats);
    }

    private static List<Card> cardsOf(Report report, EnergyRow figures, ReportRow row) {
        EnergyScope scope = row.energy().scope();
        List<Card> cards = new ArrayList<>(List.of(
                new Card(
                        "Energy",
                        figures.total(),
                        scope == null ? "nothing measured" : "measured: " + Units.scope(scope)),
                new Card("Active", figures.active(), "what it made its nodes draw"),
                new Card(
                        "Idle",
                        figures.idle(),
                        switch (report.request().idle()) {
                            case apart -> "what they draw anyway is left out";
                            case shared -> "its share, by CPU time, of what they draw anyway";
                            case reserved -> "its share, by its requests, of what they draw anyway";
                        })));
        if (report.request().spreadsOverhead()) {
            cards.add(new Card("Overhead", figures.overhead(), "its share of what is no tenant's"));
        }
        cards.addAll(figures.gpuAndCostCards(report, row));
        cards.add(Card.coverage(row.coverage(), "all nodes'"));
        return cards;
    }
}
