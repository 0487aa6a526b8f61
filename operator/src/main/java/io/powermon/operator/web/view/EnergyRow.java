package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.EnergyScope;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportRow;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One row of a report, as the page words it.
 *
 * @param gpu empty if its nodes have no GPUs
 * @param cost empty without a price
 * @param caveats what its figures leave out, and why one is unknown
 */
public record EnergyRow(
        GroupName name,
        String total,
        String active,
        String idle,
        String overhead,
        String gpu,
        String cost,
        List<String> caveats) {
    static EnergyRow of(Report report, ReportRow row, Query choices) {
        Sums energy = row.energy();
        boolean idleIsApart = report.request().idle() == ReportRequest.Idle.apart
                && !report.request().isOfWholeNodes();
        return new EnergyRow(
                GroupName.of(report.request().by(), row.names(), choices),
                Units.energy(row.joules()),
                Units.energy(energy.activeJoules()),
                energy.idleJoules() == 0 && idleIsApart ? "apart" : Units.energy(energy.idleJoules()),
                Units.energy(row.overheadJoules()),
                energy.has(Sums.GPUS_MEASURED)
                        ? Units.energy(row.gpu().joules())
                        : energy.has(Sums.GPUS_UNMEASURED) ? "unknown" : "",
                costOf(report, row, 1),
                caveatsOf(row));
    }

    /** Of that share of the row's energy. */
    static String costOf(Report report, ReportRow row, double share) {
        return report.costOf(row)
                .map(cost -> Units.cost(cost.multiply(BigDecimal.valueOf(share))))
                .orElse(report.hasCost() ? "unknown" : "");
    }

    static List<String> caveatsOf(ReportRow row) {
        List<String> caveats = new ArrayList<>();
        EnergyScope scope = row.energy().scope();
        if (scope != null && scope != EnergyScope.Node) {
            caveats.add(Units.scope(scope));
        }
        if (row.energy().has(Sums.GPUS_UNMEASURED)) {
            caveats.add("a GPU on its nodes had no reading or no known holder for some time");
        }
        if (row.gpu().has(Sums.GPU_ESTIMATED)) {
            caveats.add("it shared a GPU, so its part is an estimate");
        }
        if (row.energy().has(Sums.NO_BASELINE)) {
            caveats.add("a node had no idle baseline for some time, so its idle energy counts as active");
        }
        caveats.addAll(row.notes());
        return caveats;
    }

    /** The cards that follow those of the energy itself. */
    List<Card> gpuAndCostCards(Report report, ReportRow row) {
        return Stream.concat(
                        Stream.of(new Card("GPUs", gpu, "a part of the energy")).filter(any -> !gpu.isEmpty()),
                        Card.ofAmounts(report.amountsOf(row), report.terms().currency()).stream())
                .toList();
    }

    public String notes() {
        return String.join("; ", caveats);
    }
}
