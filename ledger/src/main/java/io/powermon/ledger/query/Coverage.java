package io.powermon.ledger.query;

import static java.util.Objects.requireNonNull;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The share of the nodes' due time in one range that was measured. Each result is null if no time was due.
 *
 * @param millisByNode null in most series, where it would take a sum for every node and step
 */
record Coverage(DueTime due, Interval range, @Nullable Map<String, Long> millisByNode) {
    /** No node counts for more than its own due time, so that one that claims too much hides no silent one. */
    static Coverage ofRange(LedgerView ledger, DueTime due, Interval range, Grain grain, Filters nodes) {
        List<Bucket> buckets = ledger.buckets().covering(range, grain);
        return new Coverage(due, range, new EnergyQuery(ledger, Attribute.NODE, nodes).measuredMillis(buckets));
    }

    static Coverage ofStep(DueTime due, Interval step) {
        return new Coverage(due, step, null);
    }

    /** Whether some node measured clearly more time than was due from it, so that a plain sum would be too high. */
    boolean hasExcess() {
        Map<String, Long> dueSeconds = due.secondsByNode(range);
        return requireNonNull(millisByNode).entrySet().stream()
                .anyMatch(node -> node.getValue() / 1000 > dueSeconds.getOrDefault(node.getKey(), 0L) + 60);
    }

    /** {@code measuredMillis} is their sum. */
    @Nullable
    Double ofAllNodes(long measuredMillis) {
        return millisByNode == null
                ? share(measuredMillis, due.seconds(range))
                : of(due.secondsByNode(range), Long.MAX_VALUE);
    }

    /** Each group's due seconds, by node. */
    Map<String, Map<String, Long>> dueByGroup() {
        return due.secondsByGroupAndNode(range);
    }

    @Nullable
    Double of(Map<String, Long> dueSecondsByNode, long measuredMillis) {
        long dueSeconds = 0;
        long mostMillis = 0;
        for (var node : dueSecondsByNode.entrySet()) {
            long nodeMillis = millisByNode == null ? Long.MAX_VALUE : millisByNode.getOrDefault(node.getKey(), 0L);
            mostMillis += Math.min(nodeMillis, node.getValue() * 1000);
            dueSeconds += node.getValue();
        }
        return share(Math.min(measuredMillis, mostMillis), dueSeconds);
    }

    private static @Nullable Double share(long measuredMillis, long dueSeconds) {
        return dueSeconds == 0 ? null : Math.min(1, measuredMillis / (dueSeconds * 1e3));
    }
}
