package io.powermon.agent.attribution;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Scope;
import io.powermon.energy.integration.EnergyCounter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns successive observations into periods, in which the node's metered energy is divided among its pods. It goes by
 * the meter's running total, so no energy is lost or repeated if it misses a sample.
 */
public final class AttributionState {
    private static final long SHORTEST_POD_LIFE_NANOS = Duration.ofSeconds(10).toNanos();

    private final IdleBaselines idle;
    private final Map<String, PodName> names;
    private @Nullable Position position;
    private CpuTimeWeights weights;
    private @Nullable OpenPeriod open;

    /**
     * How far the meter's total has been divided.
     *
     * @param meteredUntilMillis where the last interval ended, on the wall clock
     * @param scope of the last reading that there was
     */
    public record Position(
            @Nullable String bootId,
            long observedNanos,
            EnergyCounter.State metered,
            long meteredUntilMillis,
            @Nullable Scope scope) {
        boolean isSameBootAs(Observation now) {
            return Objects.equals(bootId, now.bootId()) && now.nanos() >= observedNanos;
        }
    }

    public AttributionState() {
        this(null, CpuTimeWeights.NONE, null, Map.of(), Map.of());
    }

    public AttributionState(
            @Nullable Position position,
            CpuTimeWeights weights,
            @Nullable OpenPeriod open,
            Map<Scope, LearnedIdle> idle,
            Map<String, PodName> names) {
        this.position = position;
        this.weights = weights;
        this.open = open;
        this.idle = new IdleBaselines(idle);
        this.names = new HashMap<>(names);
    }

    /** Returns the periods that this closed. */
    public List<Period> update(Observation now, AccountingConfig config) {
        Position last = position;
        weights = last != null && last.isSameBootAs(now)
                ? weights.observe(now.cpu(), now.nanos() - last.observedNanos < SHORTEST_POD_LIFE_NANOS)
                : CpuTimeWeights.NONE.observe(now.cpu(), false);
        if (config.machine().gpus()) {
            idle.forget(); // an earlier agent may have learned one
        }
        names.putAll(now.names());

        Scope scope = now.scope() == null && last != null ? last.scope : now.scope();
        long untilMillis = now.meteredUntilMillis();
        List<Period> closed = new ArrayList<>();
        if (last != null && now.metered().equals(last.metered)) {
            untilMillis = last.meteredUntilMillis;
        } else if (last != null && now.metered().joules() >= last.metered.joules()) {
            MeterInterval interval = MeterInterval.between(last, now);
            untilMillis = interval.toMillis();
            for (OpenPeriod part : divide(interval, interval.joules() > 0 ? scope : null, config)
                    .byQuarter()) {
                if (open != null && !open.continuesWith(part)) {
                    closed.addAll(close(config));
                }
                open = open == null ? part : open.plus(part);
            }
        }
        position = new Position(now.bootId(), now.nanos(), now.metered(), untilMillis, scope);
        names.keySet()
                .removeIf(pod -> !weights.isRunning(pod)
                        && !weights.pods().containsKey(pod)
                        && (open == null || !open.shares().containsKey(pod)));
        return closed;
    }

    private OpenPeriod divide(MeterInterval interval, @Nullable Scope scope, AccountingConfig config) {
        AttributionPolicy policy = weights;
        double idleJoules = 0;
        if (interval.joules() > 0 && interval.measuredSeconds() == 0) {
            // The meter caught up with a total from before a restart, and nobody knows what ran then.
            policy = AttributionPolicy.UNASSIGNED;
        } else {
            if (scope != null) {
                idle.learn(scope, interval, weights.total(), config.machine());
                idleJoules = Math.min(
                        interval.joules(),
                        idle.watts(scope, config.settings()).orElse(0.0) * interval.measuredSeconds());
            }
            weights = weights.cleared();
        }
        return new OpenPeriod(
                interval.fromMillis(),
                interval.toMillis(),
                interval.fromJoules(),
                interval.toJoules(),
                interval.measuredSeconds(),
                config.monitor(),
                scope,
                policy.divide(interval.joules() - idleJoules, idleJoules, interval.hasGap()));
    }

    /** The present scope, if all its energy counts as active for want of a baseline. */
    public Optional<Scope> scopeWithoutBaseline(AccountingConfig config) {
        return Optional.ofNullable(position)
                .map(Position::scope)
                .filter(scope -> idle.watts(scope, config.settings()).isEmpty());
    }

    public boolean knowsNamesOf(Set<String> pods) {
        return names.keySet().containsAll(pods);
    }

    public boolean hasEndedPod() {
        return open != null && open.hasEndedPod();
    }

    /** A period was dropped, so the totals of the pods that are left will be short. */
    public void noteLoss() {
        weights = weights.withAllPartial();
        open = open == null ? null : open.withAllPartial();
    }

    /** Closes the open period early. */
    public List<Period> close(AccountingConfig config) {
        OpenPeriod closing = open;
        open = null;
        return closing == null
                ? List.of()
                : closing.close(names, config.machine().gpus());
    }

    /** Null until the first observation. */
    public @Nullable Position position() {
        return position;
    }

    public CpuTimeWeights weights() {
        return weights;
    }

    public @Nullable OpenPeriod open() {
        return open;
    }

    public Map<Scope, LearnedIdle> learnedIdle() {
        return idle.learned();
    }

    public Map<String, PodName> names() {
        return Map.copyOf(names);
    }
}
