package io.powermon.agent.attribution;

import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.attribution.LearnedIdle.Estimate;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Scope;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.EnergyCounter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns successive observations into periods, in which the node's metered energy is divided among its pods. It goes by
 * the meter's running total, so no energy is lost or repeated if it misses a sample.
 */
public final class AttributionState {
    private static final long SHORTEST_POD_LIFE_NANOS = Duration.ofSeconds(10).toNanos();

    /** A running agent observes at least every 5 s, and a sample takes up to 3 s. */
    private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(12).toNanos();

    private final IdleEstimator idle;
    private final Map<String, PodName> names;
    private @Nullable Position position;
    private CpuTimeWeights weights;
    private @Nullable OpenPeriod open;
    private @Nullable GpuAttribution gpus;
    private @Nullable CpuEnergy cpuWhenDivided;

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
        boolean isSameBootAs(NodeObservation now) {
            return Objects.equals(bootId, now.bootId()) && now.nanos() >= observedNanos;
        }
    }

    public AttributionState() {
        this(null, CpuTimeWeights.NONE, null, Map.of(), Map.of(), null);
    }

    public AttributionState(
            @Nullable Position position,
            CpuTimeWeights weights,
            @Nullable OpenPeriod open,
            Map<Scope, LearnedIdle> idle,
            Map<String, PodName> names,
            @Nullable GpuAttribution gpus) {
        this.position = position;
        this.weights = weights;
        this.open = open;
        this.gpus = gpus;
        this.idle = new IdleEstimator(idle);
        this.names = new HashMap<>(names);
    }

    /** Returns the periods that this closed. */
    public List<Period> update(NodeObservation now, AccountingConfig config) {
        OpenPeriod divided = advance(now, config);
        names.putAll(now.names());
        List<Period> closed = new ArrayList<>();
        for (OpenPeriod part : divided == null ? List.<OpenPeriod>of() : divided.byQuarter()) {
            if (open != null && !open.continuesWith(part)) {
                closed.addAll(close(config));
            }
            open = open == null ? part : open.plus(part);
        }
        names.keySet().removeIf(pod -> !isStillNamed(pod));
        return closed;
    }

    /** Divides what has been metered since energy was last divided. Null if there is nothing to divide yet. */
    @Nullable
    OpenPeriod advance(NodeObservation now, AccountingConfig config) {
        Position last = position;
        weights = last != null && last.isSameBootAs(now)
                ? weights.observe(now.cpu(), now.nanos() - last.observedNanos < SHORTEST_POD_LIFE_NANOS)
                : CpuTimeWeights.NONE.observe(now.cpu(), false);
        observeGpus(now, last, config);

        Scope scope = now.scope() == null && last != null ? last.scope : now.scope();
        long untilMillis = now.meteredUntilMillis();
        OpenPeriod divided = null;
        EnergyCounter.State metered =
                last != null && gpus != null && gpus.awaitsReading() ? last.metered : now.metered();
        if (last != null && metered.equals(last.metered)) {
            untilMillis = last.meteredUntilMillis;
        } else if (last != null && now.metered().joules() >= last.metered.joules()) {
            MeterInterval interval = MeterInterval.between(last, now);
            untilMillis = interval.toMillis();
            divided = divide(now, interval, interval.joules() > 0 ? scope : null, config);
        }
        if (divided != null || last == null) {
            cpuWhenDivided = CpuEnergy.at(now);
        }
        position = new Position(now.bootId(), now.nanos(), metered, untilMillis, scope);
        return divided;
    }

    boolean isStillNamed(String pod) {
        return weights.isRunning(pod)
                || weights.pods().containsKey(pod)
                || (open != null && open.hasShareOf(pod))
                || (gpus != null && gpus.pending().byHolder().containsKey(pod));
    }

    /** GPUs are charged apart from their first reading on, until they are turned off. */
    private void observeGpus(NodeObservation now, @Nullable Position last, AccountingConfig config) {
        boolean measured =
                gpus == null ? now.gpus().measured() > 0 : !now.gpus().gpus().isEmpty();
        if (measured ? gpus == null : gpus != null || config.machine().gpus()) {
            idle.forget(Scope.values()); // it was learned with the GPUs in it, or without them
        }
        gpus = measured
                ? requireNonNullElse(gpus, GpuAttribution.NONE)
                        .observe(
                                now,
                                gpus == null || (last != null && last.isSameBootAs(now)),
                                last != null && now.nanos() - last.observedNanos > LONGEST_PAUSE_NANOS)
                : null;
    }

    private OpenPeriod divide(
            NodeObservation now, MeterInterval interval, @Nullable Scope scope, AccountingConfig config) {
        // The meter caught up with a total from before a restart, and nobody knows what ran then.
        boolean caughtUp = interval.joules() > 0 && interval.measuredSeconds() == 0;
        // The part of a whole-node reading that CPU and memory drew, or 0 if that is not known.
        double cpuJoules = cpuWhenDivided == null || scope != Scope.Node
                ? 0
                : cpuWhenDivided.wattsUntil(CpuEnergy.at(now)) * interval.measuredSeconds();
        double addedBefore = addedGpuJoules();
        GpuAttribution.Charge charge =
                gpus == null ? null : gpus.charge(interval, caughtUp ? null : scope, cpuJoules, now.belowGpus());
        gpus = charge == null ? null : charge.next();
        double nonGpuJoules = charge == null ? interval.joules() : charge.nonGpuJoules();

        AttributionPolicy policy = caughtUp ? AttributionPolicy.UNASSIGNED : weights;
        double idleJoules = 0;
        if (scope != null && !caughtUp) {
            // Quiet CPUs say nothing about GPUs that are not measured.
            if (charge == null ? !config.machine().gpus() : charge.steady()) {
                learn(scope, nonGpuJoules, scope == Scope.Node ? cpuJoules : nonGpuJoules, interval, now, config);
                learn(Scope.CpuAndMemory, cpuJoules, cpuJoules, interval, now, config);
            }
            idleJoules = idleJoules(scope, nonGpuJoules, cpuJoules, interval.measuredSeconds(), config);
        }
        weights = caughtUp ? weights : weights.cleared();
        return new OpenPeriod(
                interval.fromMillis(),
                interval.toMillis(),
                interval.fromJoules() + addedBefore,
                interval.toJoules() + addedGpuJoules(),
                interval.measuredSeconds(),
                config.monitor(),
                scope,
                scope != null && baseline(scope, config).isEmpty(),
                policy.divide(nonGpuJoules - idleJoules, idleJoules, interval.hasGap()),
                charge == null ? null : charge.shares());
    }

    private void learn(
            Scope scope,
            double joules,
            double cpuJoules,
            MeterInterval interval,
            NodeObservation now,
            AccountingConfig config) {
        double seconds = interval.measuredSeconds();
        double busyShare = MonotonicClock.seconds(weights.total())
                / seconds
                / config.machine().cpus();
        if (!interval.hasGap() && busyShare > 0 && joules > 0) {
            var sample = new QuietStretch.Sample(
                    joules / seconds,
                    cpuJoules / seconds,
                    seconds,
                    busyShare,
                    now.gpus().anyBusy());
            idle.learn(scope, sample, interval.toMillis());
        }
    }

    /** The non-GPU energy is too low if a BMC lags the GPUs or leaves them out. What the CPUs drew above their own baseline is active even so. */
    private double idleJoules(
            Scope scope, double nonGpuJoules, double cpuJoules, double seconds, AccountingConfig config) {
        double leastActive = baseline(Scope.CpuAndMemory, config)
                .filter(any -> gpus != null)
                .map(ofCpus -> Math.max(0, cpuJoules - ofCpus.watts() * seconds))
                .orElse(0.0);
        double atBaseline = baseline(scope, config).map(Estimate::watts).orElse(0.0) * seconds;
        return Math.max(0, Math.min(atBaseline, nonGpuJoules - leastActive));
    }

    private double addedGpuJoules() {
        return gpus == null ? 0 : gpus.addedJoules();
    }

    /** While it is empty, all the energy of that scope counts as active. */
    public Optional<Estimate> baseline(Scope scope, AccountingConfig config) {
        return idle.of(scope, config.settings(), gpus == null ? 0 : gpus.idleWatts());
    }

    public void forgetWholeNodeBaseline() {
        idle.forget(Scope.Node);
    }

    /** Of the last reading that there was. */
    public Optional<Scope> scope() {
        return Optional.ofNullable(position).map(Position::scope);
    }

    /** False until the ended pods' last GPU energy has been charged, so that a period closed now makes their totals whole. */
    public boolean hasEndedPod() {
        boolean awaitsGpuEnergy =
                gpus != null && !gpus.pending().endedHolders().stream().allMatch(weights::isRunning);
        return open != null && open.hasEndedPod() && !awaitsGpuEnergy;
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
                : PeriodCloser.close(closing, names, config.machine().gpus());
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

    /** Null while no GPU is read. */
    public @Nullable GpuAttribution gpus() {
        return gpus;
    }

    public Map<String, PodName> names() {
        return Map.copyOf(names);
    }
}
