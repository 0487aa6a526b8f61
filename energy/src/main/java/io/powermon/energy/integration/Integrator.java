package io.powermon.energy.integration;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.TimedRead;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns one source's successive readings into power and energy. */
public final class Integrator {
    private static final double DEVICE_CLOCK_TOLERANCE_SECONDS = 2;

    private final String source;
    private final Component component;
    private final Map<String, Double> zoneWatts = new HashMap<>();
    private @Nullable CounterBaseline baseline;
    private @Nullable Point accepted;
    private double previousWatts;
    private long baselineTookNanos;

    /** A believed reading, and the energy since the one before, if that is known. */
    public record Measurement(double watts, @Nullable EnergySpan span) {}

    private record Point(double watts, long atNanos) {}

    public Integrator(String source, Component component, @Nullable CounterBaseline carriedOver) {
        this.source = source;
        this.component = component;
        this.baseline = carriedOver != null && carriedOver.source().equals(source) ? carriedOver : null;
    }

    /**
     * Returns nothing for a counter's first reading, and throws for an implausible one.
     *
     * @param longestSpan gauge readings further apart than this are not joined
     */
    public Optional<Measurement> accept(TimedRead<Reading> read, Duration longestSpan) throws SourceFault {
        if (read.value() instanceof Reading.Relayed relayed) {
            return acceptRelayed(relayed, read.endNanos());
        }
        return read.value() instanceof Reading.Gauge gauge
                ? Optional.of(acceptGauge(gauge, read.endNanos(), longestSpan))
                : acceptCounters((Reading.Counters) read.value(), read.endNanos(), read.tookNanos());
    }

    /** For a reading whose time is exact. */
    public Optional<Measurement> accept(Reading reading, long atNanos, Duration longestSpan) throws SourceFault {
        return accept(new TimedRead<>(reading, atNanos, 0), longestSpan);
    }

    private Measurement acceptGauge(Reading.Gauge gauge, long nowNanos, Duration longestSpan) throws SourceFault {
        Plausibility.checkGauge(gauge, component);
        Point last = accepted;
        double seenBefore = previousWatts;
        previousWatts = gauge.watts();
        EnergySpan span = null;
        if (last != null) {
            Plausibility.checkJump(last.watts, seenBefore, gauge.watts());
            long elapsed = nowNanos - last.atNanos;
            if (elapsed > 0 && elapsed <= longestSpan.toNanos()) {
                span = new EnergySpan(
                        last.atNanos, nowNanos, (last.watts + gauge.watts()) / 2 * MonotonicClock.seconds(elapsed));
            }
        }
        accepted = new Point(gauge.watts(), nowNanos);
        return new Measurement(gauge.watts(), span);
    }

    private Optional<Measurement> acceptCounters(Reading.Counters reading, long nowNanos, long tookNanos)
            throws SourceFault {
        CounterBaseline last = baseline;
        long slowerReadNanos = Math.max(baselineTookNanos, tookNanos);
        baselineTookNanos = tookNanos;
        baseline = new CounterBaseline(source, reading.counters(), nowNanos, reading.deviceMillis());
        if (last == null || nowNanos <= last.atNanos()) {
            return Optional.empty();
        }
        double seconds = secondsBetween(last, baseline, slowerReadNanos);
        Map<String, Double> parts = Plausibility.joulesBetween(last.counters(), reading.counters(), seconds, component);
        double joules = parts.values().stream().mapToDouble(Double::doubleValue).sum();
        for (int i = 0; i < reading.counters().size(); i++) {
            CounterValue counter = reading.counters().get(i);
            Double usual = zoneWatts.remove(counter.id()); // so that a true rise is doubted only once
            Plausibility.checkZone(
                    last.counters().get(i), counter, requireNonNull(parts.get(counter.id())) / seconds, usual);
        }
        Plausibility.checkWatts(joules / seconds, component);
        if (reading.watts() != null) {
            Plausibility.checkWatts(reading.watts(), component);
            Plausibility.checkAgainstPower(joules / seconds, reading.watts());
        }
        parts.forEach((zone, zoneJoules) -> zoneWatts.put(zone, zoneJoules / seconds));
        return Optional.of(new Measurement(
                requireNonNullElse(reading.watts(), joules / seconds),
                new EnergySpan(last.atNanos(), nowNanos, joules, parts)));
    }

    /** Goes by the difference of the counter, so a reading that is missed or repeated loses and doubles nothing. */
    private Optional<Measurement> acceptRelayed(Reading.Relayed reading, long nowNanos) throws SourceFault {
        Plausibility.checkWatts(reading.watts(), component);
        CounterBaseline last = baseline != null && continues(baseline, reading) ? baseline : null;
        long measuredNanos = last == null
                ? 0
                : TimeUnit.MILLISECONDS.toNanos(reading.measuredMillis() - requireNonNull(last.deviceMillis()));
        long atNanos;
        if (reading.arrivalNanos() != null) {
            atNanos = reading.arrivalNanos();
        } else if (last != null) {
            // It is newer than the last one by at least the time that was measured in between.
            atNanos = last.atNanos() + Math.min(measuredNanos, nowNanos - last.atNanos());
        } else {
            return Optional.empty();
        }
        if (nowNanos - atNanos > reading.lifetime().toNanos()) {
            throw SourceFault.failing("no new reading for over %d s; check powermon-meter"
                    .formatted(reading.lifetime().toSeconds()));
        }
        atNanos = last == null ? atNanos : Math.max(atNanos, last.atNanos() + Long.signum(measuredNanos));
        baseline = new CounterBaseline(source, List.of(reading.counter()), atNanos, reading.measuredMillis());
        if (last == null || measuredNanos == 0) {
            return Optional.of(new Measurement(reading.watts(), null));
        }
        double joules =
                (reading.counter().microjoules() - last.counters().get(0).microjoules()) / 1e6;
        double meanWatts = joules / MonotonicClock.seconds(measuredNanos);
        Plausibility.checkWatts(meanWatts, component);
        return Optional.of(
                new Measurement(reading.watts(), new EnergySpan(last.atNanos(), atNanos, joules, meanWatts, Map.of())));
    }

    private static boolean continues(CounterBaseline last, Reading.Relayed reading) {
        return last.counters().size() == 1
                && reading.counter().id().equals(last.counters().get(0).id())
                && reading.counter().microjoules() >= last.counters().get(0).microjoules()
                && last.deviceMillis() != null
                && reading.measuredMillis() >= last.deviceMillis();
    }

    /**
     * A device that latches its counter knows the interval best, unless its clock was stepped. Our own interval may be off
     * by as much as the slower of the two reads took.
     */
    private static double secondsBetween(CounterBaseline before, CounterBaseline after, long slowerReadNanos) {
        double own = MonotonicClock.seconds(after.atNanos() - before.atNanos());
        if (before.deviceMillis() == null || after.deviceMillis() == null) {
            return own;
        }
        double device = (after.deviceMillis() - before.deviceMillis()) / 1e3;
        double tolerance = DEVICE_CLOCK_TOLERANCE_SECONDS + MonotonicClock.seconds(slowerReadNanos);
        return device > 0 && Math.abs(device - own) <= tolerance ? device : own;
    }

    /** After an outage, the next gauge reading is not joined to the last one. A counter went on counting. */
    public void interrupt() {
        accepted = null;
    }

    /** While another source is in use, this one's counters mean nothing. */
    public void reset() {
        accepted = null;
        baseline = null;
    }

    public @Nullable CounterBaseline baseline() {
        return baseline;
    }
}
