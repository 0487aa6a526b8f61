package io.powermon.operator.controller.budget.model;

import static io.powermon.operator.controller.node.model.Fixtures.NOW;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus.RecentPeaks;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeakHistoryTest {
    private static final PeakHistory EMPTY = PeakHistory.resumed(null, null, null);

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
            assertThat(peaks.history().chars().filter(c -> c == ':').count()).isLessThanOrEqualTo(42);
            history = random.nextInt(20) == 0 ? PeakHistory.resumed(peaks.history(), null, null) : history;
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
    void withoutAReadableHistoryARecentAllTimePeakCounts() {
        PeakHistory history = PeakHistory.resumed("v2 1767268800:9", 700L, NOW.toString());

        assertThat(history.with(100L, at(NOW.plus(2, DAYS))).status())
                .extracting("dayWatts", "weekWatts")
                .containsExactly(100L, 700L);
    }

    @Test
    void theShortestTextKeepsBothPeaks() {
        Instant later = NOW.plus(50, HOURS);
        RecentPeaks peaks = EMPTY.with(900L, at(NOW))
                .with(800L, at(NOW.plus(48, HOURS)))
                .with(100L, at(later))
                .status();

        assertThat(PeakHistory.resumed(PeakHistory.shortestText(peaks), null, null)
                        .with(100L, at(later))
                        .status())
                .isEqualTo(peaks);
    }
}
