package io.powermon.agent.cgroups;

import java.util.Map;

/**
 * CPU time since each cgroup was made.
 *
 * @param allPodsNanos of the cgroup above all pods, which keeps the time of those that are gone
 * @param byPod by UID
 */
public record CpuUsage(long nodeNanos, long allPodsNanos, Map<String, Long> byPod) {}
