package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WaitingTest {
    private static final Duration PAUSE = Duration.ofMillis(1);

    @TempDir
    Path folder;

    private final AtomicInteger attempts = new AtomicInteger();

    private static void withPatienceForFivePauses(ThrowingRunnable assertion) {
        Waiting.repeat(assertion, PAUSE, PAUSE.multipliedBy(5), Waiting.LIMIT);
    }

    private void holdsAtAttempt(int number) {
        assertThat(attempts.incrementAndGet()).isGreaterThanOrEqualTo(number);
    }

    private void refuse() throws IOException {
        attempts.incrementAndGet();
        throw new IOException("refused");
    }

    private Daemon daemon(String script) {
        return new Daemon(folder.resolve("agent.log"), port -> Shell.plain().builder("sh", "-c", script));
    }

    @Test
    void aFailureThatStaysTheSameEndsTheWait() {
        assertThatThrownBy(() -> withPatienceForFivePauses(this::refuse))
                .hasMessageContainingAll("Nothing has changed", "IOException: refused")
                .hasCauseInstanceOf(IOException.class);
        assertThat(attempts).hasValue(6);
    }

    @Test
    void aFailureThatChangesIsProgress() {
        withPatienceForFivePauses(() -> holdsAtAttempt(20));

        assertThat(attempts).hasValue(20);
    }

    @Test
    void progressEndsAtTheLimit() {
        assertThatThrownBy(() -> Waiting.repeat(() -> holdsAtAttempt(1000), PAUSE, Waiting.LIMIT, PAUSE))
                .hasMessageContaining("It still fails");
    }

    @Test
    void aWaitThatGivesUpEndsTheOneAroundIt() {
        assertThatThrownBy(() -> withPatienceForFivePauses(() -> withPatienceForFivePauses(this::refuse)))
                .hasCauseInstanceOf(IOException.class);
        assertThat(attempts).hasValue(6);
    }

    @Test
    void aDeathEndsTheWaitWithTheEndOfTheLog() {
        try (Daemon daemon = daemon("echo first; seq 100; echo out of memory; exit 3")) {
            assertThatThrownBy(() -> eventually(this::refuse))
                    .hasMessageContainingAll("has died", "agent.log", "100\nout of memory", "refused")
                    .hasMessageNotContaining("first");
            assertThat(daemon.isAlive()).isFalse();
        }
    }

    @Test
    void anEndThatTheTestCausedOrAwaitedIsNoDeath() {
        try (Daemon killed = daemon("exec sleep 600");
                Daemon terminated = daemon("exec sleep 600");
                Daemon crashing = daemon("exit 3")) {
            killed.kill();
            terminated.terminate();
            assertThat(crashing.awaitExit()).isEqualTo(3);
            withPatienceForFivePauses(() -> holdsAtAttempt(3));

            crashing.start();
            assertThatThrownBy(() -> eventually(this::refuse)).hasMessageContaining("has died");
        }
    }

    @Test
    void aDeathLeavesTheWaitsOfOtherThreadsAlone() {
        var watch = new Watch(() -> false, folder.resolve("none.log"));
        try (watch) {
            assertThat(CompletableFuture.runAsync(
                            () -> withPatienceForFivePauses(() -> holdsAtAttempt(3)), task -> new Thread(task).start()))
                    .succeedsWithin(Waiting.LIMIT);
        }
    }

    @Test
    void aSlowProcessGetsItsPatienceWhileItIsWatched() throws IOException {
        Duration usual = Duration.ofMinutes(3);
        Files.writeString(folder.resolve("guest.pid"), ProcessHandle.current().pid() + " 1\n");
        Watch guest = Watch.ofSpawned(folder, "guest", Waiting.LIMIT);
        try (guest) {
            assertThat(Watch.firstDeath()).isEmpty();
            assertThat(Watch.longestPatience(usual)).isEqualTo(Waiting.LIMIT);
        }
        assertThat(Watch.longestPatience(usual)).isEqualTo(usual);
    }
}
