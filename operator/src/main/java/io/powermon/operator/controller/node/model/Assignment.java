package io.powermon.operator.controller.node.model;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.Api;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.api.PowerMonitor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives each node to one monitor: the most specific that selects it, then the oldest, then the first by name. */
public final class Assignment {
    private final List<RankedMonitor> ranked;
    private final Map<String, PowerMonitor> byName;
    private final Predicate<PowerMonitor> hasDaemonSet;

    private record RankedMonitor(PowerMonitor monitor, NodeSelection selection) {}

    public Assignment(List<PowerMonitor> monitors, Predicate<PowerMonitor> hasDaemonSet) {
        this.hasDaemonSet = hasDaemonSet;
        ranked = monitors.stream()
                .filter(monitor -> monitor.getSpec() != null)
                .map(monitor -> new RankedMonitor(monitor, NodeSelection.of(monitor.getSpec())))
                .sorted(comparing(RankedMonitor::selection, NodeSelection.MOST_SPECIFIC_FIRST)
                        .thenComparing(
                                candidate -> candidate.monitor.getMetadata().getCreationTimestamp())
                        .thenComparing(
                                candidate -> candidate.monitor.getMetadata().getName()))
                .toList();
        byName =
                monitors.stream().collect(toMap(monitor -> monitor.getMetadata().getName(), monitor -> monitor));
    }

    /** A monitor whose spec cannot be read keeps its nodes, and one with no DaemonSet takes none from another. */
    public @Nullable PowerMonitor monitorOf(Map<String, String> nodeLabels) {
        if (!nodeLabels.getOrDefault("kubernetes.io/os", "linux").equals("linux")) {
            return null;
        }
        PowerMonitor current = byName.get(nodeLabels.getOrDefault(Api.MONITOR_LABEL, ""));
        if (current != null && current.getSpec() == null) {
            return current;
        }
        for (RankedMonitor candidate : ranked) {
            if (candidate.selection.matches(nodeLabels)) {
                return current == null || hasDaemonSet.test(candidate.monitor) ? candidate.monitor : current;
            }
        }
        return null;
    }

    /** Equal for two assignments that give every node the same monitor and settings. */
    public Set<String> rules() {
        return byName.values().stream()
                .map(monitor -> Fleet.key(monitor) + "/" + hasDaemonSet.test(monitor))
                .collect(toSet());
    }

    /** What a node's NodePower should say. Its restarts stay on record whatever happens to the monitor. */
    public static NodePowerSpec specFor(
            @Nullable PowerMonitor monitor,
            NodePowerSpec current,
            int fleetIntervalSeconds,
            boolean isPriorityReporter,
            Instant now) {
        if (monitor == null) {
            return NodePowerSpecBuilder.builder().restarts(current.restarts()).build();
        }
        if (monitor.getSpec() == null) {
            return current;
        }
        String name = monitor.getMetadata().getName();
        String joinTime =
                name.equals(current.monitor()) && current.joinTime() != null ? current.joinTime() : Api.timestamp(now);
        return NodePowerSpecBuilder.builder()
                .monitor(name)
                .joinTime(joinTime)
                .settings(monitor.getSpec().settings())
                .fleetIntervalSeconds(fleetIntervalSeconds)
                .express(isPriorityReporter)
                .restarts(current.restarts())
                .build();
    }
}
