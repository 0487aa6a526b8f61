package io.powermon.agent.sampling.gpu;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.agent.source.gpu.GpuRead;
import io.powermon.agent.source.gpu.GpuSource;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.TimedRead;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps each GPU's power and energy, by its id. It starts no thread until there is a GPU. One thread calls it. */
public final class GpuMeter {
    /** A read that takes longer is reported as hung. */
    public static final Duration HUNG_AFTER = Duration.ofSeconds(10);

    /** A replaced GPU's total is kept in case it returns, but not without limit. */
    private static final int MAX_REMEMBERED = 128;

    private final MonotonicClock clock;
    private final Function<String, Executor> threads;
    private final long startNanos;
    private final Map<GpuSource, GpuSampler> samplers = new HashMap<>();
    private final Map<String, TrackedGpu> gpus = new HashMap<>();
    private final Map<String, String> savedAddresses = new HashMap<>();

    public GpuMeter(Map<String, GpuState> saved, MonotonicClock clock, Function<String, Executor> threads) {
        this.clock = clock;
        this.threads = threads;
        startNanos = clock.nanos();
        saved.forEach((id, state) -> {
            gpus.put(id, new TrackedGpu(id, state, startNanos));
            if (state.address() != null) {
                savedAddresses.put(id, state.address());
            }
        });
    }

    public void start(List<GpuSource> sources) {
        for (GpuSource source : sources) {
            samplers.computeIfAbsent(source, this::newSampler).startIfDue();
        }
    }

    private GpuSampler newSampler(GpuSource source) {
        source.recall(savedAddresses);
        return new GpuSampler(source, threads.apply(source.name()), clock);
    }

    /**
     * Takes what has been read since {@link #start}.
     *
     * @param lifetime how long a reading stays current, beyond any pause of its source
     */
    public GpuSnapshot collect(
            List<GpuSource> sources, long deadlineNanos, Duration lifetime, @Nullable Double cpuWatts)
            throws InterruptedException {
        List<GpuReport> reports = new ArrayList<>();
        for (GpuSource source : sources) {
            GpuSampler sampler = requireNonNull(samplers.get(source));
            Duration longestSpan = lifetime.plus(withSession(sampler.pause()));
            sampler.collect(deadlineNanos - clock.nanos())
                    .ifPresent(result -> accept(result.reads(), longestSpan, cpuWatts));

            Duration current = lifetime.plus(withSession(sampler.pause()));
            Optional<SourceFault> overdue = sampler.overdue(current);
            String note = sampler.pause().isZero()
                    ? ""
                    : "a mean, read only every %d s, since each session is slow; turn persistence mode on"
                            .formatted(sampler.pause().toSeconds());
            for (String id : sampler.ids()) {
                TrackedGpu gpu = tracked(id);
                overdue.ifPresent(fault -> gpu.noReading(fault.state(), fault.reason()));
                // The first result may still bridge the time since the last process.
                if (clock.nanos() - startNanos > current.toNanos()) {
                    gpu.counter().addGapUntil(clock.nanos() - current.toNanos());
                }
                reports.add(gpu.report(note));
            }
        }
        if (gpus.size() > MAX_REMEMBERED) {
            gpus.keySet().retainAll(reports.stream().map(GpuReport::id).collect(toSet()));
        }
        Optional<Duration> hang = sources.stream()
                .flatMap(source -> requireNonNull(samplers.get(source)).hangThatARestartEnds().stream())
                .max(naturalOrder());
        return new GpuSnapshot(List.copyOf(reports), hang.orElse(null));
    }

    /** A source that pauses is slow, so its next result comes a good while after the pause ends. */
    private static Duration withSession(Duration pause) {
        return pause.multipliedBy(5).dividedBy(4);
    }

    private void accept(TimedRead<List<GpuRead>> reads, Duration longestSpan, @Nullable Double cpuWatts) {
        long modules = reads.value().stream()
                .filter(read -> read instanceof GpuRead.Measured measured && measured.includesCpu())
                .count();
        Double cpuWattsOfEach = cpuWatts == null ? null : cpuWatts / Math.max(1, modules);
        reads.value().forEach(read -> tracked(read.id()).accept(reads.with(read), longestSpan, cpuWattsOfEach));
    }

    private TrackedGpu tracked(String id) {
        return gpus.computeIfAbsent(
                id,
                first -> new TrackedGpu(
                        id, new GpuState(EnergyCounter.State.zero(clock.nanos()), null, null), clock.nanos()));
    }

    /** See {@link EnergyCounter#catchUpWith}. */
    public void catchUpWith(Map<String, Total> published, double unreportedSeconds) {
        published.forEach((id, total) -> tracked(id).counter().catchUpWith(total, unreportedSeconds));
    }

    public Map<String, Total> totals() {
        return gpus.entrySet().stream()
                .collect(
                        toMap(Map.Entry::getKey, gpu -> gpu.getValue().counter().total()));
    }

    /** Leaves out the ids that never had a reading, such as an address that stood in for a UUID. */
    public Map<String, GpuState> state() {
        Map<String, String> addresses = new HashMap<>();
        samplers.keySet().forEach(source -> addresses.putAll(source.addresses()));
        // While no source has any, as with GPUs turned off, the saved ones stand.
        Map<String, String> latest = addresses.isEmpty() ? savedAddresses : addresses;
        Map<String, GpuState> states = new HashMap<>();
        gpus.forEach((id, gpu) -> states.put(id, gpu.state(latest.get(id))));
        states.values().removeIf(state -> state.counter().joules() == 0 && state.baseline() == null);
        return states;
    }

    public boolean isReading() {
        return samplers.values().stream().anyMatch(GpuSampler::isReading);
    }
}
