package io.powermon.agent.report;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.NodePowerSpec;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * When to write next. Every wait is jittered, so that agents that start, fail or see a job begin together drift apart.
 * Waits scale with the fleet's interval, which is what the write budget allows each node.
 */
final class ReportSchedule {
    private static final double EXPRESS_SPREAD_SECONDS = 2;

    private final RandomGenerator random;

    /** If every node has news all the time, the fleet writes 1/0.8 of its routine load, which is within the budget. */
    private final Allowance ordinary = new Allowance(0.8, 2);

    /** The operator limits how many nodes are express. */
    private final Allowance express = new Allowance(0.2, 4);

    private @Nullable Long routineNanos;
    private @Nullable Long newsNanos;
    private double newsLuck;
    private int intervalSeconds;
    private int failures;

    /** A token bucket: {@code burst} reports at once, and then one for each {@code period} of the fleet's interval. */
    private static final class Allowance {
        private final double period;
        private final int burst;
        private @Nullable Long fullNanos;

        Allowance(double period, int burst) {
            this.period = period;
            this.burst = burst;
        }

        long remaining(double fleetSeconds, long nowNanos) {
            return fullNanos == null ? 0 : fullNanos - nowNanos - nanos((burst - 1) * period * fleetSeconds);
        }

        void spend(double fleetSeconds, long nowNanos) {
            long owed = fullNanos == null ? 0 : Math.max(0, fullNanos - nowNanos);
            fullNanos = nowNanos + Math.min(owed + nanos(period * fleetSeconds), nanos(burst * period * fleetSeconds));
        }
    }

    ReportSchedule(RandomGenerator random) {
        this.random = random;
    }

    /** Nanoseconds until the next report; zero or less if it is due. */
    long remaining(NodePowerSpec spec, News news, long nowNanos) {
        if (routineNanos == null) {
            routineNanos = nowNanos + spread(spec);
        } else if (intervalSeconds > spec.reportIntervalSeconds()) {
            routineNanos = nowNanos + Math.min(routineNanos - nowNanos, between(0, spec.reportIntervalSeconds()));
        }
        intervalSeconds = spec.reportIntervalSeconds();
        if (news == News.NONE) {
            newsNanos = null;
            return routineNanos - nowNanos;
        }
        if (newsNanos == null) {
            newsNanos = nowNanos;
            newsLuck = random.nextDouble();
        }
        double fleet = fleetSeconds(spec);
        // A node that becomes express with news waiting sends it at once.
        double spreadSeconds = spec.express() ? EXPRESS_SPREAD_SECONDS : fleet / 2;
        long untilNews = Math.max(
                newsNanos + nanos(newsLuck * spreadSeconds) - nowNanos,
                allowance(spec).remaining(fleet, nowNanos));
        return Math.min(routineNanos - nowNanos, untilNews);
    }

    void sent(NodePowerSpec spec, long nowNanos) {
        failures = 0;
        newsNanos = null;
        allowance(spec).spend(fleetSeconds(spec), nowNanos);
        routineNanos = nowNanos + between(intervalSeconds, intervalSeconds * 1.1);
    }

    /** A wait that is next to nothing on a small fleet, and keeps a large one that acts together near its budget. */
    long spread(@Nullable NodePowerSpec spec) {
        return between(0, fleetSeconds(spec) / 2);
    }

    /**
     * Nanoseconds to wait after a failure. On average it is no shorter than the fleet's interval, so a returning API
     * server sees its usual load, and no longer than the report interval, so the node is back before it is stale.
     */
    long failed(@Nullable NodePowerSpec spec) {
        failures = Math.min(failures + 1, 12);
        double mean =
                Math.min(spec == null ? 60 : spec.reportIntervalSeconds(), fleetSeconds(spec) * (1 << (failures - 1)));
        return between(mean / 2, mean * 1.5);
    }

    private Allowance allowance(NodePowerSpec spec) {
        return spec.express() ? express : ordinary;
    }

    private static double fleetSeconds(@Nullable NodePowerSpec spec) {
        return spec == null ? 1 : requireNonNullElse(spec.fleetIntervalSeconds(), 1);
    }

    private long between(double fromSeconds, double toSeconds) {
        return nanos(random.nextDouble(fromSeconds, toSeconds));
    }

    private static long nanos(double seconds) {
        return (long) (seconds * 1e9);
    }
}
