package io.powermon.ledger.db.schema;

import io.powermon.ledger.db.Sql;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;
import org.jdbi.v3.core.statement.SqlStatement;

/**
 * Room for so many values of one label in one month. The table {@code label_values} holds the values that are in it,
 * and {@link Attribute#OVER_LIMIT} once one was refused.
 *
 * @param month when it starts
 * @param namespace empty for the whole cluster
 */
public record LabelQuota(long month, Attribute label, Source source, String namespace) {
    /** The condition for the quotas that differ from one only in their label. */
    public static final String OF_EVERY_LABEL = "month_starts = :month AND source = :source AND namespace = :namespace";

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

    /** The quotas that have refused a value, of the months that start in that time. */
    public static List<LabelQuota> exceeded(Handle sql, Interval time) {
        return sql.select(
                        "SELECT * FROM label_values WHERE month_starts >= ? AND month_starts < ? AND value = ?",
                        time.starts(),
                        time.ends(),
                        Attribute.OVER_LIMIT)
                .map((row, context) -> new LabelQuota(
                        row.getLong("month_starts"),
                        new Attribute(row.getString("label")),
                        Source.valueOf(row.getString("source")),
                        row.getString("namespace")))
                .list();
    }

    public boolean holds(Handle sql, String value) {
        Query query = sql.select(
                "SELECT 1 FROM label_values WHERE " + OF_EVERY_LABEL + " AND label = :label AND value = :value");
        return Sql.number(bindTo(query).bind("value", value)).isPresent();
    }

    /** As {@code month}, {@code source}, {@code namespace} and {@code label}. */
    public <S extends SqlStatement<S>> S bindTo(S statement) {
        return statement
                .bind("month", month)
                .bind("source", source)
                .bind("namespace", namespace)
                .bind("label", label.name());
    }
}
