package io.powermon.operator.accounting;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.Restores;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Says what the ledger lacks of this month and the last, which are the ones that are being billed. */
final class LedgerGaps {
    private LedgerGaps() {}

    static List<LedgerHealth.Gap> read(Handle sql, StoredLabels labels, ZoneId zone, Instant now) {
        YearMonth month = YearMonth.from(now.atZone(zone));
        Instant since = Months.startOf(month.minusMonths(1), zone);
        List<LedgerHealth.Gap> gaps = new ArrayList<>();
        for (Restores.Entry restore : Restores.all(sql)) {
            if (restore.lostSome() && !restore.restored().isBefore(since)) {
                gaps.add(0, new LedgerHealth.Gap("Restored", restore.loss()));
            }
        }
        for (YearMonth each : List.of(month, month.minusMonths(1))) {
            List<LabelQuota> exceeded = LabelQuota.exceeded(
                    sql,
                    new Interval(
                            Months.startOf(each, zone).getEpochSecond(),
                            Months.startOf(each.plusMonths(1), zone).getEpochSecond()));
            for (Attribute label : labels.attributes()) {
                List<LabelQuota> quotas = exceeded.stream()
                        .filter(quota -> quota.label().equals(label))
                        .toList();
                if (!quotas.isEmpty()) {
                    gaps.add(tooManyValues(label, each, quotas));
                }
            }
        }
        return gaps;
    }

    private static LedgerHealth.Gap tooManyValues(Attribute label, YearMonth month, List<LabelQuota> exceeded) {
        List<String> namespaces = exceeded.stream()
                .map(LabelQuota::namespace)
                .filter(namespace -> !namespace.isEmpty())
                .distinct()
                .sorted()
                .toList();
        String where = switch (namespaces.size()) {
            case 0 -> "";
            case 1 -> ", in the namespace " + namespaces.get(0);
            default -> ", in %d namespaces such as %s".formatted(namespaces.size(), namespaces.get(0));
        };
        return new LedgerHealth.Gap(
                "TooManyLabelValues",
                "%s had too many values in %s%s, so reports show some of its energy as %s. If that goes on, stop storing it%s"
                        .formatted(
                                label,
                                month,
                                where,
                                Attribute.OVER_LIMIT,
                                label.isOfNodes() ? "" : ", or raise accounting.maxLabelValues"));
    }
}
