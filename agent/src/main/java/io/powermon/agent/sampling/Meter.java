package io.powermon.agent.sampling;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.powermon.agent.sampling.gpu.GpuMeter;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.RollingAverage;
import io.powermon.energy.plausibility.CrossCheck;
import io.powermon.energy.reading.Flag;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Takes a {@link Plan} and gives a {@link Snapshot}: each component's power, and its energy so far. Each component's
 * sources are read on a thread of their own, so that a hung BMC cannot delay RAPL. One thread calls it.
 */
public final class Meter {
    /** The components with one reading, which is that of their best source. */
    private static final List<Component> CHAINED = List.of(Component.Node, Component.CpuAndMemory);

    /** Even a caller that would wait minutes for a BMC gets its sample when a GPU hangs. */
    private static final long LONGEST_GPU_WAIT_NANOS =
            GpuMeter.HUNG_AFTER.plusMillis(100).toNanos();

    private static final long LONGEST_FIRST_READ_NANOS = Duration.ofSeconds(20).toNanos();

    private final MonotonicClock clock;
    private final Map<Component, Sampler> samplers = new EnumMap<>(Component.class);
    private final Map<Component, EnergyCounter> counters = new EnumMap<>(Component.class);
    private final Map<Component, CounterBaseline> baselines = new EnumMap<>(Component.class);
    private final long startNanos;
    private final EnergyCounter reportedCounter;
    private final GpuMeter gpuMeter;
    private final RollingAverage average = new RollingAverage();
    private final CrossCheck crossCheck = new CrossCheck();
    private final Map<String, Double> zoneJoules = new HashMap<>();
    private MeasuredEnergy nodeEnergy = MeasuredEnergy.ZERO;
    private Set<Flag> doubts = Set.of();

    public Meter(MeterState saved, MonotonicClock clock) {
        this(saved, clock, Sampler::thread);
    }

    Meter(MeterState saved, MonotonicClock clock, Function<String, Executor> threads) {
        this.clock = clock;
        long now = clock.nanos();
        startNanos = now;
        baselines.putAll(saved.baselines());
        for (Component component : CHAINED) {
            var chain = new SourceChain(component, clock, baselines.get(component));
            samplers.put(component, new Sampler(chain, threads.apply(component.name()), clock));
            counters.put(
                    component,
                    new EnergyCounter(saved.counters().getOrDefault(component, EnergyCounter.State.zero(now)), now));
        }
        reportedCounter = new EnergyCounter(saved.reported(), now);
        gpuMeter = new GpuMeter(saved.gpus(), clock, threads);
    }

    /** Gives the counters of CPUs and GPUs their first read, and returns whether there are any. */
    public boolean primeCounters(Plan plan, Duration timeout) throws InterruptedException {
        gpuMeter.start(plan.gpuSources());
        gpuMeter.collect(
                plan.gpuSources(),
                clock.nanos() + Math.min(timeout.toNanos(), LONGEST_GPU_WAIT_NANOS),
                Plan.lifetime(plan.interval()),
                null);
        Sampler sampler = requireNonNull(samplers.get(Component.CpuAndMemory));
        sampler.start(plan.sources(Component.CpuAndMemory), plan.interval());
        return sampler.collect(timeout.toNanos(), plan.interval()).baseline() != null
                || !plan.gpuSources().isEmpty();
    }

    /** Takes one sample. A read that outlasts the timeout is picked up by a later call. */
    public Snapshot sample(Plan plan, Duration timeout) throws InterruptedException {
        long start = clock.nanos();
        long deadline = start + timeout.toNanos();
        samplers.forEach((component, sampler) -> sampler.start(plan.sources(component), plan.interval()));
        gpuMeter.start(plan.gpuSources());
        Map<Component, ChainSample> samples = new EnumMap<>(Component.class);
        for (var sampler : samplers.entrySet()) {
            ChainSample sample = sampler.getValue().collect(deadline - clock.nanos(), plan.interval());
            samples.put(
                    sampler.getKey(),
                    sampler.getKey() == Component.Node ? sample.calibrated(plan.calibration()) : sample);
        }
        Duration lifetime = Plan.lifetime(plan.interval());
        MeasuredPower cpu = requireNonNull(samples.get(Component.CpuAndMemory)).power();
        GpuSnapshot gpus = gpuMeter.collect(
                plan.gpuSources(),
                Math.min(deadline, start + LONGEST_GPU_WAIT_NANOS),
                lifetime,
                cpu == null ? null : cpu.watts());
        if (plan.addGpusToNode()) {
            samples.computeIfPresent(
                    Component.Node, (key, node) -> node.plusWatts(requireNonNullElse(gpus.watts(), 0.0)));
        }
        return combine(samples, gpus, plan, lifetime.toNanos());
    }

