package io.powermon.operator.web.view;

import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.PowerHistory;
import io.powermon.ledger.query.Report;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The past of one node.
 *
 * @param chart null if nothing was measured
 */
public record HistoryView(
        String range, List<Card> cards, @Nullable BarChart chart, List<String> caveats) {

    /** The report is by node, and filtered to this one. */
    public static HistoryView of(Report report, String node) {
        List<Card> cards = new ArrayList<>();
        List<String> caveats = new ArrayList<>();
        report.rows(row -> {
            if (row.energy().scope() != null) {
                EnergyRow figures = EnergyRow.of(report, row, Query.EMPTY);
                cards.add(
                        new Card("Energy", figures.total(), figures.active() + " active, " + figures.idle() + " idle"));
                cards.addAll(figures.gpuAndCostCards(report, row));
                caveats.addAll(figures.caveats());
            }
            cards.add(Card.coverage(row.coverage(), "its"));
        });
        LedgerView ledger = report.ledger();
        return new HistoryView(
                TimeFormats.range(report),
                cards,
                BarChart.of(PowerHistory.ofNode(ledger, report.range(), node), ledger.zone(), ledger.now()),
                caveats);
    }
}
