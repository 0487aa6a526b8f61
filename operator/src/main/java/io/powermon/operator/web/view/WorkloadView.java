package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.EnergyScope;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRow;
import io.powermon.operator.accounting.JobRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One workload's energy in a range.
 *
 * @param cards none if it has no energy there
 */
public record WorkloadView(String range, List<Card> cards, List<String> caveats) {
    /** {@code names} are its namespace, kind and name. */
    public static WorkloadView of(Report report, List<String> names, Optional<JobRun> run) {
        List<Card> cards = new ArrayList<>();
        List<String> caveats = new ArrayList<>();
        report.rows(row -> {
            if (row.names().equals(names)) {
                EnergyRow figures = EnergyRow.of(report, row, Query.EMPTY);
                cards.addAll(cardsOf(figures, row));
                caveats.addAll(figures.caveats());
            }
        });
        run.filter(latest -> !latest.caveats().isEmpty())
                .ifPresent(latest -> caveats.add("of its latest run: " + String.join("; ", latest.caveats())));
        run.filter(latest -> latest.energy().scope() != null)
                .ifPresent(latest -> cards.add(new Card(
                        "Latest run",
                        Units.energy(latest.energy().joules()),
                        "all of it, in this range or not, as in its annotation")));
        return new WorkloadView(TimeFormats.range(report.ledger(), report.range()), cards, caveats);
    }

    private static List<Card> cardsOf(EnergyRow figures, ReportRow row) {
        EnergyScope scope = row.energy().scope();
        List<Card> cards = new ArrayList<>(List.of(
                new Card(
                        "Energy",
                        figures.total(),
                        "active and idle; " + (scope == null ? "nothing measured" : "measured: " + Units.scope(scope))),
                new Card("Active", figures.active(), "what it made its nodes draw"),
                new Card("Idle", figures.idle(), "its share, by CPU time, of what they draw anyway")));
        cards.addAll(figures.gpuAndCostCards());
        cards.add(Card.coverage(row.coverage(), "all nodes'"));
        return cards;
    }
}
