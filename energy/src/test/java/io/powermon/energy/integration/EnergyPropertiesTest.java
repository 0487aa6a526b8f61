package io.powermon.energy.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.energy.Component;
import io.powermon.energy.plausibility.Plausibility;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class EnergyPropertiesTest {
    private static final long SECOND = 1_000_000_000;

    @Property(seed = "2")
    void countersGiveTheTrueEnergyThroughAnyNumberOfWraps(
            @ForAll @LongRange(min = 65_532_610_987L, max = 262_143_999_938L) long range,
            @ForAll @LongRange(max = 65_000_000_000L) long start,
            @ForAll long seed)
            throws SourceFault {
        var random = new Random(seed);
        var integrator = new Integrator("rapl", Component.CpuAndMemory, null);
        long consumed = 0;
        long seconds = 0;
        double counted = 0;
        for (int read = 0; read < 100; read++) {
            if (read > 0) {
                int elapsed = 1 + random.nextInt(60);
                seconds += elapsed;
                consumed += elapsed * random.nextLong(150_000_000, 900_000_000);
            }
            var reading =
                    new Reading.Counters(List.of(new CounterValue("package-0", (start + consumed) % range, range)));
            counted += integrator
                    .accept(reading, seconds * SECOND, Duration.ZERO)
                    .map(measured -> measured.span().joules())
                    .orElse(0.0);
        }
        assertThat(counted).isCloseTo(consumed / 1e6, within(1e-3));
    }

    @Property(seed = "3")
    void anyTwoCounterValuesGivePossiblePowerOrAFault(
            @ForAll long before,
            @ForAll long after,
            @ForAll long range,
            @ForAll @IntRange(min = 1, max = 4000) int seconds) {
        try {
            double joules = Plausibility.joulesBetween(
                            List.of(new CounterValue("z", before, range)),
                            List.of(new CounterValue("z", after, range)),
                            seconds,
                            Component.CpuAndMemory)
                    .get("z");
            assertThat(joules / seconds).isBetween(0.0, 2500.0);
        } catch (SourceFault fault) {
            assertThat(fault.kind()).isEqualTo(SourceFault.Kind.IMPLAUSIBLE);
        }
    }

    @Property(seed = "4")
    void everyMomentCountsOnceHoweverSpansOverlap(@ForAll long seed) {
        var random = new Random(seed);
        var counter = new EnergyCounter(new EnergyCounter.State(0, 0, 0), 0);
        for (int step = 0; step < 50; step++) {
            Total before = counter.total();
            long from = random.nextInt(step * 5 + 1);
            int length = 1 + random.nextInt(20);
            if (random.nextInt(4) == 0) {
                counter.addGapUntil(from * SECOND);
            } else {
                counter.add(new EnergySpan(from * SECOND, (from + length) * SECOND, 100.0 * length));
            }
            assertThat(counter.total().joules()).isGreaterThanOrEqualTo(before.joules());
            assertThat(counter.total().gapSeconds()).isGreaterThanOrEqualTo(before.gapSeconds());
        }
        assertThat(counter.total().joules() / 100 + counter.total().gapSeconds())
                .isCloseTo(counter.state().countedUntilNanos() / 1e9, within(1e-6));
    }
}
