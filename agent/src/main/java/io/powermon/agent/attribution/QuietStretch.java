package io.powermon.agent.attribution;

import io.powermon.agent.attribution.LearnedIdle.Estimate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Collects successive samples, and estimates the idle power each minute for as long as they are quiet and steady. Power
 * goes by quartiles, so a few odd readings change nothing. CPU time goes by its mean, since a BMC averages bursts in.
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
        double[] watts = samples.stream().mapToDouble(Sample::watts).sorted().toArray();
        double median = watts[watts.length / 2];
        int quarter = watts.length / 4;
        boolean steady =
                watts[watts.length - 1 - quarter] - watts[quarter] <= Math.max(STEADY_WATTS, STEADY_SHARE * median);
        double busyShare = samples.stream()
                        .mapToDouble(sample -> sample.busyShare * sample.seconds)
                        .sum()
                / seconds;
        // A GPU at work adds fans and losses, or hides some of the rest if the BMC leaves it out.
        int restMinutes = samples.stream().anyMatch(Sample::gpusBusy) ? 0 : judgedMinutes;
        return steady && busyShare < QUIET_SHARE_OF_CPUS
                ? Optional.of(new Estimate(median, busyShare, restMinutes))
                : Optional.empty();
    }
}
