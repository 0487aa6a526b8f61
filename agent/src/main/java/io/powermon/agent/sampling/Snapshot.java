package io.powermon.agent.sampling;

import io.powermon.agent.energy.Totals;
import io.powermon.agent.source.SourceState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sample's outcome. It is immutable, so scrapes and reports read it without a lock.
 *
 * @param reported the better of {@code node} and {@code cpuAndMemory}
 * @param zoneJoules energy of each package and memory zone since this process started
 * @param expiresNanos after this, the sampling loop must be stuck and the readings are not current
 */
public record Snapshot(
        @Nullable Power reported,
        @Nullable Double averageWatts,
        @Nullable Power node,
        @Nullable Power cpuAndMemory,
        List<SourceReport> sources,
        Totals totals,
        Map<String, Double> zoneJoules,
        long expiresNanos) {

    public Snapshot withTotals(Totals updated) {
        return new Snapshot(reported, averageWatts, node, cpuAndMemory, sources, updated, zoneJoules, expiresNanos);
    }

    public boolean hasStartingSource() {
        return sources.stream().anyMatch(source -> source.state() == SourceState.Starting);
    }

    /** Whether this source missed a sample, which is not yet worth a word. */
    public boolean isHolding(String source) {
        return Stream.of(node, cpuAndMemory)
                .anyMatch(
                        power -> power != null && power.held() && power.source().equals(source));
    }
}
