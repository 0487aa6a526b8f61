package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.Grouping;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.ledger.query.Summary;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Energy section of the overview, made from a summary: totals, power over time, and the top namespaces and workloads. */
public record EnergyView(
        String range, List<Card> cards, @Nullable BarChart chart, List<Ranking> rankings, boolean gpus) {
    private static final int RANKED = 8;

    public record Ranking(String title, String href, List<Rank> ranks) {}

    public record Rank(GroupName name, String active, String withIdle, int percent, boolean gpus) {}

    /** {@code choices} has the range, and the policies that the address names. */
    public static EnergyView of(Summary summary, ReportSettings settings, ReportRequest.Idle idle, Query choices) {
        Sums total = summary.total().energy();
        LedgerView ledger = summary.ledger();
        List<Card> cards = new ArrayList<>();
        if (total.scope() != null) {
            cards.add(new Card("Energy", Units.energy(total.joules()), Units.scope(total.scope())));
            cards.add(new Card(
                    "Active",
                    Units.energy(total.activeJoules()),
                    total.has(Sums.GPUS_MEASURED)
                            ? Units.energy(summary.total().gpu().activeJoules()) + " by GPUs held, the rest by CPU time"
                            : "divided by CPU time"));
            cards.add(new Card("Idle", Units.energy(total.idleJoules()), "what the nodes draw anyway"));
            cards.addAll(Card.ofAmounts(summary.amounts(settings), summary.currency(settings.terms())));
            cards.add(Card.coverage(summary.coverage(), "node"));
        }
        return new EnergyView(
                TimeFormats.range(ledger, summary.range(), summary.deliveredUntil()),
                cards,
                BarChart.of(summary.power(), ledger.zone(), ledger.now()),
                List.of(
                        ranking(summary, Attribute.NAMESPACE, idle, choices),
                        ranking(summary, Attribute.WORKLOAD, idle, choices)),
                total.has(Sums.GPUS_UNMEASURED));
    }

    private static Ranking ranking(Summary summary, Attribute by, ReportRequest.Idle idle, Query choices) {
        List<Summary.Group> rows = summary.top(by, RANKED, idle);
        long most = rows.stream()
                .mapToLong(row -> row.energy().activeJoules())
                .max()
                .orElse(0);
        return new Ranking(
                by + "s",
                choices.with("by", by.name()).href("workloads"),
                rows.stream()
                        .map(row -> new Rank(
                                GroupName.of(Grouping.of(by), row.names(), choices),
                                Units.energy(row.energy().activeJoules()),
                                idle == ReportRequest.Idle.apart
                                        ? ""
                                        : Units.energy(row.energy().joules()),
                                (int) Math.round(100.0 * row.energy().activeJoules() / Math.max(1, most)),
                                row.energy().has(Sums.GPUS_UNMEASURED)))
                        .toList());
    }
}
