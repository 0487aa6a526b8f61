package io.powermon.operator.fleet;

import static java.util.Objects.requireNonNull;

import io.powermon.api.PowerMonitor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every node at one moment, by name. */
public final class Fleet {
    private final List<Member> nodes;
    private final Map<String, List<Member>> byMonitor = new HashMap<>();
    private final int intervalSeconds;

    public Fleet(List<Member> nodes, List<PowerMonitor> monitors, int intervalSeconds) {
        this.nodes = nodes;
        this.intervalSeconds = intervalSeconds;
        monitors.forEach(monitor -> byMonitor.put(key(monitor), new ArrayList<>()));
        for (Member member : nodes) {
            if (member.monitor() != null) {
                requireNonNull(byMonitor.get(key(member.monitor()))).add(member);
            }
        }
    }

    private static String key(PowerMonitor monitor) {
        return monitor.getMetadata().getUid() + "/" + monitor.getMetadata().getGeneration();
    }

    public List<Member> nodes() {
        return nodes;
    }

    /** Empty if this pass did not see that generation of the monitor. */
    public Optional<List<Member>> membersOf(PowerMonitor monitor) {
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

    public double reportsPerSecond() {
        return nodes.stream()
                .filter(member -> member.standing().isReporting() || member.standing() == Standing.UNCONFIRMED)
                .mapToDouble(member -> 1.0 / member.spec().reportIntervalSeconds())
                .sum();
    }
}
