package io.powermon.ledger.db.schema;

import io.powermon.ledger.db.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * A row of the table {@code spans}: a time in which a pod, namespace or node did not change.
 *
 * @param object its kind and name, or for a pod its UID
 * @param seen when it was last known to exist
 */
public record Span(String object, Interval time, long seen, State state) {
    /** The end of a span that has not ended. */
    public static final long OPEN = Long.MAX_VALUE;

    public static final String POD = "pod/";
    public static final String NAMESPACE = "namespace/";
    public static final String NODE = "node/";

    /**
     * What the ledger keeps of an object.
     *
     * @param node empty for a namespace
     * @param labels has each key that was stored at the time, if need be as {@link Attribute#UNLABELLED}
     * @param millicores with {@code bytes} and {@code gpus}, a pod's requests or what a node can allocate
     */
    public record State(String node, Map<String, String> labels, long millicores, long bytes, long gpus) {}

    public static Span in(ResultSet row, StatementContext context) throws SQLException {
        return new Span(
                row.getString("object"),
                Interval.in(row),
                row.getLong("seen"),
                new State(
                        row.getString("node"),
                        LabelsJson.in(row),
                        row.getLong("millicores"),
                        row.getLong("bytes"),
                        row.getLong("gpus")));
    }

    /** Each object's come in the order of time. */
    public static List<Span> of(Handle sql, Collection<String> objects) {
        return Sql.selectIn(
                sql, "SELECT * FROM spans WHERE object IN (<keys>) ORDER BY object, starts", objects, Span::in);
    }

    public boolean isOpen() {
        return time.ends() == OPEN;
    }

    public Span endedAt(long second) {
        return new Span(object, new Interval(time.starts(), Math.max(time.starts(), second)), seen, state);
    }
}
