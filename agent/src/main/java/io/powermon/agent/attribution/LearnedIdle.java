package io.powermon.agent.attribution;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The best estimate of idle power. It looks back one to two weeks, so that it can rise after a refit. */
public record LearnedIdle(Estimate earlier, Estimate lately, long latelySinceMillis) {
    private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

    /** Two stretches at rest differ by less than this share of the CPUs. */
    private static final double LEAST_WORK_SHARE = 0.03;

    /**
     * Idle power, with the quiet stretch that it comes from.
     *
     * @param busyShare of the CPUs. Null if the figure is configured, or one sample's
     * @param restMinutes how long the node rested in it
     */
    public record Estimate(double watts, @Nullable Double busyShare, int restMinutes) {
        static Estimate of(double watts) {
            return new Estimate(watts, null, 0);
        }

        /**
         * Unless work explains the higher, the longer rest wins, so that no brief fault outlasts the next rest. Of two as
         * long, the lower does.
         */
        Estimate orBetter(Estimate other) {
            boolean lowerWins =
                    other.restMinutes == restMinutes || hasMoreWorkThan(other) || other.hasMoreWorkThan(this);
            boolean better = lowerWins ? other.watts < watts : other.restMinutes > restMinutes;
            return better ? other : this;
        }

        private boolean hasMoreWorkThan(Estimate rest) {
            return rest.restMinutes > 0
                    && watts > rest.watts
                    && busyShare != null
                    && rest.busyShare != null
                    && busyShare - rest.busyShare > LEAST_WORK_SHARE;
        }
    }

    static LearnedIdle of(Estimate estimate, long atMillis) {
        return new LearnedIdle(estimate, estimate, atMillis);
    }

    LearnedIdle then(LearnedIdle next) {
        return Math.abs(next.latelySinceMillis - latelySinceMillis) > WEEK_MILLIS
                ? new LearnedIdle(lately, next.lately, next.latelySinceMillis)
                : new LearnedIdle(earlier, lately.orBetter(next.lately), latelySinceMillis);
    }

    Estimate best() {
        return earlier.orBetter(lately);
    }
}
