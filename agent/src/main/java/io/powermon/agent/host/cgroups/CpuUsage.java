package io.powermon.agent.host.cgroups;

import java.util.Map;
import java.util.Set;

/**
 * CPU time since each cgroup was made. The counters are unsigned, so only their differences can be compared.
 *
 * @param allPodsNanos of the cgroup above all pods, which keeps the time of those that are gone
 * @param byPod by UID
 * @param unreadable the pods that are there, and missing from {@code byPod}
 */
public record CpuUsage(long nodeNanos, long allPodsNanos, Map<String, Long> byPod, Set<String> unreadable) {
    public CpuUsage(long nodeNanos, long allPodsNanos, Map<String, Long> byPod) {
        this(nodeNanos, allPodsNanos, byPod, Set.of());
    }
}
