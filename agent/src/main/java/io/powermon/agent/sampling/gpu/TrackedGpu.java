package io.powermon.agent.sampling.gpu;

import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.source.gpu.GpuPartition;
import io.powermon.agent.source.gpu.GpuRead;
import io.powermon.energy.Component;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.EnergySpan;
import io.powermon.energy.integration.Integrator;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import io.powermon.energy.reading.TimedRead;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns one GPU's successive reads into power and energy. */
final class TrackedGpu {
    private final String id;
    private final Integrator integrator;
    private final EnergyCounter counter;
    private final GpuActivity activity = new GpuActivity();
    private SourceState state = SourceState.Starting;
    private String reason = "waiting for its first reading";
    private @Nullable Double watts;
    private @Nullable Double limitWatts;
    private @Nullable Double throttledSeconds;
    private @Nullable Double utilization;
    private boolean busy;
    private List<GpuPartition> partitions = List.of();
    private @Nullable Long asleepAtNanos;
    private boolean readsCounter;

    TrackedGpu(String id, GpuState saved, long nowNanos) {
        this.id = id;
        integrator = new Integrator(id, Component.Gpu, saved.baseline());
        counter = new EnergyCounter(saved.counter(), nowNanos);
        readsCounter = saved.baseline() != null;
    }

    /** {@code cpuWatts} is this GPU's part of the power of CPU and memory, in case its reading includes that. */
    void accept(TimedRead<GpuRead> timed, Duration longestSpan, @Nullable Double cpuWatts) {
        GpuRead read = timed.value();
        long atNanos = timed.endNanos();
        Long lastAsleep = asleepAtNanos;
        asleepAtNanos = null;
        if (read instanceof GpuRead.Measured measured) {
            try {
                acceptMeasured(timed.with(measured), longestSpan, cpuWatts);
            } catch (SourceFault fault) {
                noReading(fault.state(), fault.reason());
            }
        } else if (read instanceof GpuRead.Failed failed) {
            noReading(failed.fault().state(), failed.fault().reason());
        } else {
            integrator.reset();
            if (lastAsleep != null && atNanos - lastAsleep <= longestSpan.toNanos()) {
                counter.add(new EnergySpan(lastAsleep, atNanos, 0));
            }
            asleepAtNanos = atNanos;
            reading(0, 0.0, false, "asleep");
            limitWatts = null;
            throttledSeconds = null;
        }
    }

    private void acceptMeasured(TimedRead<GpuRead.Measured> timed, Duration longestSpan, @Nullable Double cpuWatts)
            throws SourceFault {
        GpuRead.Measured read = timed.value();
        partitions = read.partitions();
        boolean isCounter = read.reading() instanceof Reading.Counters;
        CounterBaseline last = integrator.baseline();
        if (isCounter != readsCounter
                || (last != null
                        && read.longestPause() != null
                        && timed.endNanos() - last.atNanos()
                                > read.longestPause().toNanos())) {
            integrator.reset();
        }
        readsCounter = isCounter;
        // First, so that it is not joined to the next.
        if (read.reading() instanceof Reading.Gauge gauge) {
            Plausibility.checkAwakeGpuGauge(gauge.watts());
            if (read.limitWatts() != null) {
                Plausibility.checkLimit(gauge.watts(), read.limitWatts());
            }
        }
        Integrator.Measurement measured =
                integrator.accept(timed.with(read.reading()), longestSpan).orElse(null);
        if (measured == null) {
            noReading(SourceState.Starting, "a counter needs two reads");
            return;
        }
        if (isCounter) {
            Plausibility.checkAwakeGpuCounter(measured.watts());
            Plausibility.checkLimit(measured.watts(), requireNonNullElse(read.limitWatts(), Component.Gpu.maxWatts()));
        }
        double ownWatts = measured.watts();
        if (read.includesCpu() && cpuWatts != null) {
            Plausibility.checkModule(measured.watts(), cpuWatts);
            ownWatts -= cpuWatts;
        }
        if (measured.span() != null) {
            counter.add(
                    ownWatts == measured.watts()
                            ? measured.span()
                            : measured.span().scaled(ownWatts / measured.watts()));
        }
        if (measured.span() != null && measured.span().seconds() > longestSpan.toSeconds()) {
            noReading(SourceState.Starting, "its last read is too long ago to give its present power");
            return;
        }
        reading(
                ownWatts,
                read.utilization(),
                activity.observe(ownWatts, read.utilization(), read.limitWatts()),
                !read.includesCpu()
                        ? ""
                        : cpuWatts == null
                                ? "this is its whole module, with the CPU"
                                : "this is its module less CPU and memory");
        limitWatts = read.enforcedLimitWatts();
        throttledSeconds = read.throttledSeconds();
    }

    private void reading(double newWatts, @Nullable Double newUtilization, boolean nowBusy, String note) {
        state = SourceState.Working;
        reason = note;
        watts = newWatts;
        utilization = newUtilization;
        busy = nowBusy;
    }

    void noReading(SourceState newState, String newReason) {
        state = newState;
        reason = newReason;
        watts = null;
        limitWatts = null;
        throttledSeconds = null;
        utilization = null;
        busy = false;
    }

    /** {@code note} is said of a GPU that works. */
    GpuReport report(String note) {
        boolean noted = state == SourceState.Working && reason.isEmpty();
        return new GpuReport(
                id,
                state,
                noted ? note : reason,
                watts,
                limitWatts,
                throttledSeconds,
                utilization,
                busy,
                partitions,
                counter.state());
    }

    EnergyCounter counter() {
        return counter;
    }

    GpuState state(@Nullable String address) {
        return new GpuState(counter.state(), integrator.baseline(), address);
    }
}
