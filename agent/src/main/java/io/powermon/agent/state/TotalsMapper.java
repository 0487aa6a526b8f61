package io.powermon.agent.state;

import static io.powermon.agent.state.Conversions.eachValue;
import static io.powermon.agent.state.Conversions.unlessNull;
import static java.util.Objects.requireNonNull;

import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.gpu.GpuState;
import io.powermon.agent.state.format.StoredCounter;
import io.powermon.agent.state.format.StoredTotals;
import io.powermon.agent.state.format.StoredTotals.GpuTotal;
import io.powermon.agent.state.format.StoredTotals.LastRead;
import io.powermon.agent.state.format.StoredTotals.Register;
import io.powermon.api.MeterReading;
import io.powermon.api.Settings;
import io.powermon.energy.Component;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.reading.CounterValue;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts between the meter's state and the stored totals. */
public final class TotalsMapper {
    private TotalsMapper() {}

    public static StoredTotals store(
            MeterState meter, Settings settings, @Nullable String bootId, long nowMillis, boolean mayBeBehind) {
        CounterBaseline ofNode = meter.baselines().get(Component.Node);
        return new StoredTotals(
                bootId,
                nowMillis,
                mayBeBehind,
                settings,
                Conversions.store(requireNonNull(meter.counters().get(Component.Node))),
                Conversions.store(requireNonNull(meter.counters().get(Component.CpuAndMemory))),
                Conversions.store(meter.reported()),
                unlessNull(meter.baselines().get(Component.CpuAndMemory), TotalsMapper::store),
                ofNode != null && ofNode.source().equals(MeterReading.SOURCE) ? store(ofNode) : null,
                eachValue(meter.gpus(), TotalsMapper::store));
    }

    private static GpuTotal store(GpuState gpu) {
        return new GpuTotal(
                Conversions.store(gpu.counter()), unlessNull(gpu.baseline(), TotalsMapper::store), gpu.address());
    }

    private static LastRead store(CounterBaseline read) {
        List<Register> counters = read.counters().stream()
                .map(counter -> new Register(counter.id(), counter.microjoules(), counter.rangeMicrojoules()))
                .toList();
        return new LastRead(read.source(), counters, read.atNanos(), read.deviceMillis());
    }

    /** The state that the meter starts with. After a reboot nothing is bridged, and the time away is a gap. */
    public static MeterState resume(StoredTotals saved, @Nullable String bootId, long nowNanos, Instant now) {
        boolean sameBoot = bootId != null
                && bootId.equals(saved.bootId())
                && saved.reported().untilNanos() <= nowNanos;
        double awaySeconds = Math.max(0, (now.toEpochMilli() - saved.savedEpochMillis()) / 1e3);
        Function<StoredCounter, EnergyCounter.State> resume = counter -> sameBoot
                ? Conversions.restore(counter)
                : new EnergyCounter.State(counter.joules(), counter.gapSeconds() + awaySeconds, nowNanos);

        Map<Component, CounterBaseline> baselines = new EnumMap<>(Component.class);
        if (sameBoot) {
            baselines.compute(
                    Component.CpuAndMemory, (component, none) -> unlessNull(saved.cpuRead(), TotalsMapper::restore));
            baselines.compute(
                    Component.Node, (component, none) -> unlessNull(saved.meterRead(), TotalsMapper::restore));
        }
        return new MeterState(
                Map.of(
                        Component.Node,
                        resume.apply(saved.node()),
                        Component.CpuAndMemory,
                        resume.apply(saved.cpuAndMemory())),
                resume.apply(saved.reported()),
                baselines,
                eachValue(
                        saved.gpus(),
                        gpu -> new GpuState(
                                resume.apply(gpu.counter()),
                                sameBoot ? unlessNull(gpu.lastRead(), TotalsMapper::restore) : null,
                                gpu.address())));
    }

    private static CounterBaseline restore(LastRead read) {
        List<CounterValue> counters = read.counters().stream()
                .map(counter -> new CounterValue(counter.id(), counter.microjoules(), counter.rangeMicrojoules()))
                .toList();
        return new CounterBaseline(read.source(), counters, read.atNanos(), read.deviceMillis());
    }
}
