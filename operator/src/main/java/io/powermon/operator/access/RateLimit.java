package io.powermon.operator.access;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;

/** A token bucket for each key. */
final class RateLimit {
    private static final int MOST_KEYS = 10_000;

    private final LoadingCache<String, Bucket> buckets;
    private final String refusal;

    /** {@code what} is a plural, such as "requests from one caller". */
    RateLimit(int perSecond, int burst, String what, OperatorClock clock) {
        refusal = "too many %s: the limit is %d a second, after a burst of %d".formatted(what, perSecond, burst);
        var time = new TimeMeter() {
            @Override
            public long currentTimeNanos() {
                return clock.nanoTime();
            }

            @Override
            public boolean isWallClockBased() {
                return false;
            }
        };
        buckets = Caffeine.newBuilder()
                .maximumSize(MOST_KEYS)
                .build(key -> Bucket.builder()
                        .addLimit(limit -> limit.capacity(burst).refillGreedy(perSecond, Duration.ofSeconds(1)))
                        .withCustomTimePrecision(time)
                        .build());
    }

    /** Throws a {@link HttpRefusal} past the limit. */
    void take(String key) {
        if (!buckets.get(key).tryConsume(1)) {
            throw new HttpRefusal(429, refusal);
        }
    }
}
