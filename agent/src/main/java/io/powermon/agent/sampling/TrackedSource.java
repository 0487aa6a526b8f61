package io.powermon.agent.sampling;

import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergySpan;
import io.powermon.energy.integration.Integrator;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import io.powermon.energy.reading.TimedRead;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one source, and remembers its faults: they decide whether it is used, and when it is asked again. */
final class TrackedSource {
    /** Some BMCs fail one request now and then. That is no reason to change source. */
    static final int TOLERATED_MISSES = 2;

    /** Good readings in a row that a source needs to return after a fall. It doubles with each further fall. */
    static final int PROBATION = 3;

    private static final int MAX_COUNTED_FALLS = 5;
    private static final int READINGS_THAT_FORGIVE = 120;

    private final PowerSource source;
    private final Component component;
    private final Integrator integrator;
    private final Retry retry;
    private SourceReport report;
    private @Nullable MeasuredPower power;
    private @Nullable EnergySpan span;
    private int misses;
    private int goodInRow;
    private int falls;
    private boolean proven = true;
    private long rejected;

    TrackedSource(PowerSource source, Component component, @Nullable CounterBaseline carriedOver) {
        this.source = source;
        this.component = component;
        integrator = new Integrator(source.name(), component, carriedOver);
        retry = Retry.ofSource(source.responder() != PowerSource.Responder.KERNEL);
        report = SourceReport.starting(source.name());
    }

    /** Whether it is too early to ask again. The report then repeats the last fault. */
    boolean isBackingOff(long nowNanos) {
        SourceFault fault = retry.standingFault(nowNanos);
        if (fault != null) {
            forget();
            report = report.withoutReading(fault.state(), fault.reason());
        }
        return fault != null;
    }

    /** Reads the source, and returns the fault if there was one. */
    @Nullable
    SourceFault read(MonotonicClock clock, Duration interval) {
        span = null;
        try {
            TimedRead<Reading> read = TimedRead.of(clock, source::read, Reading::needsExactTime);
            var measurement = integrator.accept(read, Plan.lifetime(interval));
            if (measurement.isPresent()) {
                hit(read.value(), measurement.get(), read.endNanos());
            } else {
                report = report.withoutReading(SourceState.Starting, "a counter needs two reads");
            }
            return null;
        } catch (SourceFault fault) {
            if (fault.kind() != SourceFault.Kind.DEVICE) {
                retry.failed(fault, clock.nanos(), interval);
            }
            miss(fault);
            return fault;
        }
    }

    private void hit(Reading reading, Integrator.Measurement measurement, long nowNanos) {
        retry.succeeded();
        misses = 0;
        goodInRow = Math.min(goodInRow + 1, READINGS_THAT_FORGIVE);
        if (goodInRow == READINGS_THAT_FORGIVE) {
            falls = 0;
        }
        proven = proven || goodInRow >= PROBATION << (falls - 1);
        power = new MeasuredPower(source.name(), component, measurement.watts(), measurement.watts(), nowNanos, false);
        span = measurement.span();
        Set<Flag> flags = reading instanceof Reading.Gauge gauge ? gauge.flags() : Set.of();
        report = new SourceReport(
                source.name(), SourceState.Working, reading.detail(), measurement.watts(), flags, rejected, nowNanos);
    }

    /** Notes a sample without a reading. */
    void miss(SourceFault fault) {
        span = null;
        if (fault.kind() == SourceFault.Kind.IMPLAUSIBLE) {
            rejected++;
        }
        report = new SourceReport(
                source.name(), fault.state(), fault.reason(), null, Set.of(), rejected, report.lastReadingNanos());
        if (power == null) {
            return;
        }
        if (++misses <= TOLERATED_MISSES && fault.kind() != SourceFault.Kind.TIMEOUT) {
            power = power.hold();
        } else {
            forget();
            goodInRow = 0;
            falls = Math.min(falls + 1, MAX_COUNTED_FALLS);
            proven = false;
        }
    }

    void standByFor(PowerSource better) {
        forget();
        integrator.reset();
        report = report.withoutReading(SourceState.Standby, better.name() + " comes first");
    }

    private void forget() {
        power = null;
        span = null;
        integrator.interrupt();
    }

    /** Whether worse sources can be left alone. */
    boolean suffices() {
        return proven && (power != null || report.state() == SourceState.Starting);
    }

    PowerSource source() {
        return source;
    }

    SourceReport report() {
        return report;
    }

    boolean proven() {
        return proven;
    }

    @Nullable
    MeasuredPower power() {
        return power;
    }

    @Nullable
    EnergySpan span() {
        return span;
    }

    @Nullable
    CounterBaseline baseline() {
        return integrator.baseline();
    }
}
