package io.powermon.operator.controller.node.model;

import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a node's last report is fresh, from when the operator saw it arrive. The report's own time is no use,
 * since node clocks drift. The first list after a restart makes a dead node's last report look new, so a report is
 * fresh only if the operator saw it replace another.
 */
public final class Freshness {
    private static final int MISSED_REPORTS = 3;
    private static final int SLACK_SECONDS = 10;
    private static final int LONGEST_INTERVAL_SECONDS = 3600;

    private final Map<String, LastReport> lastReports = new HashMap<>();

    public enum ReportAge {
        FRESH,
        UNCONFIRMED,
        OVERDUE
    }

    /** {@code validNanos} is how long the age stays true if no report comes. */
    public record Assessment(ReportAge age, long validNanos) {}

    private record LastReport(
            @Nullable Long sequence, NodePowerStatus.@Nullable Agent agent, long atNanos, boolean seenArriving) {}

    /** {@code watchingSinceNanos} is since when the operator would have seen a report. */
    public Assessment assess(
            String node, NodePowerSpec spec, @Nullable NodePowerStatus report, long watchingSinceNanos, long nowNanos) {
        Long sequence = report == null ? null : report.sequence();
        NodePowerStatus.Agent agent = report == null ? null : report.agent();
        LastReport last = lastReports.get(node);
        if (last == null || !Objects.equals(last.sequence, sequence) || !Objects.equals(last.agent, agent)) {
            last = new LastReport(sequence, agent, nowNanos, last != null);
            lastReports.put(node, last);
        }
        boolean whileWatching = last.atNanos - watchingSinceNanos >= 0;
        long left = timeout(spec, report).toNanos() - (nowNanos - (whileWatching ? last.atNanos : watchingSinceNanos));
        return left < 0
                ? new Assessment(ReportAge.OVERDUE, Long.MAX_VALUE)
                : new Assessment(last.seenArriving && whileWatching ? ReportAge.FRESH : ReportAge.UNCONFIRMED, left);
    }

    /** An agent may still be on the longer interval that it had before a change. */
    public static Duration timeout(NodePowerSpec spec, @Nullable NodePowerStatus report) {
        int claimed =
                report == null || report.agent() == null ? 0 : report.agent().reportIntervalSeconds();
        int inUse = claimed <= LONGEST_INTERVAL_SECONDS ? claimed : 0;
        return Duration.ofSeconds(
                (long) MISSED_REPORTS * Math.max(spec.reportIntervalSeconds(), inUse) + SLACK_SECONDS);
    }

    /** The API server has something newer than the cache, so the silence was the watch's, not the node's. */
    public void extend(String node, long nowNanos) {
        lastReports.computeIfPresent(node, (name, last) -> new LastReport(last.sequence, last.agent, nowNanos, false));
    }

    public void forget(String node) {
        lastReports.remove(node);
    }
}
