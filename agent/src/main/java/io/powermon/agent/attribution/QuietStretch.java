package io.powermon.agent.attribution;

import io.powermon.agent.attribution.LearnedIdle.Estimate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * Collects successive samples, and estimates the idle power each minute for as long as they are quiet and steady. It goes
 * by quartiles, so a few odd samples change nothing.
 */
final class QuietStretch {
    private static final double QUIET_SHARE_OF_CPUS = 0.1;
    private static final int LONGEST_MINUTES = 5;

    /** For sources that give only a few readings in a minute. */
    private static final int FEWEST_SAMPLES = 8;

    // The middle half of a steady stretch spans no more than the larger of these.
    private static final double STEADY_SHARE = 0.15;
    private static final double STEADY_WATTS = 10;

    private final List<Sample> samples = new ArrayList<>();
    private double seconds;
    private int judgedMinutes;

    /** {@code busyShare} is of the CPUs. */
    record Sample(double watts, double seconds, double busyShare, boolean gpusBusy) {}

    private record Quartiles(double lower, double median, double upper) {}

    Optional<Estimate> add(Sample sample) {
        samples.add(sample);
        seconds += sample.seconds;
        int minutes = Math.min(LONGEST_MINUTES, (int) (seconds / 60));
        if (minutes == judgedMinutes || samples.size() < FEWEST_SAMPLES) {
            return Optional.empty();
        }
        judgedMinutes = minutes;
        Optional<Estimate> estimate = estimate();
        if (estimate.isEmpty() || minutes == LONGEST_MINUTES) {
            samples.clear();
            seconds = 0;
            judgedMinutes = 0;
        }
        return estimate;
    }

    private Optional<Estimate> estimate() {
        Quartiles watts = quartilesOf(Sample::watts);
        Quartiles busy = quartilesOf(Sample::busyShare);
        boolean steady = watts.upper - watts.lower <= Math.max(STEADY_WATTS, STEADY_SHARE * watts.median);
        // A GPU at work adds fans and losses, or hides some of the rest if the BMC leaves it out.
        int restMinutes = samples.stream().anyMatch(Sample::gpusBusy) ? 0 : judgedMinutes;
        return steady && busy.upper < QUIET_SHARE_OF_CPUS
                ? Optional.of(new Estimate(watts.median, busy.median, restMinutes))
                : Optional.empty();
    }

    private Quartiles quartilesOf(ToDoubleFunction<Sample> value) {
        double[] sorted = samples.stream().mapToDouble(value).sorted().toArray();
        int quarter = sorted.length / 4;
        return new Quartiles(sorted[quarter], sorted[sorted.length / 2], sorted[sorted.length - 1 - quarter]);
    }
}
