package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Adds up slices of whole nodes, which come in the order of time, to one point for each time. */
final class PowerPoints {
    private final List<PowerHistory.Point> points = new ArrayList<>();
    private Interval time = new Interval(0, 0);
    private long joules;
    private long millis;
    private long longestMillis;

    /** One node's time can be in several slices. */
    void add(Slice slice) {
        if (!slice.time().equals(time)) {
            endPoint();
            time = slice.time();
        }
        Sums energy = slice.usage().energy();
        if (energy.measuredMillis() > 0) {
            joules += energy.joules();
            millis += energy.measuredMillis();
            longestMillis += slice.longestMillis();
        }
    }

    private void endPoint() {
        if (millis > 0) {
            // A node whose clock was stepped can have measured more time than there is.
            long longest = Math.min(longestMillis, 1000 * time.seconds());
            points.add(new PowerHistory.Point(Instant.ofEpochSecond(time.starts()), joules / (longest / 1e3), (int)
                    Math.round((double) millis / longest)));
        }
        longestMillis = 0;
        joules = 0;
        millis = 0;
    }

    List<PowerHistory.Point> finish() {
        endPoint();
        return points;
    }
}
