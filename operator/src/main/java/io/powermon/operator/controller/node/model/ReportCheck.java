package io.powermon.operator.controller.node.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the impossible and the doubtful figures in a report. An agent checks its own readings, but a faulty or
 * compromised one may not.
 */
final class ReportCheck {
    /** Allows for the clocks of node, operator and API server. */
    private static final Duration SLACK = Duration.ofMinutes(5);

    private static final Set<String> TOO_LOW = Set.of("BelowRapl", "BelowGpus", "MissingGpus");
    private static final Set<String> CPU_SOURCES = Set.of("rapl", "msr", "amd-energy", "grace");

    private ReportCheck() {}

    static boolean isPossible(int watts) {
        return watts > 0 && watts <= Api.MAX_NODE_WATTS;
    }

    /** As the node's agent would give them. Zero if the meter has none that are possible. */
    static int calibratedWatts(MeterReading meter, NodePowerSpec spec) {
        int permille = spec.settings() == null ? 1000 : spec.settings().calibrationPermille();
        return meter.watts() == null || !isPossible(meter.watts())
                ? 0
                : (int) Math.max(1, Math.round(meter.watts() * permille / 1000.0));
    }

    /** Whether the monitor says that whole-node readings lack the GPUs, which only an agent can add. */
    static boolean leavesOutGpus(NodePowerSpec spec) {
        return spec.settings() != null && spec.settings().sources().addsGpusToNode();
    }

    /** What the report claims, possible or not. */
    static long joulesSinceJoining(NodePowerSpec spec, NodePowerStatus report) {
        if (report.energy() == null
                || report.energyJoules() == null
                || !Objects.equals(report.energy().joinTime(), spec.joinTime())) {
            return 0;
        }
        return Math.max(0, report.energyJoules() - report.energy().joinJoules());
    }

    /** Two clocks tell how long the node has been counting, and the longer time is taken, so one may be wrong. */
    static long mostJoules(NodePower power, Instant now) {
        long seconds = Stream.of(
                        NodeState.specOf(power).joinTime(), power.getMetadata().getCreationTimestamp())
                .flatMap(time -> Api.instant(time).stream())
                .mapToLong(start -> Duration.between(start, now).abs().toSeconds())
                .max()
                .orElse(0);
        return Api.MAX_NODE_WATTS * (seconds + SLACK.toSeconds());
    }

    /** Names the figures that stay out of the sums. */
    static Optional<String> impossibleFigure(NodePowerStatus report, boolean tooManyJoules) {
        List<String> figures = new ArrayList<>();
        if (report.watts() != null && !isPossible(report.watts())) {
            figures.add(report.watts() + " W");
        }
        if (tooManyJoules) {
            figures.add(report.energyJoules() + " J");
        }
        return figures.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "its report of %s is impossible for one node, and is left out of the totals; check its agent"
                                .formatted(String.join(" and ", figures)));
    }

    /** Whether any source is flagged, or the agent cannot save its totals. */
    static boolean hasWarning(NodePowerStatus report) {
        return report.sources().stream()
                        .anyMatch(source ->
                                source.flags() != null && !source.flags().isEmpty())
                || (report.agent() != null && report.agent().checkpointProblem() != null);
    }

    /** The doubts about the reading in use. {@code NotMeasuring} comes with true values, so it is none. */
    static List<String> doubts(NodePowerStatus report) {
        return report.sources().stream()
                .filter(source -> source.flags() != null && Objects.equals(source.name(), report.source()))
                .flatMap(source -> requireNonNull(source.flags()).stream())
                .filter(flag -> !flag.equals("NotMeasuring"))
                .toList();
    }

    /** The least that the node draws, or 0 if nothing tells. Its CPUs, memory and GPUs together are one such bound. */
    static int leastWatts(NodePowerStatus report, int watts, int gpuWatts) {
        if (report.scope() == Scope.CpuAndMemory) {
            return watts + gpuWatts;
        } else if (doubts(report).isEmpty()) {
            return watts;
        }
        int ofNode = leastOfDoubted(report, watts);
        int cpuWatts = report.sources().stream()
                .filter(source -> source.name() != null && CPU_SOURCES.contains(source.name()))
                .mapToInt(source -> requireNonNullElse(source.watts(), 0))
                .filter(ReportCheck::isPossible)
                .min()
                .orElse(0);
        return Math.max(ofNode, cpuWatts + gpuWatts);
    }

    /** A reading that may be too high, such as a frozen one, gives way to the lowest that another source has. */
    private static int leastOfDoubted(NodePowerStatus report, int watts) {
        if (TOO_LOW.containsAll(doubts(report))) {
            return watts;
        }
        return report.sources().stream()
                .filter(source -> !Objects.equals(source.name(), report.source()))
                .mapToInt(source -> Math.min(watts, requireNonNullElse(source.watts(), 0)))
                .filter(ReportCheck::isPossible)
                .min()
                .orElse(0);
    }
}
