package io.powermon.operator.controller.node.model;

import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a node's last report is fresh, from when the operator saw it arrive. The report's own time is no use,
 * since node clocks drift. The first list after a restart makes a dead node's last report look new, so a report is
 * fresh only if the operator saw it replace another, or the API server's time on it shows that the next was not yet due.
 */
public final class Freshness {
    private static final int MISSED_REPORTS = 3;
    private static final int SLACK_SECONDS = 10;
    private static final int LONGEST_INTERVAL_SECONDS = 3600;
    private static final AgentReport NO_REPORT = new AgentReport(null, null);

    /** The API server's times are whole seconds, and two of its replicas may differ a little. */
    private static final Duration EARLIEST_AGE = Duration.ofSeconds(-2);

    private final Map<String, LastReport> lastReports = new HashMap<>();
    private final ApiServerClock apiServerClock;

    public enum ReportAge {
        FRESH,
        UNCONFIRMED,
        OVERDUE
    }

    /** {@code validNanos} is how long the age stays true if no report comes. {@code sinceArrival} is exact only for a fresh report. */
    public record Assessment(ReportAge age, long validNanos, Duration sinceArrival) {}

    /** {@code identity} differs from one report to the next. */
    private record LastReport(Object identity, long atNanos, boolean seenArriving) {}

    private record AgentReport(@Nullable Long sequence, NodePowerStatus.@Nullable Agent agent) {}

    public Freshness(ApiServerClock apiServerClock) {
        this.apiServerClock = apiServerClock;
    }

    /**
     * For an agent's reports.
     *
     * @param written when the API server stored the report, by its own clock
     * @param watchingSinceNanos since when the operator would have seen a report
     */
    public Assessment assess(
            String node,
            NodePowerSpec spec,
            @Nullable NodePowerStatus report,
            @Nullable Instant written,
            long watchingSinceNanos,
            long nowNanos) {
        var identity = report == null ? NO_REPORT : new AgentReport(report.sequence(), report.agent());
        return assess(node, identity, timeout(spec, report), written, watchingSinceNanos, nowNanos);
    }

    /** For any writer whose reports each have another {@code identity}. */
    public Assessment assess(
            String writer,
            Object identity,
            Duration timeout,
            @Nullable Instant written,
            long watchingSinceNanos,
            long nowNanos) {
        LastReport last = lastReports.get(writer);
        if (last == null || !last.identity.equals(identity)) {
            last = new LastReport(identity, nowNanos, last != null);
            lastReports.put(writer, last);
            if (last.seenArriving && written != null) {
                apiServerClock.sawArrive(written, nowNanos);
            }
        }
        if (last.atNanos - watchingSinceNanos < 0) {
            return assessed(ReportAge.UNCONFIRMED, Duration.ofNanos(nowNanos - watchingSinceNanos), timeout);
        }
        Optional<Duration> ageWhenSeen =
                last.seenArriving ? Optional.of(Duration.ZERO) : ageIfOnSchedule(written, last.atNanos, timeout);
        return assessed(
                ageWhenSeen.isPresent() ? ReportAge.FRESH : ReportAge.UNCONFIRMED,
                ageWhenSeen.orElse(Duration.ZERO).plusNanos(nowNanos - last.atNanos),
                timeout);
    }

    /** Half of the timeout is an interval and a half. A writer that is later than that may be dead. */
    private Optional<Duration> ageIfOnSchedule(@Nullable Instant written, long seenNanos, Duration timeout) {
        return Optional.ofNullable(written)
                .flatMap(time -> apiServerClock.ageOf(time, seenNanos))
                .filter(age -> age.compareTo(EARLIEST_AGE) >= 0 && age.compareTo(timeout.dividedBy(2)) <= 0);
    }

    private static Assessment assessed(ReportAge age, Duration sinceArrival, Duration timeout) {
        long left = timeout.minus(sinceArrival).toNanos();
        return left < 0
                ? new Assessment(ReportAge.OVERDUE, Long.MAX_VALUE, sinceArrival)
                : new Assessment(age, left, sinceArrival);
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
        lastReports.computeIfPresent(node, (name, last) -> new LastReport(last.identity, nowNanos, false));
    }

    /** Notes that there was no report until now, so that the first one counts as seen arriving. */
    public void expectFirst(String writer) {
        lastReports.putIfAbsent(writer, new LastReport(NO_REPORT, 0, false));
    }

    public void forget(String node) {
        lastReports.remove(node);
    }
}
