package io.powermon.agent.sampling;

import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.Component;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One sample's outcome. It is immutable, so scrapes and reports read it without a lock.
 *
 * @param reported the whole node's power, or else that of CPU and memory
 * @param byComponent those that have a reading
 * @param nodeEnergy of the whole node, since this process started
 * @param zoneJoules energy of each package and memory zone since this process started
 * @param expiresNanos after this, the sampling loop must be stuck and the readings are not current
 */
public record Snapshot(
        @Nullable MeasuredPower reported,
        @Nullable Double averageWatts,
        Map<Component, MeasuredPower> byComponent,
        List<SourceReport> sources,
        Totals totals,
        MeasuredEnergy nodeEnergy,
        Map<String, Double> zoneJoules,
        GpuSnapshot gpus,
        long expiresNanos) {

    public @Nullable MeasuredPower power(Component component) {
        return byComponent.get(component);
    }

    public Snapshot withTotals(Totals updated) {
        return new Snapshot(
                reported, averageWatts, byComponent, sources, updated, nodeEnergy, zoneJoules, gpus, expiresNanos);
    }

    public boolean hasStartingSource() {
        return sources.stream().anyMatch(source -> source.state() == SourceState.Starting)
                || gpus.gpus().stream().anyMatch(gpu -> gpu.state() == SourceState.Starting);
    }

    public boolean hasFlag(Flag flag) {
        return sources.stream().anyMatch(source -> source.flags().contains(flag));
    }

    /** Whether this source missed a sample, and its last reading still stands. */
    public boolean isHolding(String source) {
        return byComponent.values().stream()
                .anyMatch(power -> power.held() && power.source().equals(source));
    }
}
