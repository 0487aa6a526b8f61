package io.powermon.operator.fleet;

import static java.util.Objects.requireNonNull;

import io.powermon.api.PowerMonitor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Every node at one moment, by name. */
public final class Fleet {
    private final List<Member> nodes;
    private final Map<String, List<Member>> byMonitor = new HashMap<>();
    private final int intervalSeconds;

    public Fleet(List<Member> nodes, List<PowerMonitor> monitors, int intervalSeconds) {
        this.nodes = nodes;
        this.intervalSeconds = intervalSeconds;
        monitors.forEach(monitor -> byMonitor.put(key(monitor), new ArrayList<>()));
        // Members share a few monitor objects, which spares building a key for each.
        IdentityHashMap<PowerMonitor, List<Member>> byObject = new IdentityHashMap<>();
        Function<PowerMonitor, List<Member>> lookUp = monitor -> requireNonNull(byMonitor.get(key(monitor)));
        for (Member member : nodes) {
            if (member.monitor() != null) {
                byObject.computeIfAbsent(member.monitor(), lookUp).add(member);
            }
        }
    }

    static String key(PowerMonitor monitor) {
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
        double rate = 0;
        for (Member member : nodes) {
            if (member.standing().isReporting() || member.standing() == Standing.UNCONFIRMED) {
                rate += 1.0 / member.reportIntervalSeconds();
            }
        }
        return rate;
    }
}
