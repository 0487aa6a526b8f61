package io.powermon.agent.attribution;

import io.powermon.agent.attribution.LearnedIdle.Estimate;
import io.powermon.api.Accounting;
import io.powermon.api.Scope;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** Gives the node's idle power for each scope: the configured figure, or else one learned from quiet stretches. */
final class IdleEstimator {
    private final Map<Scope, LearnedIdle> learned = new EnumMap<>(Scope.class);
    private final Map<Scope, QuietStretch> stretches = new EnumMap<>(Scope.class);

    IdleEstimator(Map<Scope, LearnedIdle> saved) {
        learned.putAll(saved);
    }

    /** The sample's watts are without those of GPUs. */
    void learn(Scope scope, QuietStretch.Sample sample, long atMillis) {
        stretches
                .computeIfAbsent(scope, first -> new QuietStretch())
                .add(sample)
                .ifPresent(estimate -> learned.merge(scope, LearnedIdle.of(estimate, atMillis), LearnedIdle::then));
    }

    void forget(Scope... scopes) {
        for (Scope scope : scopes) {
            learned.remove(scope);
            stretches.remove(scope);
        }
    }

    /** Empty until it is configured, or the node has been seen quiet. It is without measured GPUs, which {@code idleWatts} includes. */
    Optional<Estimate> of(Scope scope, Accounting settings, double gpuIdleWatts) {
        Integer configured = scope == Scope.Node ? settings.idleWatts() : settings.idleCpuAndMemoryWatts();
        return Optional.ofNullable(configured)
                .map(watts -> scope == Scope.Node && watts > 0 ? watts - gpuIdleWatts : watts)
                .filter(watts -> watts >= 0) // or the GPUs have never been idle
                .map(Estimate::of)
                .or(() -> Optional.ofNullable(learned.get(scope)).map(LearnedIdle::best));
    }

    Map<Scope, LearnedIdle> learned() {
        return Map.copyOf(learned);
    }
}
