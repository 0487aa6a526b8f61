package io.powermon.operator.controller.node.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Finds the impossible and the doubtful figures in a report. An agent checks its own readings, but a faulty or
 * compromised one may not.
 */
final class ReportCheck {
    /** Allows for the clocks of node, operator and API server. */
    private static final Duration SLACK = Duration.ofMinutes(5);

    private ReportCheck() {}

    static boolean isPossible(int watts) {
        return watts > 0 && watts <= Api.MAX_NODE_WATTS;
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

    /** The doubts about the reading in use. {@code NotMeasuring} comes with true values, so it is none. */
    static List<String> doubts(NodePowerStatus report) {
        return report.sources().stream()
                .filter(source -> source.flags() != null && Objects.equals(source.name(), report.source()))
                .flatMap(source -> requireNonNull(source.flags()).stream())
                .filter(flag -> !flag.equals("NotMeasuring"))
                .toList();
    }

    /**
     * The least that the node draws, or 0 if nothing tells. A reading that may be too high, such as a frozen one, gives
     * way to the lowest that another source has.
     */
    static int leastWatts(NodePowerStatus report, int watts) {
        if (doubts(report).stream().allMatch("BelowRapl"::equals)) {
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
