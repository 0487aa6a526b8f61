package io.powermon.meter.daemon;

import io.powermon.api.MeterReading;
import io.powermon.api.MeterReading.State;
import io.powermon.energy.Component;
import io.powermon.energy.integration.EnergySpan;
import io.powermon.energy.integration.Integrator;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Adds a server's polls up into joules. An epoch has no gap: polls that are too far apart to be joined begin a new one. */
final class EnergyCount {
    private final Integrator integrator = new Integrator(MeterReading.SOURCE, Component.Node, null);
    private @Nullable String epoch;
    private double joules;
    private long measuredNanos;
    private Duration inheritedJoin = Duration.ZERO;

    /** The count as of a poll that read {@code watts}, which may be joined to one within {@code lifetimeSeconds}. */
    record Saved(String epoch, long joules, long measuredMillis, int watts, long lifetimeSeconds) {
        static @Nullable Saved of(MeterReading reading) {
            return reading.state() != State.Working || reading.epoch() == null || reading.watts() == null
                    ? null
                    : new Saved(
                            reading.epoch(),
                            reading.joules(),
                            reading.measuredMillis(),
                            reading.watts(),
                            reading.lifetime().toSeconds());
        }
    }

    /** Goes on from an earlier meter's last poll, if that reading still holds at the next one. */
    void inherit(Saved saved, Duration age, long nowNanos) {
        Duration lifetime = Duration.ofSeconds(saved.lifetimeSeconds);
        if (age.isNegative() || age.compareTo(lifetime) > 0) {
            return;
        }
        try {
            integrator.accept(new Reading.Gauge(saved.watts, ""), nowNanos - age.toNanos(), Duration.ZERO);
        } catch (SourceFault implausible) {
            return;
        }
        epoch = saved.epoch;
        joules = saved.joules;
        measuredNanos = TimeUnit.MILLISECONDS.toNanos(saved.measuredMillis);
        inheritedJoin = lifetime;
    }

    void add(double watts, long nanos, Duration longestJoin) throws MeterFault {
        EnergySpan span;
        try {
            span = integrator
                    .accept(new Reading.Gauge(watts, ""), nanos, Collections.max(List.of(longestJoin, inheritedJoin)))
                    .orElseThrow()
                    .span();
        } catch (SourceFault e) {
            throw new MeterFault(Cause.Implausible, e.reason());
        }
        inheritedJoin = Duration.ZERO;
        if (span == null) {
            epoch = UUID.randomUUID().toString().substring(0, 8);
            joules = 0;
            measuredNanos = 0;
        } else {
            joules += span.joules();
            measuredNanos += span.toNanos() - span.fromNanos();
        }
    }

    /** The next poll begins a new epoch. */
    void interrupt() {
        integrator.interrupt();
    }

    @Nullable
    String epoch() {
        return epoch;
    }

    long joules() {
        return Math.round(joules);
    }

    long measuredMillis() {
        return TimeUnit.NANOSECONDS.toMillis(measuredNanos);
    }
}
