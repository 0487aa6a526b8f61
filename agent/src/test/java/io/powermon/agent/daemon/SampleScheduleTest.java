package io.powermon.agent.daemon;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleScheduleTest {
    @ParameterizedTest
    @CsvSource({"5, 10, 4990", "5, 2000, 3000", "5, 4960, 3000", "5, 7000, 3000", "1, 7000, 200"})
    void samplesKeepTheirPaceButNoneFollowsAPausedOneAtOnce(int intervalSeconds, int tookMillis, int waitMillis) {
        Duration interval = Duration.ofSeconds(intervalSeconds);
        var schedule = new SampleSchedule(interval, 0);
        assertThat(schedule.remainingNanos(interval, 0)).isZero();

        long end = MILLISECONDS.toNanos(tookMillis);
        schedule.sampled(interval, 0, end);

        assertThat(schedule.remainingNanos(interval, end)).isEqualTo(MILLISECONDS.toNanos(waitMillis));
    }
}
