package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.StoredLabels;
import org.jspecify.annotations.Nullable;

/** Says what the ledger has stored of a label. */
final class LabelValues {
    private LabelValues() {}

    /** A key that has left the settings can still be asked for, while its energy is kept. */
    static void requireStored(LedgerView ledger, StoredLabels settings, Attribute label, String parameter)
            throws BadRequest {
        if (!settings.attributes().contains(label)
                && ledger
                        .sql()
                        .select("SELECT DISTINCT stored_keys FROM node_states")
                        .mapTo(String.class)
                        .list()
                        .stream()
                        .noneMatch(keys -> StoredLabels.attributesIn(keys).contains(label))) {
            throw BadRequest.of(
                    parameter,
                    label.key(),
                    "a stored key; add it to the chart's "
                            + (label.isOfNodes() ? "accounting.nodeLabels" : "accounting.labels"));
        }
    }

    /** Whether some energy with this value may be under {@link Attribute#OVER_LIMIT}, in that namespace or else in any. */
    static boolean mayBeOverLimit(
            LedgerView ledger, Interval range, Attribute label, String value, @Nullable String namespace) {
        if (value.equals(Attribute.UNLABELLED)) {
            return false;
        }
        var months = new Interval(Months.startAt(range.starts(), ledger.zone()), range.ends());
        return LabelQuota.exceeded(ledger.sql(), months).stream()
                .anyMatch(quota -> quota.label().equals(label) && mayHaveRefused(ledger, quota, value, namespace));
    }

    private static boolean mayHaveRefused(
            LedgerView ledger, LabelQuota quota, String value, @Nullable String namespace) {
        if (namespace == null || namespace.equals(quota.namespace())) {
            return !quota.holds(ledger.sql(), value);
        }
        // Whatever the value, or a tenant would learn which ones the others have.
        return quota.source() == LabelQuota.Source.CLUSTER;
    }
}
