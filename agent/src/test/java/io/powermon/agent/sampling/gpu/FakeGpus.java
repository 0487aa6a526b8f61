package io.powermon.agent.sampling.gpu;

import io.powermon.agent.source.gpu.GpuPartition;
import io.powermon.agent.source.gpu.GpuRead;
import io.powermon.agent.source.gpu.GpuSource;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** GPUs with energy counters, whose watts a test sets. One with no watts is lost. */
public final class FakeGpus implements GpuSource {
    public final Map<String, Double> watts = new TreeMap<>();
    public final Map<String, Double> joules = new HashMap<>();
    public Double utilization = 0.0;
    public Double limitWatts;
    public Double throttledSeconds;
    public boolean includeCpu;
    public Duration pause = Duration.ZERO;
    public int reads;

    /** When the counters are latched, if the GPUs say. */
    public Supplier<Long> deviceMillis = () -> null;

    /** Runs once, at the end of the next read. */
    public Runnable afterRead = () -> {};

    /** Lets the counters run. */
    public void run(double seconds) {
        watts.forEach((id, power) -> joules.merge(id, power == null ? 0 : power * seconds, Double::sum));
    }

    @Override
    public String name() {
        return "fake";
    }

    @Override
    public List<String> expected() {
        return List.copyOf(watts.keySet());
    }

    @Override
    public Duration pause() {
        return pause;
    }

    @Override
    public List<GpuRead> read() {
        reads++;
        List<GpuRead> all = expected().stream().map(this::read).toList();
        afterRead.run();
        afterRead = () -> {};
        return all;
    }

    private GpuRead read(String id) {
        if (watts.get(id) == null) {
            return new GpuRead.Failed(id, SourceFault.failing("lost"));
        }
        var counter =
                new CounterValue("the GPU", Math.round(joules.getOrDefault(id, 0.0) * 1e6), CounterValue.UNKNOWN_RANGE);
        return new GpuRead.Measured(
                id,
                new Reading.Counters(List.of(counter), "", deviceMillis.get()),
                List.of(new GpuPartition(Set.of(id), 1)),
                700.0,
                limitWatts,
                throttledSeconds,
                utilization,
                includeCpu,
                null);
    }
}
