package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Sums;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the mean and the peak power of one row's nodes, from the mean power of each hour. */
final class WattsSum {
    /** The time behind untimed energy is not stored. Its hour's mean is near enough only if this share of it was measured. */
    private static final double MOSTLY = 0.98;

    private final ZoneId zone;
    private final Interval range;
    private final Interval closedQuarters;

    private Interval hour = new Interval(0, 0);
    private long hourJoules;
    private long hourMillis;
    private long hourLongestMillis;
    private boolean hourHasUntimedEnergy;

    private long joules;
    private double seconds;
    private double peak;
    private @Nullable Interval peakTime;
    private boolean hasWholeDays;
    private long secondsLeftOut;

    WattsSum(LedgerView ledger, Interval range) {
        zone = ledger.zone();
        closedQuarters = new Interval(0, RetentionBounds.quarterOf(ledger.now().getEpochSecond()));
        this.range = range;
    }

    /** Takes them in the order of time. */
    void add(Slice slice) {
        Interval time = slice.time();
        if (!hour.contains(time.starts())) {
            endHour();
            hour = Interval.hourAt(time.starts(), zone).within(range);
        }
        if (time.ends() > hour.ends()) {
            hour = new Interval(hour.starts(), time.ends());
            hasWholeDays |= time.seconds() > Interval.HOUR_SECONDS;
        }
        Sums energy = slice.usage().energy();
        hourJoules += energy.joules();
        hourHasUntimedEnergy |= energy.has(Sums.PARTIAL);
        hourMillis += energy.measuredMillis();
        hourLongestMillis += slice.longestMillis();
    }

    /**
     * The time in which any of the nodes was measured. It is exact for one node, and if one was measured throughout.
     * Otherwise the nodes may have taken turns, so it is the longest that it can have been, which gives no false peak.
     */
    private double measuredSeconds() {
        long atMost = Math.min(hourMillis, 1000 * hour.within(closedQuarters).seconds());
        return Math.max(hourLongestMillis, atMost) / 1e3;
    }

    private void endHour() {
        double hourSeconds = measuredSeconds();
        if (hourHasUntimedEnergy && hourSeconds < MOSTLY * hour.seconds()) {
            secondsLeftOut += hour.seconds();
        } else if (hourSeconds > 0) {
            joules += hourJoules;
            seconds += hourSeconds;
            if (peakTime == null || hourJoules / hourSeconds > peak) {
                peak = hourJoules / hourSeconds;
                peakTime = hour;
            }
        }
        hourMillis = 0;
        hourLongestMillis = 0;
        hourJoules = 0;
        hourHasUntimedEnergy = false;
    }

    /** Null if nothing was measured. */
    ReportRow.@Nullable Watts finish() {
        endHour();
        return peakTime == null ? null : new ReportRow.Watts(joules / seconds, peak, peakTime);
    }

    /** After {@link #finish}. */
    List<String> notes() {
        List<String> notes = new ArrayList<>(0);
        if (hasWholeDays) {
            notes.add("some of this time has only the means of whole days, so an hour's peak may have been higher");
        }
        if (secondsLeftOut > 0) {
            notes.add("the watts leave out clock hours in which GPUs were measured for longer than their nodes: %d"
                    .formatted((secondsLeftOut + Interval.HOUR_SECONDS - 1) / Interval.HOUR_SECONDS));
        }
        return notes;
    }
}
