package io.powermon.operator.kube.model;

import io.powermon.api.Api;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a status's figures are recent enough to keep while the operator cannot confirm them, as after a
 * restart.
 */
public final class Confirmation {
    private static final Duration HOLDS = Duration.ofSeconds(90);

    /** Two replicas' clocks may differ a little. A time further ahead is from a wrong clock, and tells nothing. */
    private static final Duration SKEW = Duration.ofSeconds(5);

    private Confirmation() {}

    public static boolean holds(@Nullable Instant confirmed, Instant now) {
        return confirmed != null && !confirmed.isAfter(now.plus(SKEW)) && !now.isAfter(confirmed.plus(HOLDS));
    }

    public static boolean holds(@Nullable String updateTime, Instant now) {
        return holds(Api.instant(updateTime).orElse(null), now);
    }
}
