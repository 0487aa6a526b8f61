package io.powermon.operator.controller.node.model;

import static java.util.Objects.requireNonNull;

import io.powermon.api.PowerMonitor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The state of every node at one moment, sorted by name and grouped by monitor. */
public final class Fleet {
    private final List<NodeState> nodes;
    private final Map<String, List<NodeState>> byMonitor = new HashMap<>();
    private final int intervalSeconds;

    public Fleet(List<NodeState> nodes, List<PowerMonitor> monitors, int intervalSeconds) {
        this.nodes = nodes;
        this.intervalSeconds = intervalSeconds;
        monitors.forEach(monitor -> byMonitor.put(key(monitor), new ArrayList<>()));
        // Nodes share a few monitor objects, which spares building a key for each.
        IdentityHashMap<PowerMonitor, List<NodeState>> byObject = new IdentityHashMap<>();
        Function<PowerMonitor, List<NodeState>> lookUp = monitor -> requireNonNull(byMonitor.get(key(monitor)));
        for (NodeState node : nodes) {
            if (node.monitor() != null) {
                byObject.computeIfAbsent(node.monitor(), lookUp).add(node);
            }
        }
    }

    static String key(PowerMonitor monitor) {
        return monitor.getMetadata().getUid() + "/" + monitor.getMetadata().getGeneration();
    }

    public List<NodeState> nodes() {
        return nodes;
    }

    /** Empty if this pass did not see that generation of the monitor. */
    public Optional<List<NodeState>> nodesOf(PowerMonitor monitor) {
        return Optional.ofNullable(byMonitor.get(key(monitor)));
    }

    public int monitorCount() {
        return byMonitor.size();
    }

    public int monitoredCount() {
        return byMonitor.values().stream().mapToInt(List::size).sum();
    }

    public int intervalSeconds() {
        return intervalSeconds;
    }

    /** Of the agents and the meter. */
    public double reportsPerSecond() {
        double rate = 0;
        for (NodeState node : nodes) {
            rate += node.meter().writesPerSecond();
            if (node.readingState().isReporting() || node.readingState() == ReadingState.UNCONFIRMED) {
                rate += 1.0 / node.reportIntervalSeconds();
            }
        }
        return rate;
    }
}
