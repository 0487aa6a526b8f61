package io.powermon.agent.attribution;

import java.time.Duration;

/** The lowest power while the CPUs were quiet. It looks back one to two weeks, so that it can rise after a refit. */
public record LearnedIdle(double earlierWatts, double latelyWatts, long latelySinceMillis) {
    private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

    static LearnedIdle of(double quietWatts, long atMillis) {
        return new LearnedIdle(quietWatts, quietWatts, atMillis);
    }

    LearnedIdle then(LearnedIdle next) {
        return Math.abs(next.latelySinceMillis - latelySinceMillis) > WEEK_MILLIS
                ? new LearnedIdle(latelyWatts, next.latelyWatts, next.latelySinceMillis)
                : new LearnedIdle(earlierWatts, Math.min(latelyWatts, next.latelyWatts), latelySinceMillis);
    }

    double watts() {
        return Math.min(earlierWatts, latelyWatts);
    }
}
