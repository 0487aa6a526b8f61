package io.powermon.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private final AtomicLong now = new AtomicLong(5_000);
    private final Recorder recorder = new Recorder(now::get);

    private void record(String question, String answer) {
        recorder.ask(question, () -> {
            now.addAndGet(10);
            return Answer.of(answer);
        });
    }

    private void nextRound() throws InterruptedException {
        now.addAndGet(1_000);
        recorder.pause(Duration.ZERO);
    }

    private Capture finish() throws CaptureException {
        return recorder.finish("test", "1", Map.of(), List.of());
    }

    private static Answer ask(Replay replay, String question) {
        return replay.ask(question, () -> {
            throw new AssertionError("a replay asked the device");
        });
    }

    @Test
    void anotherOrderOrAnExtraReadStillGetsThatRoundsAnswersAndTimes() throws Exception {
        record("a", "1");
        record("a", "2");
        record("b", "10");
        nextRound();
        record("a", "3");
        record("b", "20");
        var replay = new Replay(finish());

        assertThat(List.of(ask(replay, "b"), ask(replay, "b"), ask(replay, "a")))
                .extracting(Answer::text)
                .containsExactly("10", "10", "1");
        assertThat(replay.nanos()).isEqualTo(30);
        assertThat(replay.pause(Duration.ofDays(1))).isTrue();
        assertThat(ask(replay, "a").text()).isEqualTo("3");
        assertThat(replay.nanos()).isEqualTo(1_040);
        assertThat(replay.warnings()).isEmpty();
    }

    @Test
    void onlyAnAnswerThatNeverChangedIsTakenFromAnotherRound() throws Exception {
        record("name", "package-0");
        record("counter", "1");
        record("counter", "2");
        nextRound();
        var replay = new Replay(finish());
        replay.pause(Duration.ZERO);

        assertThat(ask(replay, "name")).isEqualTo(Answer.of("package-0"));
        assertThat(ask(replay, "counter")).isEqualTo(Answer.missing("counter"));
        assertThat(replay.pause(Duration.ZERO)).isFalse();
        assertThat(replay.warnings())
                .containsExactly("the capture cannot answer: counter", "the capture cannot answer: a further sample");
    }

    @Test
    void aHangLetsTimePassForTheRecordingAndLastsInTheReplay() throws Exception {
        var asked = new CompletableFuture<Answer>();
        var release = new CompletableFuture<Answer>();
        new Thread(() -> recorder.ask("init", () -> {
                    asked.complete(null);
                    return release.join();
                }))
                .start();
        asked.join();
        now.addAndGet(Duration.ofSeconds(10).toNanos());

        long seen = recorder.nanos();
        var replay = new Replay(finish());
        release.complete(Answer.of(""));

        assertThat(Duration.ofNanos(seen)).hasSeconds(10);
        assertThat(List.of(ask(replay, "init"), ask(replay, "shutdown"))).containsOnly(Answer.hung("init"));
        assertThat(replay.warnings()).isEmpty();
    }

    @Test
    void itHasRoomWhileTwoMoreRoundsFit() throws InterruptedException {
        int rounds = 0;
        for (; recorder.hasRoom(); rounds++) {
            IntStream.range(0, 1_000).forEach(question -> record("a", "1"));
            nextRound();
        }

        assertThat(rounds).isEqualTo(14);
    }

    @Test
    void aCaptureThatCouldNotBeReadIsNotMade() {
        for (int asked = 0; asked <= Capture.MAX_EXCHANGES; asked++) {
            record("a", "1");
        }

        assertThatThrownBy(this::finish).hasMessageContaining("take fewer samples");
    }
}
