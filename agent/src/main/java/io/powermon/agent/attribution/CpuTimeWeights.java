package io.powermon.agent.attribution;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.energy.Apportionment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Divides energy by CPU time. It holds the nanoseconds that were used since energy was last divided.
 *
 * <p>Cgroups are read one after another, so the differences between them can be slightly negative. Those are carried
 * forward, or the noise would add up. The root of cgroup v2 is sampled at each tick and can stay behind for hours, so
 * the carry is limited.
 *
 * @param pods every pod seen since energy was last divided
 * @param latestUse each pod's time between the last two reads
 * @param undercharged the pods that used energy which no period gives them
 */
public record CpuTimeWeights(
        @Nullable CpuUsage last,
        Map<String, Long> pods,
        long system,
        long unassigned,
        Map<String, Long> latestUse,
        Set<String> undercharged)
        implements AttributionPolicy {
    static final CpuTimeWeights NONE = new CpuTimeWeights(null, Map.of(), 0, 0, Map.of(), Set.of());

    private static final long READ_SKEW_NANOS = 1_000_000_000;

    /** Of the CPU time that was just charged. */
    private static final double LARGEST_DEFICIT_SHARE = 0.05;

    /** {@code justRead} says that the last read was too recent for a whole pod to have come and gone since. */
    CpuTimeWeights observe(@Nullable CpuUsage now, boolean justRead) {
        if (now == null) {
            return NONE;
        }
        if (last == null || now.allPodsNanos() - last.allPodsNanos() < 0) {
            return new CpuTimeWeights(
                    now, Map.of(), 0, 0, Map.of(), Set.copyOf(now.byPod().keySet()));
        }
        long allPods = now.allPodsNanos() - last.allPodsNanos();
        Map<String, Long> use = new HashMap<>();
        Set<String> nowUndercharged = new HashSet<>(undercharged);
        for (var pod : now.byPod().entrySet()) {
            Long before = last.byPod().get(pod.getKey());
            if (before != null && pod.getValue() - before >= 0) {
                use.put(pod.getKey(), pod.getValue() - before);
            } else if (Long.compareUnsigned(pod.getValue(), allPods + READ_SKEW_NANOS) <= 0) {
                use.put(pod.getKey(), pod.getValue());
            } else {
                // It has more time than all pods gained, so it is not new: the last read missed it.
                use.put(pod.getKey(), 0L);
                nowUndercharged.add(pod.getKey());
            }
        }
        long rest = unassigned + allPods - sum(use);
        Map<String, Long> used = new HashMap<>(pods);
        use.forEach((pod, nanos) -> used.merge(pod, nanos, Long::sum));

        // The time of a cgroup that is gone or unreadable is found in what its parent gained beyond the other pods.
        List<String> missing = last.byPod().keySet().stream()
                .filter(pod -> !use.containsKey(pod))
                .toList();
        long tail = justRead && !missing.isEmpty() ? Math.max(0, rest) : 0;
        long[] tails = Apportionment.of(
                tail,
                missing.stream()
                        .mapToDouble(pod -> latestUse.getOrDefault(pod, 0L) + 1.0)
                        .toArray());
        Map<String, Long> counters = new HashMap<>(now.byPod());
        for (int i = 0; i < tails.length; i++) {
            String pod = missing.get(i);
            used.merge(pod, tails[i], Long::sum);
            if (now.unreadable().contains(pod)) {
                counters.put(pod, last.byPod().getOrDefault(pod, 0L) + tails[i]);
                use.put(pod, tails[i]);
            } else if (!justRead && rest > 0) {
                nowUndercharged.add(pod);
            }
        }
        return new CpuTimeWeights(
                new CpuUsage(now.nodeNanos(), now.allPodsNanos(), counters),
                used,
                system + now.nodeNanos() - last.nodeNanos() - allPods,
                rest - tail,
                use,
                nowUndercharged);
    }

    private static long sum(Map<String, Long> nanos) {
        return nanos.values().stream().mapToLong(Long::longValue).sum();
    }

    long total() {
        return sum(pods) + Math.max(0, system) + Math.max(0, unassigned);
    }

    boolean isRunning(String pod) {
        return last != null && last.byPod().containsKey(pod);
    }

    @Override
    public Map<String, EnergyShare> divide(double activeJoules, double idleJoules, boolean partial) {
        double total = (double) total();
        var whole = EnergyShare.of(activeJoules, idleJoules);
        Map<String, EnergyShare> shares = new HashMap<>();
        pods.forEach((pod, nanos) -> {
            double share = total == 0 ? 0 : nanos / total;
            shares.put(
                    pod,
                    new EnergyShare(
                            activeJoules * share,
                            idleJoules * share,
                            partial || undercharged.contains(pod),
                            !isRunning(pod),
                            false,
                            0));
        });
        shares.put(EnergyShare.SYSTEM, whole.part(total == 0 ? 0 : Math.max(0, system) / total, false));
        shares.put(EnergyShare.UNASSIGNED, whole.part(total == 0 ? 1 : Math.max(0, unassigned) / total, false));
        return shares;
    }

    CpuTimeWeights withAllPartial() {
        return last == null
                ? this
                : new CpuTimeWeights(
                        last,
                        pods,
                        system,
                        unassigned,
                        latestUse,
                        Set.copyOf(last.byPod().keySet()));
    }

    /** The weights to go on with once energy has been divided by these. */
    CpuTimeWeights cleared() {
        long floor = -Math.round(LARGEST_DEFICIT_SHARE * (double) total());
        return new CpuTimeWeights(
                last,
                Map.of(),
                Math.max(floor, Math.min(0, system)),
                Math.max(floor, Math.min(0, unassigned)),
                latestUse,
                pods.isEmpty() ? undercharged : Set.of());
    }
}
