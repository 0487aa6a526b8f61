package io.powermon.agent.attribution;

import io.powermon.agent.attribution.LearnedIdle.Estimate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Collects successive samples, and estimates the idle power each minute for as long as they are quiet and steady. Power
 * goes by quartiles, so a few odd readings change nothing. CPU time goes by its mean, since a BMC averages bursts in.
 *
 * <p>One busy CPU of 32 is quiet, and yet wakes the packages for a fifth more power. So samples count only if CPU and
 * memory drew about their least in the stretch.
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

    /** {@code cpuWatts} is of CPU and memory, or 0 if that is not known. {@code busyShare} is of the CPUs. */
    record Sample(double watts, double cpuWatts, double seconds, double busyShare, boolean gpusBusy) {}

    Optional<Estimate> add(Sample sample) {
        samples.add(sample);
        seconds += sample.seconds;
        int minutes = Math.min(LONGEST_MINUTES, (int) (seconds / 60));
        if (minutes == judgedMinutes || samples.size() < FEWEST_SAMPLES) {
            return Optional.empty();
        }
        judgedMinutes = minutes;
        double busyShare = samples.stream()
                        .mapToDouble(each -> each.busyShare * each.seconds)
                        .sum()
                / seconds;
        boolean quiet = busyShare < QUIET_SHARE_OF_CPUS;
        Optional<Estimate> estimate = quiet ? estimate(busyShare) : Optional.empty();
        // One that is only unsteady goes on, since short rests take some minutes to give enough samples.
        if (!quiet || minutes == LONGEST_MINUTES) {
            samples.clear();
            seconds = 0;
            judgedMinutes = 0;
        }
        return estimate;
    }

    private Optional<Estimate> estimate(double busyShare) {
        double restingCpuWatts =
                samples.stream().mapToDouble(Sample::cpuWatts).sorted().toArray()[FEWEST_SAMPLES - 1];
        double[] watts = samples.stream()
                .filter(sample -> sample.cpuWatts - restingCpuWatts <= steadySpan(restingCpuWatts))
                .mapToDouble(Sample::watts)
                .sorted()
                .toArray();
        double median = watts[watts.length / 2];
        int quarter = watts.length / 4;
        boolean steady = watts[watts.length - 1 - quarter] - watts[quarter] <= steadySpan(median);
        // A GPU at work adds fans and losses, or hides some of the rest if the BMC leaves it out.
        int restMinutes = samples.stream().anyMatch(Sample::gpusBusy) ? 0 : judgedMinutes;
        return steady ? Optional.of(new Estimate(median, busyShare, restMinutes)) : Optional.empty();
    }

    private static double steadySpan(double watts) {
        return Math.max(STEADY_WATTS, STEADY_SHARE * watts);
    }
}
