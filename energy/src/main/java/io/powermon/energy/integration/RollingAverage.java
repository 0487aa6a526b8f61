package io.powermon.energy.integration;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Average power over the last five minutes of one source. */
public final class RollingAverage {
    private static final long WINDOW_NANOS = Duration.ofMinutes(5).toNanos();

    private final Deque<EnergySpan> spans = new ArrayDeque<>();
    private String source = "";
    private double joules;
    private double seconds;

    /** Returns the average, which is the present value until there is a span. */
    public double update(String from, double watts, @Nullable EnergySpan span, long nowNanos) {
        if (!from.equals(source)) {
            source = from;
            spans.clear();
        }
        while (!spans.isEmpty() && spans.getFirst().toNanos() <= nowNanos - WINDOW_NANOS) {
            EnergySpan old = spans.removeFirst();
            joules -= old.joules();
            seconds -= old.seconds();
        }
        if (spans.isEmpty()) {
            joules = 0;
            seconds = 0;
        }
        if (span != null) {
            spans.addLast(span);
            joules += span.joules();
            seconds += span.seconds();
        }
        return spans.isEmpty() ? watts : joules / seconds;
    }
}
