package io.powermon.agent.cli;

import io.powermon.agent.sampling.Meter;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Plan;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.energy.MonotonicClock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Takes the samples of {@code read} and {@code capture}. */
record SampleLoop(Plan plan, MonotonicClock clock, Pause pause) {
    /** Long enough for a walk of the SDR repository. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(4);

    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(1);

    interface Pause {
        Pause SLEEP = duration -> {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
            return true;
        };

        /** Returns false if no further sample can be taken. */
        boolean of(Duration duration) throws InterruptedException;
    }

    /** Stops early if {@code output} returns false. Returns whether any sample had watts. */
    boolean run(int samples, Predicate<SampleOutput> output) throws InterruptedException {
        Meter meter = new Meter(MeterState.zero(clock.nanos()), clock);
        Duration warmUp = Collections.min(List.of(plan.interval(), LONGEST_WARM_UP));
        if (meter.primeCounters(plan, LONGEST_WAIT) && !pause.of(warmUp)) {
            return false;
        }
        long giveUpNanos = clock.nanos() + LONGEST_WAIT.toNanos();
        Snapshot snapshot = meter.sample(plan, LONGEST_WAIT);
        // The BMC's counter needs two reads as well.
        if (samples == 1 && snapshot.hasStartingSource() && pause.of(LONGEST_WARM_UP)) {
            snapshot = meter.sample(plan, LONGEST_WAIT);
        }
        while (meter.awaitsSecondOpinion() && clock.nanos() - giveUpNanos < 0 && pause.of(warmUp)) {
            snapshot = meter.sample(plan, LONGEST_WAIT);
        }
        boolean anyWatts = false;
        for (int taken = 1; ; taken++) {
            long sampledNanos = clock.nanos();
            var sample = new SampleOutput(snapshot);
            anyWatts |= sample.hasWatts();
            if (!output.test(sample)
                    || taken == samples
                    || !pause.of(plan.interval().minusNanos(clock.nanos() - sampledNanos))) {
                return anyWatts;
            }
            snapshot = meter.sample(plan, LONGEST_WAIT);
        }
    }
}
