package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.Summary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Energy section of the overview, made from a summary: totals, power over time, and the top namespaces and workloads. */
public record EnergyView(
        String range, List<Card> cards, @Nullable PowerChart chart, List<Ranking> rankings, boolean gpus) {
    private static final int RANKED = 8;

    public record Ranking(String title, String href, List<Rank> ranks) {}

    public record Rank(GroupName name, String active, String withIdle, int percent, boolean gpus) {}

    public static EnergyView of(Summary summary, PickedRange picked) {
        Sums total = summary.total().energy();
        LedgerView ledger = summary.ledger();
        Query range = picked.addTo(Query.EMPTY);
        List<Card> cards = total.scope() == null
                ? List.of()
                : List.of(
                        new Card("Energy", Units.energy(total.joules()), Units.scope(total.scope())),
                        new Card(
                                "Active",
                                Units.energy(total.activeJoules()),
                                total.has(Sums.GPUS_MEASURED)
                                        ? Units.energy(summary.total().gpu().activeJoules())
                                                + " by GPUs held, the rest by CPU time"
                                        : "divided by CPU time"),
                        new Card("Idle", Units.energy(total.idleJoules()), "what the nodes draw anyway"),
                        Card.coverage(summary.coverage(), "node"));
        return new EnergyView(
                TimeFormats.range(ledger, summary.range()),
                cards,
                PowerChart.of(summary.power(), ledger.zone(), ledger.now()),
                List.of(ranking(summary, Attribute.NAMESPACE, range), ranking(summary, Attribute.WORKLOAD, range)),
                total.has(Sums.GPUS_UNMEASURED));
    }

    private static Ranking ranking(Summary summary, Attribute by, Query range) {
        List<Summary.Group> rows = summary.top(by, RANKED);
        long most = rows.stream()
                .mapToLong(row -> row.energy().activeJoules())
                .max()
                .orElse(0);
        return new Ranking(
                by + "s",
                range.with("by", by.name()).href("workloads"),
                rows.stream()
                        .map(row -> new Rank(
                                GroupName.of(by, row.names(), range),
                                Units.energy(row.energy().activeJoules()),
                                Units.energy(row.energy().joules()),
                                (int) Math.round(100.0 * row.energy().activeJoules() / Math.max(1, most)),
                                row.energy().has(Sums.GPUS_UNMEASURED)))
                        .toList());
    }
}
