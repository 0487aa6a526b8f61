package io.powermon.operator.controller.budget.model;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** The recent power of one node or one feed, from which its mean is taken. */
final class PowerHistory {
    /** After a longer pause between two passes, nothing is known of the time between them. */
    private static final long LONGEST_PASS_NANOS = Duration.ofSeconds(10).toNanos();

    private final Deque<Stretch> newestFirst = new ArrayDeque<>();
    private long keptNanos;
    private long wholeNanos;

    private record Stretch(long nanos, double watts) {}

    /**
     * @param watts a lower bound unless the mean is complete, since time that is not known counts as 0 W
     * @param complete whole readings cover all of the window
     */
    record Mean(double watts, boolean complete) {
        Mean plus(Mean other) {
            return new Mean(watts + other.watts, complete && other.complete);
        }
    }

    /** Adds the time since the last pass, for a source that gives no energy. */
    void addPass(long nanos, long watts, boolean whole, Duration keep) {
        boolean seen = nanos <= LONGEST_PASS_NANOS;
        add(nanos, seen ? (double) watts : 0, seen && whole, keep);
    }

    void add(long nanos, double watts, boolean whole, Duration keep) {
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
