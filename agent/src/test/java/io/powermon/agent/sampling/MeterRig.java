package io.powermon.agent.sampling;

import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Component;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A meter on a fake clock, whose samplers run on the caller's thread. */
public final class MeterRig {
    public final FakeClock clock;
    public final Meter meter;
    public Plan plan;

    public MeterRig(List<PowerSource> node, List<PowerSource> cpu) {
        this(new FakeClock(), null, node, cpu);
    }

    public MeterRig(FakeClock clock, MeterState opening, List<PowerSource> node, List<PowerSource> cpu) {
        this.clock = clock;
        meter = new Meter(
                opening == null ? MeterState.zero(clock.nanos()) : opening, clock, component -> Runnable::run);
        plan = plan(node, cpu, Duration.ofSeconds(5), 1);
    }

    public static Plan plan(List<PowerSource> node, List<PowerSource> cpu, Duration interval, double calibration) {
        return new Plan(
                Map.of(Component.Node, node, Component.CpuAndMemory, cpu), interval, calibration, List.of(), false);
    }

    public static MeterRig ofNode(PowerSource... sources) {
        return new MeterRig(List.of(sources), List.of());
    }

    public static MeterRig ofCpu(PowerSource... sources) {
        return new MeterRig(List.of(), List.of(sources));
    }

    public Snapshot sampleAfter(double seconds) {
        clock.advance(seconds);
        try {
            return meter.sample(plan, Duration.ZERO);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Takes that many samples, 5 s apart, and returns the last. */
    public Snapshot run(int samples) {
        return IntStream.range(0, samples)
                .mapToObj(i -> sampleAfter(5))
                .toList()
                .get(samples - 1);
    }

    /** The first source's report on the next sample. */
    public SourceReport report() {
        return run(1).sources().get(0);
    }
}
