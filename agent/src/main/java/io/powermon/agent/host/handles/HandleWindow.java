package io.powermon.agent.host.handles;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Keeps the lowest recent counts: a leak raises the floor, while a read in flight or a burst of scrapes does not. */
public final class HandleWindow {
    static final Duration WINDOW = Duration.ofSeconds(15);
    static final Duration WARM_UP = Duration.ofSeconds(20);

    private final Deque<Count> counts = new ArrayDeque<>();
    private final long startNanos;
    private @Nullable Integer baseline;

    private record Count(long atNanos, int device, int total) {}

    public HandleWindow(long startNanos) {
        this.startNanos = startNanos;
    }

    /** A slow read can outlast the window, so each read in flight excuses one device handle. */
    public HandleCounts observe(OpenHandles open, int readsInFlight, long nowNanos) {
        counts.addLast(new Count(nowNanos, Math.max(0, open.devices() - readsInFlight), open.total()));
        // The newest count from before the window stays, so that the counts always span all of it.
        Count oldest = counts.removeFirst();
        while (!counts.isEmpty() && nowNanos - counts.getFirst().atNanos >= WINDOW.toNanos()) {
            oldest = counts.removeFirst();
        }
        counts.addFirst(oldest);

        int device = counts.stream().mapToInt(Count::device).min().orElseThrow();
        int total = counts.stream().mapToInt(Count::total).min().orElseThrow();
        if (baseline == null && nowNanos - startNanos >= WARM_UP.toNanos()) {
            baseline = total;
        }
        return new HandleCounts(device, total, baseline);
    }
}
