package io.powermon.ledger.query;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Sums;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out coverage: how long each node should have been measured in a range, and what share of that it was. */
final class NodeCoverage {
    private final Map<String, Long> secondsByNode = new HashMap<>();
    private final Map<String, Map<String, Long>> secondsByMonitorAndNode = new HashMap<>();
    private final Map<String, Sums> sumsByNode;

    private NodeCoverage(Map<String, Sums> sumsByNode) {
        this.sumsByNode = sumsByNode;
    }

    /**
     * In a range that has not ended, time whose periods are not due yet counts neither as measured nor as missed. A node
     * that has sent nothing yet is missed at once.
     */
    static NodeCoverage read(Sql sql, QueryRange range, long opened, Map<String, Sums> sumsByNode, Instant now)
            throws SQLException {
        var coverage = new NodeCoverage(sumsByNode);
        sql.query(
                """
                SELECT node, monitor, starts, ends, (SELECT MAX(recorded_until) FROM receipts WHERE receipts.node = memberships.node),
                    (SELECT MIN(starts) FROM memberships own WHERE own.node = memberships.node)
                FROM memberships WHERE starts < ? AND (ends IS NULL OR ends > ?)""",
                row -> {
                    long starts = row.getLong(3);
                    long recordedUntil = row.getLong(5);
                    boolean overdue = range.to() <= now.getEpochSecond()
                            || recordedUntil <= starts
                            || now.getEpochSecond() - recordedUntil > RetentionBounds.OVERDUE.toSeconds();
                    long ends =
                            row.getObject(4) != null ? row.getLong(4) : overdue ? now.getEpochSecond() : recordedUntil;
                    long seconds = Math.max(0, Math.min(ends, range.to()) - Math.max(starts, range.from()));
                    // Nobody knows which nodes were there before the ledger was opened, so that time is due from all.
                    if (starts == row.getLong(6) && range.from() < RetentionBounds.quarterOf(opened)) {
                        seconds += Math.min(opened, range.to()) - range.from();
                    }
                    if (seconds > 0) {
                        coverage.secondsByNode.merge(row.getString(1), seconds, Long::sum);
                        coverage.secondsByMonitorAndNode
                                .computeIfAbsent(row.getString(2), monitor -> new HashMap<>())
                                .merge(row.getString(1), seconds, Long::sum);
                    }
                },
                range.to(),
                range.from());
        return coverage;
    }

    /** The nodes or monitors from which some time was due. */
    Set<String> names(Dimension by) {
        return by == Dimension.node ? secondsByNode.keySet() : secondsByMonitorAndNode.keySet();
    }

    /** Of the whole cluster. Null if no time was due. */
    @Nullable
    Double ofCluster() {
        return share(secondsByNode, Long.MAX_VALUE);
    }

    /** Of a node or a monitor. Null if no time was due. */
    @Nullable
    Double of(Dimension by, String name, long measuredMillis) {
        return share(
                by == Dimension.node
                        ? Map.of(name, secondsByNode.getOrDefault(name, 0L))
                        : secondsByMonitorAndNode.getOrDefault(name, Map.of()),
                measuredMillis);
    }

    /** No node counts for more than its own due time, so that one that claims too much hides no silent one. */
    private @Nullable Double share(Map<String, Long> dueSecondsByNode, long mostMillis) {
        long measuredMillis = 0;
        long dueMillis = 0;
        for (var node : dueSecondsByNode.entrySet()) {
            measuredMillis += Math.min(
                    sumsByNode.getOrDefault(node.getKey(), Sums.NONE).measuredMillis(), node.getValue() * 1000);
            dueMillis += node.getValue() * 1000;
        }
        return dueMillis == 0 ? null : (double) Math.min(measuredMillis, mostMillis) / dueMillis;
    }
}
