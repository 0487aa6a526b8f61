package io.powermon.agent.report;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.NodePowerSpec;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** When to write next. Every wait is jittered, so that agents that start or fail together drift apart. */
final class ReportSchedule {
    private static final double LONGEST_NEWS_DELAY_SECONDS = 60;

    private final RandomGenerator random;
    private @Nullable Long dueNanos;
    private long lastSentNanos;
    private boolean newsDue;
    private int intervalSeconds;
    private int failures;

    ReportSchedule(RandomGenerator random) {
        this.random = random;
    }

    /** Nanoseconds until the next report; zero or less if it is due. */
    long remaining(NodePowerSpec spec, boolean hasNews, long nowNanos) {
        double fleet = fleetSeconds(spec);
        if (dueNanos == null) {
            // A small fleet reports at once, and a large one that restarts together stays near its budget.
            dueNanos = nowNanos + between(0, fleet / 2);
        } else if (intervalSeconds > spec.reportIntervalSeconds()) {
            dueNanos = earlier(dueNanos, nowNanos + between(0, spec.reportIntervalSeconds()));
        }
        intervalSeconds = spec.reportIntervalSeconds();
        if (hasNews && !newsDue) {
            newsDue = true;
            long soon = nowNanos + between(0, Math.min(fleet / 2, LONGEST_NEWS_DELAY_SECONDS));
            // A flapping source must not cost much more than a node's share of the budget.
            long allowed = lastSentNanos + (long) (Math.min(fleet / 2, LONGEST_NEWS_DELAY_SECONDS) * 1e9);
            dueNanos = earlier(dueNanos, soon - allowed < 0 ? allowed : soon);
        }
        return dueNanos - nowNanos;
    }

    void sent(long nowNanos) {
        failures = 0;
        newsDue = false;
        lastSentNanos = nowNanos;
        dueNanos = nowNanos + between(intervalSeconds, intervalSeconds * 1.1);
    }

    /**
     * Nanoseconds to wait after a failure. On average it is no shorter than the fleet's interval, so a returning API
     * server sees its usual load, and no longer than the report interval, so the node is back before it is stale.
     */
    long failed(@Nullable NodePowerSpec spec) {
        failures = Math.min(failures + 1, 12);
        double longest = spec == null ? 60 : spec.reportIntervalSeconds();
        double mean = Math.min(longest, (spec == null ? 1 : fleetSeconds(spec)) * (1 << (failures - 1)));
        return between(mean / 2, mean * 1.5);
    }

    private static double fleetSeconds(NodePowerSpec spec) {
        return requireNonNullElse(spec.fleetIntervalSeconds(), 1);
    }

    private long between(double fromSeconds, double toSeconds) {
        return (long) (random.nextDouble(fromSeconds, toSeconds) * 1e9);
    }

    private static long earlier(long a, long b) {
        return a - b < 0 ? a : b;
    }
}
