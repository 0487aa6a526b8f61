package io.powermon.ledger.query;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows when each node should have been measured, and which group it was in then. */
final class DueTime {
    private final LedgerView ledger;
    private final List<Membership> memberships;
    private final Map<String, List<Span>> spansByNode = new HashMap<>();
    private final Grouping by;
    private final Filters nodeLabels;

    /** {@code ends} is null while it lasts. */
    private record Membership(
            String node,
            String monitor,
            long starts,
            @Nullable Long ends,
            long recordedUntil,
            boolean isFirst) {}

    /** {@code pendingSeconds} have passed too, but their periods are not due yet. */
    record Due(long seconds, long pendingSeconds) {
        static final Due NONE = new Due(0, 0);

        Due plus(Due other) {
            return new Due(seconds + other.seconds, pendingSeconds + other.pendingSeconds);
        }
    }

    DueTime(LedgerView ledger, Interval range, Grouping by, Filters filters) {
        String only = filters.node();
        nodeLabels = filters.ofNodeLabels();
        this.ledger = ledger;
        this.by = by;
        memberships = ledger.sql()
                .select("""
                SELECT node, monitor, starts, ends,
                  (SELECT MAX(recorded_until) FROM receipts WHERE receipts.node = memberships.node) AS recorded_until,
                  (SELECT MIN(starts) FROM memberships own WHERE own.node = memberships.node) AS first_starts
                FROM memberships WHERE starts < ? AND (ends IS NULL OR ends > ?)""", range.ends(), range.starts())
                .map((row, context) -> new Membership(
                        row.getString("node"),
                        row.getString("monitor"),
                        row.getLong("starts"),
                        row.getObject("ends") == null ? null : row.getLong("ends"),
                        row.getLong("recorded_until"),
                        row.getLong("starts") == row.getLong("first_starts")))
                .filter(membership -> only == null || only.equals(membership.node))
                .list();
        if ((by.isOfNodes() && by.keys().stream().anyMatch(Attribute::isLabel))
                || !nodeLabels.values().isEmpty()) {
            Span.of(
                            ledger.sql(),
                            memberships.stream()
                                    .map(membership -> Span.NODE + membership.node)
                                    .collect(toSet()))
                    .forEach(span -> spansByNode
                            .computeIfAbsent(span.state().node(), node -> new ArrayList<>())
                            .add(span));
        }
    }

    /** The time that every node has delivered, apart from those that are overdue, which coverage shows. */
    long deliveredUntil(Interval range) {
        long now = ledger.now().getEpochSecond();
        List<Long> times = memberships.stream()
                .filter(membership -> membership.ends == null)
                .map(membership -> Math.max(membership.starts, membership.recordedUntil))
                .toList();
        long delivered = times.stream()
                .filter(time -> now - time <= RetentionBounds.OVERDUE.toSeconds())
                .min(naturalOrder())
                .or(() -> times.stream().max(naturalOrder()))
                .orElse(now);
        return Math.min(range.ends(), Math.max(ledger.bounds().closedUntil(), Math.min(now, delivered)));
    }

    /** Of all its nodes together. */
    long seconds(Interval range) {
        return memberships.stream()
                .mapToLong(each -> dueOf(each, range).seconds)
                .sum();
    }

    Map<String, Due> byNode(Interval range) {
        Map<String, Due> byNode = new HashMap<>();
        memberships.forEach(membership -> byNode.merge(membership.node, dueOf(membership, range), Due::plus));
        return byNode;
    }

    /** Only the groups from which some time is due. The report must group by attributes of nodes. */
    Map<List<String>, Map<String, Due>> byGroupAndNode(Interval range) {
        Map<List<String>, Map<String, Due>> byGroup = new HashMap<>();
        for (Membership membership : memberships) {
            BiConsumer<Map<String, String>, Due> add = (labels, due) -> {
                List<String> names = by.keys().stream()
                        .flatMap(key -> Stream.ofNullable(
                                key.isLabel()
                                        ? labels.get(key.key())
                                        : key.equals(Attribute.NODE) ? membership.node : membership.monitor))
                        .toList();
                if (names.size() == by.keys().size() && due.seconds > 0) {
                    byGroup.computeIfAbsent(names, any -> new HashMap<>()).merge(membership.node, due, Due::plus);
                }
            };
            if (by.keys().stream().anyMatch(Attribute::isLabel)) {
                spansOf(membership)
                        .forEach(span -> add.accept(
                                span.state().labels(),
                                dueOf(membership, range, span.time().within(range))));
            } else {
                add.accept(Map.of(), dueOf(membership, range));
            }
        }
        return byGroup;
    }

    /** Those in which its node passed the filters. */
    private Stream<Span> spansOf(Membership membership) {
        return spansByNode.getOrDefault(membership.node, List.of()).stream()
                .filter(span -> nodeLabels.pass(span.state().labels()));
    }

    private Due dueOf(Membership membership, Interval range) {
        return nodeLabels.values().isEmpty()
                ? dueOf(membership, range, range)
                : spansOf(membership)
                        .map(span -> dueOf(membership, range, span.time().within(range)))
                        .reduce(Due.NONE, Due::plus);
    }

    /**
     * The seconds that are due in a part of a range. If the range has not ended, time whose periods are not due yet is
     * pending, but a node that has sent nothing yet is missed at once.
     */
    private Due dueOf(Membership membership, Interval range, Interval part) {
        long now = ledger.now().getEpochSecond();
        boolean overdue = range.ends() <= now
                || membership.recordedUntil <= membership.starts
                || now - membership.recordedUntil > RetentionBounds.OVERDUE.toSeconds();
        long ends = requireNonNullElse(membership.ends, overdue ? now : Math.min(now, membership.recordedUntil));
        long seconds = new Interval(membership.starts, ends).within(part).seconds();
        // Nobody knows which nodes were there before the ledger was opened, so that time is due from all.
        long opened = ledger.bounds().opened();
        if (membership.isFirst && range.starts() < RetentionBounds.quarterOf(opened)) {
            seconds += new Interval(part.starts(), opened).within(part).seconds();
        }
        return new Due(
                seconds,
                membership.ends == null ? new Interval(ends, now).within(part).seconds() : 0);
    }
}