    private Snapshot combine(Map<Component, ChainSample> samples, GpuSnapshot gpus, Plan plan, long lifetime) {
        long now = clock.nanos();
        Map<Component, MeasuredPower> powers = new EnumMap<>(Component.class);
        samples.forEach((component, sample) -> {
            if (!awaitsSavedCounter(component, now)) {
                requireNonNull(counters.get(component)).add(sample.span(), sample.gapUntil(now - lifetime));
                baselines.compute(component, (key, old) -> sample.baseline());
            }
            powers.compute(component, (key, none) -> sample.power());
        });

        ChainSample node = requireNonNull(samples.get(Component.Node));
        ChainSample cpu = requireNonNull(samples.get(Component.CpuAndMemory));
        List<SourceReport> nodeSources = crossChecked(node, cpu, gpus, plan, now);
        boolean disproved = !doubts.isEmpty() && crossCheck.isDisproved();
        boolean reportsNode = node.power() != null && !disproved && (node.proven() || cpu.power() == null);
        ChainSample reported = reportsNode ? node : cpu;
        Component reportedComponent = reportsNode ? Component.Node : Component.CpuAndMemory;
        if (!awaitsSavedCounter(Component.Node, now) && !awaitsSavedCounter(reportedComponent, now)) {
            reportedCounter.add(reported.span(), reported.gapUntil(now - lifetime));
        }
        nodeEnergy = nodeEnergy.plus(reportsNode ? node.span() : null);
        if (cpu.span() != null) {
            cpu.span().byCounter().forEach((zone, joules) -> zoneJoules.merge(zone, joules, Double::sum));
        }
        MeasuredPower power = reported.power();
        return new Snapshot(
                power,
                power == null ? null : average.update(power.source(), power.watts(), reported.span(), now),
                powers,
                Stream.concat(nodeSources.stream(), cpu.sources().stream()).toList(),
                totals(),
                nodeEnergy,
                Map.copyOf(zoneJoules),
                gpus,
                now + lifetime);
    }

    /** A cold process's first read can outlast a sample. Its counter then still covers the time away, unless that is booked first. */
    private boolean awaitsSavedCounter(Component component, long now) {
        return baselines.containsKey(component)
                && !requireNonNull(samplers.get(component)).hasSampled()
                && now - startNanos < LONGEST_FIRST_READ_NANOS;
    }

    private List<SourceReport> crossChecked(ChainSample node, ChainSample cpu, GpuSnapshot gpus, Plan plan, long now) {
        boolean gpusAdded = plan.addGpusToNode();
        MeasuredPower whole = node.power();
        Double gpuWatts = gpusAdded ? null : gpus.watts();
        if (whole == null || (cpu.power() == null && gpuWatts == null)) {
            doubts = Set.of();
        } else if (node.span() != null && (cpu.span() != null || cpu.power() == null)) {
            doubts = crossCheck.observe(
                    whole.source(),
                    whole.rawWatts() * plan.calibration(),
                    cpu.power() == null ? 0 : cpu.power().watts(),
                    requireNonNullElse(gpuWatts, 0.0),
                    now);
        }
        Set<Flag> missing = gpusAdded && gpus.isPartial() ? Set.of(Flag.MissingGpus) : Set.of();
        return node.sources().stream()
                .map(report -> whole != null && report.name().equals(whole.source())
                        ? report.flagged(doubts).flagged(missing)
                        : report)
                .toList();
    }

    /** See {@link EnergyCounter#catchUpWith}. */
    public void catchUpWith(Totals published, double unreportedSeconds) {
        counters.forEach((component, counter) -> counter.catchUpWith(published.of(component), unreportedSeconds));
        reportedCounter.catchUpWith(published.reported(), unreportedSeconds);
        gpuMeter.catchUpWith(published.gpus(), unreportedSeconds);
    }

    public Totals totals() {
        return new Totals(ofEachCounter(EnergyCounter::total), reportedCounter.total(), gpuMeter.totals());
    }

    public MeterState state() {
        return new MeterState(
                ofEachCounter(EnergyCounter::state), reportedCounter.state(), Map.copyOf(baselines), gpuMeter.state());
    }

    private <T> Map<Component, T> ofEachCounter(Function<EnergyCounter, T> value) {
        return counters.entrySet().stream().collect(toMap(Map.Entry::getKey, entry -> value.apply(entry.getValue())));
    }

    /** Whether more samples are needed to compare the whole-node source with another. */
    public boolean awaitsSecondOpinion() {
        return samplers.values().stream().anyMatch(Sampler::awaitsSecondOpinion);
    }

    public boolean isReadingGpus() {
        return gpuMeter.isReading();
    }

    /** Each may hold one device handle. */
    public int readsInFlight() {
        return (int) samplers.values().stream().filter(Sampler::isReading).count();
    }
}
