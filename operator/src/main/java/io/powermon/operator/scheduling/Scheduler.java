package io.powermon.operator.scheduling;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the operator's periodic tasks, and finds those that are stuck. There is a thread for each task, so a frozen
 * database or a slow request delays no other.
 *
 * <p>The SDK's timers are not used. They rest on {@code java.util.Timer}, which follows the wall clock, so setting that
 * back would stop them for as long.
 */
@Singleton
public class Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final Duration STUCK_AFTER = Duration.ofMinutes(3);

    private final OperatorClock clock;
    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(0);
    private final Map<String, Long> finishedNanosByTask = new ConcurrentHashMap<>();

    Scheduler(OperatorClock clock) {
        this.clock = clock;
    }

    /** Runs the work now, and again {@code pause} after each end. {@link #stuckTask} watches it. */
    public void repeat(String name, Duration pause, Runnable work) {
        finishedNanosByTask.put(name, clock.nanoTime());
        repeatUnwatched(() -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                LOG.error("{} failed, and will run again", name, e);
            }
            finishedNanosByTask.put(name, clock.nanoTime());
            return pause;
        });
    }

    /** For work that a restart would not mend. It returns the pause before its next run, and ends if it throws. */
    public synchronized void repeatUnwatched(Supplier<Duration> work) {
        threads.setCorePoolSize(threads.getCorePoolSize() + 1);
        schedule(work, Duration.ZERO);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // failures are logged here
    private synchronized void schedule(Supplier<Duration> work, Duration delay) {
        if (!threads.isShutdown()) {
            threads.schedule(() -> run(work), delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private void run(Supplier<Duration> work) {
        try {
            schedule(work, work.get());
        } catch (RuntimeException | Error e) {
            LOG.error("a periodic task has ended", e);
        }
    }

    /** The name of a task that has not finished a run for 3 minutes, because it hangs or an Error ended it. */
    public Optional<String> stuckTask() {
        return finishedNanosByTask.entrySet().stream()
                .filter(task -> clock.since(task.getValue()).compareTo(STUCK_AFTER) > 0)
                .map(Map.Entry::getKey)
                .findFirst();
    }

    public synchronized void stop() {
        threads.shutdownNow();
    }
}
