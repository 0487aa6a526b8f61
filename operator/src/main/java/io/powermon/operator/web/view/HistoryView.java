package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.query.IdleBaselines;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.PowerHistory;
import io.powermon.ledger.query.Report;
import io.powermon.operator.controller.node.model.NodeState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The past of one node or of one budget's group.
 *
 * @param chart null if nothing was measured
 */
public record HistoryView(
        String range, List<Card> cards, @Nullable PowerChart chart, List<String> caveats) {
    /** The report is by node, and filtered to this one. */
    public static HistoryView ofNode(Report report, String node) {
        List<Card> cards = new ArrayList<>();
        List<String> caveats = new ArrayList<>();
        Optional<Double> baseline = Optional.ofNullable(
                IdleBaselines.atEndOf(report.ledger(), report.range()).get(node));
        report.rows(row -> {
            if (row.energy().scope() != null) {
                EnergyRow figures = EnergyRow.of(report, row, Query.EMPTY);
                cards.add(
                        new Card("Energy", figures.total(), figures.active() + " active, " + figures.idle() + " idle"));
                cards.add(baseline.map(rest ->
                                new Card("Idle baseline", Units.power(rest), "at the end of this range, without GPUs"))
                        .orElse(new Card(
                                "Idle baseline",
                                "None",
                                "at the end of this range it had no reading, or none was learned or set",
                                "Unknown")));
                cards.addAll(figures.gpuAndCostCards());
                caveats.addAll(figures.caveats());
            }
            cards.add(Card.coverage(row.coverage(), "its"));
        });
        return of(report.ledger(), report.range(), List.of(node), null, cards, caveats);
    }

    public static HistoryView ofGroup(LedgerView ledger, Interval range, BudgetGroup group) {
        List<String> nodes = group.nodes().stream().map(NodeState::name).toList();
        List<String> caveats = new ArrayList<>(List.of(
                "Each bar sums those of the group's present %s that were measured then, and of a node with no whole-node reading only its parts. A mean hides spikes, so size a circuit by the peaks above"
                        .formatted(Units.count(nodes.size(), "node"))));
        var status = group.status();
        if (status.overheadWatts() > 0 || status.assumedNodes() > 0 || status.pdus() != null) {
            caveats.add("The bars leave out overhead, assumed watts and PDUs, which the budget counts");
        }
        return of(ledger, range, nodes, status.limitWatts(), List.of(), caveats);
    }

    private static HistoryView of(
            LedgerView ledger,
            Interval range,
            List<String> nodes,
            @Nullable Integer limitWatts,
            List<Card> cards,
            List<String> caveats) {
        return new HistoryView(
                TimeFormats.range(ledger, range),
                cards,
                PowerChart.of(PowerHistory.ofNodes(ledger, range, nodes), limitWatts, ledger.zone(), ledger.now()),
                caveats);
    }
}
