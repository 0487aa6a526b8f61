package io.powermon.operator.controller.budget.model;

import static io.powermon.operator.controller.node.model.Fixtures.NOW;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.RecentPeaks;
import io.powermon.operator.controller.node.model.Fixtures;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeakHistoryTest {
    private static final PeakHistory EMPTY = PeakHistory.resumed(List.of(), null, null);

    /** On a clock that nobody has set. */
    static Moment at(Instant time) {
        return new Moment(time, Duration.between(NOW, time).toNanos());
    }

    @ParameterizedTest
    @ValueSource(ints = {-20, -1, 0, 1})
    void itAgreesWithEveryReadingKeptThroughRestartsAndOutages(int trend) {
        var random = new Random(trend);
        NavigableMap<Instant, Long> all = new TreeMap<>();
        PeakHistory history = EMPTY;
        Instant now = NOW;
        for (int i = 0; i < 2000; i++) {
            now = now.plusSeconds(1 + random.nextInt(random.nextInt(300) == 0 ? 200_000 : 1800));
            long watts = 50_000L + (long) trend * i + random.nextInt(200);
            all.put(now, watts);
            history = history.with(watts, at(now));

            RecentPeaks peaks = history.status();
            assertThat(peaks.dayWatts())
                    .isEqualTo(highestSince(all, now.truncatedTo(HOURS).minus(24, HOURS)))
                    .isEqualTo(all.get(Instant.parse(peaks.dayTime())));
            assertThat(peaks.weekWatts())
                    .isEqualTo(highestSince(all, now.truncatedTo(DAYS).minus(7, DAYS)))
                    .isEqualTo(all.get(Instant.parse(peaks.weekTime())));
            assertThat(peaks.retained()).hasSizeLessThanOrEqualTo(42);
            history = random.nextInt(20) == 0 ? PeakHistory.resumed(peaks.retained(), null, null) : history;
        }
    }

    private static long highestSince(NavigableMap<Instant, Long> all, Instant start) {
        return all.tailMap(start).values().stream().max(Long::compare).orElseThrow();
    }

    @Test
    void peaksExpireWithoutReadings() {
        PeakHistory history = EMPTY.with(500L, at(NOW));

        assertThat(history.with(null, at(NOW.plus(25, HOURS))).status())
                .extracting("dayWatts", "weekWatts")
                .containsExactly(null, 500L);
        assertThat(history.with(null, at(NOW.plus(8, DAYS))).status().weekWatts())
                .isNull();
    }

    @Test
    void aPeakFromAClockThatWasAheadExpiresInAWeek() {
        PeakHistory history =
                EMPTY.with(500L, new Moment(NOW.plus(365, DAYS), 0)).with(100L, at(NOW));

        assertThat(history.status().weekWatts()).isEqualTo(500);
        assertThat(history.with(100L, at(NOW.plus(8, DAYS))).status().weekWatts())
                .isEqualTo(100);
    }

    @Test
    void withNoneRetainedARecentAllTimePeakCounts() {
        PeakHistory history = PeakHistory.resumed(List.of(), 700L, NOW.toString());

        assertThat(history.with(100L, at(NOW.plus(2, DAYS))).status())
                .extracting("dayWatts", "weekWatts")
                .containsExactly(100L, 700L);
    }

    @Test
    void withRoomForTwoBothPeaksAreKept() {
        Instant later = NOW.plus(50, HOURS);
        RecentPeaks peaks = EMPTY.with(900L, at(NOW))
                .with(800L, at(NOW.plus(48, HOURS)))
                .with(100L, at(later))
                .status();

        assertThat(PeakHistory.resumed(PeakHistory.atMost(2, peaks), null, null)
                        .with(100L, at(later))
                        .status())
                .isEqualTo(peaks);
    }

    @Test
    void theTextOfTheLastReleaseIsReadAndNotWrittenAgain() {
        RecentPeaks old = Fixtures.parse("{history: 'v1 1767182400:900 1767268800:757'}", RecentPeaks.class);

        RecentPeaks peaks = PeakHistory.resumed(PeakHistory.retainedIn(old), null, null)
                .with(100L, at(NOW.plus(2, HOURS)))
                .status();

        assertThat(peaks).extracting("dayWatts", "weekWatts", "history").containsExactly(757L, 900L, null);
        assertThat(peaks.retained()).startsWith(new PowerBudgetStatus.Peak("2025-12-31T12:00:00Z", 900));
    }
}
