package io.powermon.operator.controller.node.model;

import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Judges reports on the operator's own clock. Node clocks drift, and the first list after a restart makes a dead
 * node's last report look new, so a report is fresh only if the operator saw it replace another.
 */
public final class Freshness {
    private static final int MISSED_REPORTS = 3;
    private static final int SLACK_SECONDS = 10;
    private static final int LONGEST_INTERVAL_SECONDS = 3600;

    private final Map<String, Heard> heard = new HashMap<>();

    public enum Verdict {
        FRESH,
        UNCONFIRMED,
        OVERDUE
    }

    /** {@code holdsNanos} is for how long, if no report comes. */
    public record Judgement(Verdict verdict, long holdsNanos) {}

    private record Heard(
            @Nullable Long sequence, NodePowerStatus.@Nullable Agent agent, long atNanos, boolean witnessed) {}

    /** {@code sightNanos} is since when the operator would have seen a report. */
    public Judgement judge(
            String node, NodePowerSpec spec, @Nullable NodePowerStatus report, long sightNanos, long nowNanos) {
        Long sequence = report == null ? null : report.sequence();
        NodePowerStatus.Agent agent = report == null ? null : report.agent();
        Heard last = heard.get(node);
        if (last == null || !Objects.equals(last.sequence, sequence) || !Objects.equals(last.agent, agent)) {
            last = new Heard(sequence, agent, nowNanos, last != null);
            heard.put(node, last);
        }
        boolean inSight = last.atNanos - sightNanos >= 0;
        long left = patience(spec, report).toNanos() - (nowNanos - (inSight ? last.atNanos : sightNanos));
        return left < 0
                ? new Judgement(Verdict.OVERDUE, Long.MAX_VALUE)
                : new Judgement(last.witnessed && inSight ? Verdict.FRESH : Verdict.UNCONFIRMED, left);
    }

    /** An agent may still be on the longer interval that it had before a change. */
    public static Duration patience(NodePowerSpec spec, @Nullable NodePowerStatus report) {
        int claimed =
                report == null || report.agent() == null ? 0 : report.agent().reportIntervalSeconds();
        int inUse = claimed <= LONGEST_INTERVAL_SECONDS ? claimed : 0;
        return Duration.ofSeconds(
                (long) MISSED_REPORTS * Math.max(spec.reportIntervalSeconds(), inUse) + SLACK_SECONDS);
    }

    /** The API server has something newer than the cache, so the silence was the watch's, not the node's. */
    public void extend(String node, long nowNanos) {
        heard.computeIfPresent(node, (name, last) -> new Heard(last.sequence, last.agent, nowNanos, false));
    }

    public void forget(String node) {
        heard.remove(node);
    }
}
