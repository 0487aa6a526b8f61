package io.powermon.ledger.query;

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
    private final Attribute by;
    private final Filters nodeLabels;

    /** {@code ends} is null while it lasts. */
    private record Membership(
            String node,
            String monitor,
            long starts,
            @Nullable Long ends,
            long recordedUntil,
            boolean isFirst) {}

    DueTime(LedgerView ledger, Interval range, Attribute by, Filters filters) {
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
        if ((by.isOfNodes() && by.isLabel()) || !nodeLabels.values().isEmpty()) {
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

    /** Of all its nodes together. */
    long seconds(Interval range) {
        return memberships.stream().mapToLong(each -> secondsOf(each, range)).sum();
    }

    Map<String, Long> secondsByNode(Interval range) {
        Map<String, Long> byNode = new HashMap<>();
        memberships.forEach(membership -> byNode.merge(membership.node, secondsOf(membership, range), Long::sum));
        return byNode;
    }

    /** Only the groups from which some time is due. The report must group by an attribute of nodes. */
    Map<String, Map<String, Long>> secondsByGroupAndNode(Interval range) {
        Map<String, Map<String, Long>> byGroup = new HashMap<>();
        for (Membership membership : memberships) {
            BiConsumer<@Nullable String, Long> add = (group, seconds) -> {
                if (group != null && seconds > 0) {
                    byGroup.computeIfAbsent(group, any -> new HashMap<>()).merge(membership.node, seconds, Long::sum);
                }
            };
            if (by.isLabel()) {
                spansOf(membership)
                        .forEach(span -> add.accept(
                                span.state().labels().get(by.key()),
                                secondsOf(membership, range, span.time().within(range))));
            } else {
                add.accept(
                        by.equals(Attribute.NODE) ? membership.node : membership.monitor, secondsOf(membership, range));
            }
        }
        return byGroup;
    }

    /** Those in which its node passed the filters. */
    private Stream<Span> spansOf(Membership membership) {
        return spansByNode.getOrDefault(membership.node, List.of()).stream()
                .filter(span -> nodeLabels.pass(span.state().labels()));
    }

    private long secondsOf(Membership membership, Interval range) {
        return nodeLabels.values().isEmpty()
                ? secondsOf(membership, range, range)
                : spansOf(membership)
                        .mapToLong(
                                span -> secondsOf(membership, range, span.time().within(range)))
                        .sum();
    }

    /**
     * The seconds that are due in a part of a range. If the range has not ended, time whose periods are not due yet is
     * left out, but a node that has sent nothing yet is missed at once.
     */
    private long secondsOf(Membership membership, Interval range, Interval part) {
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
        return seconds;
    }
}
