package io.powermon.agent.split;

import io.powermon.agent.cgroups.CpuUsage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * CPU time that has not been paid for with energy yet, in nanoseconds.
 *
 * <p>Cgroups are read one after another, so the differences between them can be slightly negative. Those are carried
 * forward, or the noise would add up.
 *
 * @param pods every pod seen since the last settlement
 * @param latestUse each pod's time between the last two reads
 * @param joinedLate the pods that have energy from before, which no period holds
 */
record Claims(
        @Nullable CpuUsage last,
        Map<String, Long> pods,
        long system,
        long unassigned,
        Map<String, Long> latestUse,
        Set<String> joinedLate) {
    static final Claims NONE = new Claims(null, Map.of(), 0, 0, Map.of(), Set.of());

    /** {@code justRead} says that the last read was too recent for a whole pod to have come and gone since. */
    Claims observe(@Nullable CpuUsage now, boolean justRead) {
        if (now == null) {
            return NONE;
        }
        if (last == null || now.allPodsNanos() < last.allPodsNanos()) {
            return new Claims(
                    now, Map.of(), 0, 0, Map.of(), Set.copyOf(now.byPod().keySet()));
        }
        Map<String, Long> use = new HashMap<>();
        for (var pod : now.byPod().entrySet()) {
            long before = last.byPod().getOrDefault(pod.getKey(), 0L);
            use.put(pod.getKey(), pod.getValue() >= before ? pod.getValue() - before : pod.getValue());
        }
        long allPods = now.allPodsNanos() - last.allPodsNanos();
        long rest = unassigned + allPods - sum(use);
        Map<String, Long> claimed = new HashMap<>(pods);
        use.forEach((pod, nanos) -> claimed.merge(pod, nanos, Long::sum));

        // A cgroup's last seconds go with it, and are found in what its parent gained beyond the pods that are left.
        List<String> gone = last.byPod().keySet().stream()
                .filter(pod -> !use.containsKey(pod))
                .toList();
        long tail = justRead && !gone.isEmpty() ? Math.max(0, rest) : 0;
        long[] tails = Apportionment.of(
                tail,
                gone.stream()
                        .mapToDouble(pod -> latestUse.getOrDefault(pod, 0L) + 1.0)
                        .toArray());
        for (int i = 0; i < tails.length; i++) {
            claimed.merge(gone.get(i), tails[i], Long::sum);
        }
        return new Claims(
                now, claimed, system + now.nodeNanos() - last.nodeNanos() - allPods, rest - tail, use, joinedLate);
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

    /** Divides some energy by these claims. {@code partial} says that some of their time went unmeasured. */
    Map<String, Portion> divide(double activeJoules, double idleJoules, boolean partial) {
        double total = (double) total();
        var whole = new Portion(activeJoules, idleJoules, false, false);
        Map<String, Portion> portions = new HashMap<>();
        pods.forEach((pod, nanos) -> {
            double share = total == 0 ? 0 : nanos / total;
            portions.put(
                    pod,
                    new Portion(
                            activeJoules * share,
                            idleJoules * share,
                            partial || joinedLate.contains(pod),
                            !isRunning(pod)));
        });
        portions.put(Portion.SYSTEM, whole.part(total == 0 ? 0 : Math.max(0, system) / total, false));
        portions.put(Portion.UNASSIGNED, whole.part(total == 0 ? 1 : Math.max(0, unassigned) / total, false));
        return portions;
    }

    Claims withAllPartial() {
        return last == null
                ? this
                : new Claims(
                        last,
                        pods,
                        system,
                        unassigned,
                        latestUse,
                        Set.copyOf(last.byPod().keySet()));
    }

    Claims settled() {
        return new Claims(
                last,
                Map.of(),
                Math.min(0, system),
                Math.min(0, unassigned),
                latestUse,
                pods.isEmpty() ? joinedLate : Set.of());
    }
}
