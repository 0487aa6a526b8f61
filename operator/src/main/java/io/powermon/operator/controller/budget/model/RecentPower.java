package io.powermon.operator.controller.budget.model;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The recent power of one node or one PDU, from which its mean is taken. */
final class RecentPower {
    /** After a longer pause between two passes, nothing is known of the time between them. */
    private static final long LONGEST_PASS_NANOS = Duration.ofSeconds(10).toNanos();

    private final Deque<Stretch> newestFirst = new ArrayDeque<>();
    private long keptNanos;
    private long wholeNanos;
    private @Nullable Count last;

    private record Stretch(long nanos, double watts) {}

    /** Energy and the time that it covers. Two counts can be compared if they have the same epoch. */
    record Count(@Nullable String epoch, double joules, long millis) {}

    /**
     * @param watts a lower bound unless the mean is complete, since time that is not known counts as 0 W
     * @param complete whole readings cover all of the window
     */
    record Mean(double watts, boolean complete) {
        Mean plus(Mean other) {
            return new Mean(watts + other.watts, complete && other.complete);
        }
    }

    /** For a source that gives no energy: its watts stand for the time since the last pass. */
    void addWatts(long watts, boolean whole, long passNanos, Duration keep) {
        boolean seen = passNanos <= LONGEST_PASS_NANOS;
        add(passNanos, seen ? (double) watts : 0, seen && whole, keep);
        last = null;
    }

    /** A report's watts miss what happened since the one before, and the energy between the two does not. */
    void addEnergy(Count count, int mostWatts, Duration keep) {
        if (last != null && Objects.equals(count.epoch, last.epoch) && count.millis > last.millis) {
            long millis = count.millis - last.millis;
            double watts = 1000 * (count.joules - last.joules) / millis;
            boolean possible = watts >= 0 && watts <= mostWatts;
            add(TimeUnit.MILLISECONDS.toNanos(Math.min(millis, keep.toMillis())), possible ? watts : 0, possible, keep);
        }
        last = count;
    }

    private void add(long nanos, double watts, boolean whole, Duration keep) {
        wholeNanos = whole ? wholeNanos + nanos : 0;
        keptNanos += nanos;
        boolean unchanged = !newestFirst.isEmpty() && newestFirst.getFirst().watts == watts;
        newestFirst.addFirst(new Stretch(unchanged ? newestFirst.removeFirst().nanos + nanos : nanos, watts));
        while (keptNanos - newestFirst.getLast().nanos >= keep.toNanos()) {
            keptNanos -= newestFirst.removeLast().nanos;
        }
    }

    Mean meanOver(Duration window) {
        long left = window.toNanos();
        double mean = 0;
        for (Stretch stretch : newestFirst) {
            long nanos = Math.min(left, stretch.nanos);
            mean += stretch.watts * nanos / window.toNanos();
            left -= nanos;
            if (left == 0) {
                break;
            }
        }
        return new Mean(mean, left == 0 && wholeNanos >= window.toNanos());
    }
}
