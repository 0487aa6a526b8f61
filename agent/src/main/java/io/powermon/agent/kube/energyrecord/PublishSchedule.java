package io.powermon.agent.kube.energyrecord;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Accounting;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.Receipt;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Decides when to write the EnergyRecord. Every node closes a period at the same moment, so every wait is jittered. */
final class PublishSchedule {
    /** An object that is never acknowledged may have been deleted. */
    private static final int SPACINGS_UNTIL_RESENT = 10;

    private final RandomGenerator random;
    private @Nullable Long waitingSinceNanos;
    private double jitter;
    private @Nullable Long triedNanos;
    private @Nullable Receipt awaited;

    PublishSchedule(RandomGenerator random) {
        this.random = random;
    }

    /** Nanoseconds until the spool's oldest periods are due. Call it only while there are some. */
    long remaining(NodePowerSpec spec, long nowNanos) {
        long spacing = TimeUnit.SECONDS.toNanos(
                (long) Accounting.FLEET_INTERVALS_PER_HAND_OVER * requireNonNullElse(spec.fleetIntervalSeconds(), 1));
        if (waitingSinceNanos == null) {
            waitingSinceNanos = nowNanos;
            jitter = random.nextDouble();
        }
        long untilTurn = waitingSinceNanos + (long) (jitter * spacing) - nowNanos;
        if (triedNanos == null) {
            return untilTurn;
        }
        if (awaited != null && spec.receipt() != null && spec.receipt().covers(awaited)) {
            // The receipts of a whole fleet may come close together, after an outage.
            awaited = null;
            waitingSinceNanos = null;
            return remaining(spec, nowNanos);
        }
        return Math.max(untilTurn, triedNanos + spacing * (awaited == null ? 1 : SPACINGS_UNTIL_RESENT) - nowNanos);
    }

    /** {@code sent} is the last period that the API server took, or null if it took none. */
    void tried(@Nullable Receipt sent, long nowNanos) {
        awaited = sent;
        triedNanos = nowNanos;
        waitingSinceNanos = null;
    }
}
