package io.powermon.ledger.db.schema;

import io.powermon.ledger.db.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Room for so many values of one label in one month. The table {@code label_values} holds the values that are in it,
 * and {@link Attribute#OVER_LIMIT} once one was refused.
 *
 * @param month when it starts
 * @param namespace empty for the whole cluster
 */
public record LabelQuota(long month, Attribute label, Source source, String namespace) {
    /** Whose values a quota takes. The names are stored. */
    public enum Source {
        /** The nodes'. Version 0.1.0 kept all pods' and namespaces' values in such a quota too. */
        CLUSTER,
        /** One namespace's own. */
        NAMESPACE,
        /** Those of one namespace's pods. */
        PODS
    }

    public static LabelQuota ofCluster(long month, Attribute label) {
        return new LabelQuota(month, label, Source.CLUSTER, "");
    }

    /** As it is stored. */
    public String name() {
        return source == Source.CLUSTER ? label.name() : String.join("\t", label.name(), source.name(), namespace);
    }

    private static LabelQuota named(long month, String name) {
        String[] parts = name.split("\t", 3);
        var label = new Attribute(parts[0]);
        return parts.length == 1
                ? ofCluster(month, label)
                : new LabelQuota(month, label, Source.valueOf(parts[1]), parts[2]);
    }

    /** The quotas that have refused a value, of the months that start in that time. */
    public static List<LabelQuota> exceeded(Sql sql, Interval time) throws SQLException {
        List<LabelQuota> found = new ArrayList<>();
        sql.query(
                "SELECT month_starts, name FROM label_values WHERE month_starts >= ? AND month_starts < ? AND value = ?",
                row -> found.add(named(row.getLong(1), row.getString(2))),
                time.starts(),
                time.ends(),
                Attribute.OVER_LIMIT);
        return found;
    }

    public boolean holds(Sql sql, String value) throws SQLException {
        return sql.number(
                        "SELECT 1 FROM label_values WHERE month_starts = ? AND name = ? AND value = ?",
                        month,
                        name(),
                        value)
                .isPresent();
    }
}
