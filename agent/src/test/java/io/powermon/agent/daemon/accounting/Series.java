package io.powermon.agent.daemon.accounting;

import java.util.NavigableMap;
import java.util.TreeMap;

/** A recorded rate, such as watts or busy cores. Each value is the mean since the one before. Times are seconds. */
final class Series {
    private final NavigableMap<Double, Point> points = new TreeMap<>();

    private record Point(double rate, double integral) {}

    /** In order of time. */
    void add(double time, double rate) {
        var last = points.lastEntry();
        double integral = last == null ? 0 : last.getValue().integral + rate * (time - last.getKey());
        points.put(time, new Point(rate, integral));
    }

    /** Takes what was used since the last time, such as joules. */
    void addAmount(double time, double amount) {
        add(time, points.isEmpty() ? 0 : amount / (time - end()));
    }

    double at(double time) {
        return points.ceilingEntry(time).getValue().rate;
    }

    double integralUntil(double time) {
        var next = points.ceilingEntry(time);
        return next.getValue().integral - next.getValue().rate * (next.getKey() - time);
    }

    double start() {
        return points.firstKey();
    }

    double end() {
        return points.lastKey();
    }
}
