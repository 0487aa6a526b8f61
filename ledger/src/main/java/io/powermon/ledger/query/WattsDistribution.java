package io.powermon.ledger.query;

import static java.util.Comparator.comparingLong;

import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import java.util.ArrayList;
import java.util.List;

/**
 * How a group's watts were spread over some time. Each percentile is of the stored means, weighted by their measured time,
 * and is the lowest mean that this share of the time stayed within.
 */
public record WattsDistribution(GroupWatts total, long medianWatts, long p95Watts, long p99Watts) {

    /** {@code rows} are in the order of time, and not empty. */
    public static WattsDistribution of(Interval time, List<GroupWatts> rows) {
        GroupWatts total = GroupWatts.over(time, rows);
        List<GroupWatts> rising = new ArrayList<>(rows);
        rising.sort(comparingLong(GroupWatts::meanWatts));
        return new WattsDistribution(
                total, percentile(50, rising, total), percentile(95, rising, total), percentile(99, rising, total));
    }

    private static long percentile(int percent, List<GroupWatts> rising, GroupWatts total) {
        long seconds = 0;
        for (GroupWatts row : rising) {
            seconds += row.measuredSeconds();
            if (100 * seconds >= percent * total.measuredSeconds()) {
                return row.meanWatts();
            }
        }
        return total.highestWatts();
    }

    /** Against the last limit of that time. */
    public long headroomAt(long watts) {
        return total.limitWatts() - watts;
    }
}
