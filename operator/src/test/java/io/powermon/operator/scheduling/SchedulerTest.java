package io.powermon.operator.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final Duration SOON = Duration.ofMillis(5);

    private final FakeClock clock = new FakeClock();
    private final Scheduler scheduler = new Scheduler(clock);
    private final AtomicInteger runs = new AtomicInteger();
    private final CompletableFuture<Void> database = new CompletableFuture<>();

    @AfterEach
    void stop() {
        database.complete(null);
        scheduler.stop();
    }

    private void awaitMoreRuns() {
        int before = runs.get();
        await().until(() -> runs.get() >= before + 3);
    }

    @Test
    void aTaskThatHangsDelaysNoOtherAndIsReportedAfter3Minutes() {
        scheduler.repeat("frozen", SOON, database::join);
        scheduler.repeat("working", SOON, runs::incrementAndGet);
        clock.advanceSeconds(180);
        awaitMoreRuns();
        assertThat(scheduler.stuckTask()).isEmpty();

        clock.advanceSeconds(1);
        awaitMoreRuns();
        assertThat(scheduler.stuckTask()).contains("frozen");
    }

    @Test
    void anUnwatchedTaskThatHangsIsNoReasonToRestart() {
        scheduler.repeatUnwatched(() -> {
            database.join();
            return SOON;
        });
        scheduler.repeat("working", SOON, runs::incrementAndGet);
        clock.advanceSeconds(3600);

        awaitMoreRuns();
        assertThat(scheduler.stuckTask()).isEmpty();
    }

    @Test
    void aTaskThatFailsRunsAgain() {
        scheduler.repeat("failing", SOON, () -> {
            if (runs.incrementAndGet() == 1) {
                throw new IllegalStateException("on purpose");
            }
        });

        awaitMoreRuns();
    }
}
