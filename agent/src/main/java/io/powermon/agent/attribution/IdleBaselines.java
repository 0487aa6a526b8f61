package io.powermon.agent.attribution;

import io.powermon.api.Accounting;
import io.powermon.api.Scope;
import io.powermon.energy.MonotonicClock;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** Gives the node's idle power for each scope: the configured figure, or else one learned while the CPUs were quiet. */
final class IdleBaselines {
    private static final double QUIET_SHARE_OF_CPUS = 0.1;

    private final Map<Scope, LearnedIdle> learned = new EnumMap<>(Scope.class);

    IdleBaselines(Map<Scope, LearnedIdle> saved) {
        learned.putAll(saved);
    }

    /** {@code joules} is the interval's energy without that of GPUs. */
    void learn(Scope scope, MeterInterval interval, double joules, long cpuNanos, int cpus) {
        double busyCpus = MonotonicClock.seconds(cpuNanos) / interval.measuredSeconds();
        if (!interval.hasGap() && busyCpus > 0 && busyCpus < QUIET_SHARE_OF_CPUS * cpus) {
            learned.merge(
                    scope, LearnedIdle.of(joules / interval.measuredSeconds(), interval.toMillis()), LearnedIdle::then);
        }
    }

    void forget() {
        learned.clear();
    }

    /** Empty until it is configured, or the node has been seen quiet. It is without measured GPUs, which {@code idleWatts} includes. */
    Optional<Double> watts(Scope scope, Accounting settings, double gpuIdleWatts) {
        Integer configured = scope == Scope.Node ? settings.idleWatts() : settings.idleCpuAndMemoryWatts();
        return Optional.ofNullable(configured)
                .map(watts -> scope == Scope.Node && watts > 0 ? watts - gpuIdleWatts : watts)
                .filter(watts -> watts >= 0) // or the GPUs have never been idle
                .or(() -> Optional.ofNullable(learned.get(scope)).map(LearnedIdle::watts));
    }

    Map<Scope, LearnedIdle> learned() {
        return Map.copyOf(learned);
    }
}
