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
        Map<String, DueTime.Due> byNode = due.byNode(range);
        return requireNonNull(millisByNode).entrySet().stream()
                .anyMatch(node -> node.getValue() / 1000
                        > byNode.getOrDefault(node.getKey(), DueTime.Due.NONE).seconds() + 60);
    }

    /** {@code measuredMillis} is their sum. */
    @Nullable
    Double ofAllNodes(long measuredMillis) {
        return millisByNode == null
                ? share((double) measuredMillis, due.seconds(range))
                : of(due.byNode(range), Long.MAX_VALUE);
    }

    /** Each group's due time, by node. */
    Map<List<String>, Map<String, DueTime.Due>> dueByGroup() {
        return due.byGroupAndNode(range);
    }

    /**
     * Nodes deliver at different times, so each one's share so far stands for its time that is still on its way. Otherwise a
     * node that has delivered further would count for more. Null while some node has no share yet.
     */
    @Nullable
    Double of(Map<String, DueTime.Due> dueByNode, long measuredMillis) {
        long mostMillis = 0;
        double weighted = 0;
        long seconds = 0;
        for (var node : dueByNode.entrySet()) {
            DueTime.Due own = node.getValue();
            if (own.seconds() == 0 && own.pendingSeconds() > 0) {
                return null;
            }
            long millis = Math.min(
                    millisByNode == null ? Long.MAX_VALUE : millisByNode.getOrDefault(node.getKey(), 0L),
                    own.seconds() * 1000);
            mostMillis += millis;
            weighted +=
                    millis + (own.pendingSeconds() == 0 ? 0 : (double) millis * own.pendingSeconds() / own.seconds());
            seconds += own.seconds() + own.pendingSeconds();
        }
        return share(mostMillis > measuredMillis ? weighted * measuredMillis / mostMillis : weighted, seconds);
    }

    private static @Nullable Double share(double measuredMillis, long dueSeconds) {
        return dueSeconds == 0 ? null : Math.min(1, measuredMillis / (dueSeconds * 1e3));
    }
}
