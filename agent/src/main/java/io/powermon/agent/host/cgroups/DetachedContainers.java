package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.HostFiles;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Adds the CPU time of containers that lie outside their pod's cgroup. Where the kubelet uses the systemd driver and
 * the runtime does not, they are named {@code POD.slice:RUNTIME:ID}, in or near the runtime's own cgroup. No parent
 * keeps their time, so it is summed here, from when they were first found.
 */
final class DetachedContainers {
    private static final Pattern CONTAINER = Pattern.compile(".*kubepods.*\\.slice:[^:]+:[^:]+");
    private static final Pattern UNIT = Pattern.compile("[^:]*\\.(slice|service)");
    private static final int SEARCH_DEPTH = 2;
    private static final int READS_PER_SEARCH = 60;

    private final Set<Path> parents = new HashSet<>();
    private final Map<String, Long> nanosByPod = new HashMap<>();
    private final Map<Path, Long> counters = new HashMap<>();

    private Set<Path> lastListed = Set.of();
    private long allNanos;
    private int readsUntilSearch;

    CpuUsage addTo(CpuUsage usage, Hierarchy hierarchy) throws SourceFault {
        Set<Path> watched = Set.copyOf(parents);
        // A pod whose own cgroup has never run is the sign, so other nodes are spared the search.
        if (usage.byPod().containsValue(0L) && --readsUntilSearch <= 0) {
            readsUntilSearch = READS_PER_SEARCH;
            search(hierarchy.root(), SEARCH_DEPTH);
        }
        if (parents.isEmpty()) {
            return usage;
        }
        Set<Path> containers = new HashSet<>();
        for (Path parent : parents) {
            containers.addAll(HostFiles.LOCAL.list(parent, CONTAINER));
        }
        for (Path container : containers) {
            count(container, watched.contains(container.getParent()) && !lastListed.contains(container), hierarchy);
        }
        lastListed = containers;
        counters.keySet().retainAll(containers);
        nanosByPod
                .keySet()
                .removeIf(pod ->
                        !usage.byPod().containsKey(pod) && !usage.unreadable().contains(pod));

        Map<String, Long> byPod = new HashMap<>(usage.byPod());
        byPod.replaceAll((pod, nanos) -> nanos + nanosByPod.getOrDefault(pod, 0L));
        return new CpuUsage(usage.nodeNanos(), usage.allPodsNanos() + allNanos, byPod, usage.unreadable());
    }

    private void search(Path cgroup, int depth) throws SourceFault {
        if (!HostFiles.LOCAL.list(cgroup, CONTAINER).isEmpty()) {
            parents.add(cgroup);
        }
        if (depth > 0) {
            for (Path unit : HostFiles.LOCAL.list(cgroup, UNIT)) {
                search(unit, depth - 1);
            }
        }
    }

    /** A container that is not new counts from its first good read. */
    private void count(Path container, boolean isNew, Hierarchy hierarchy) {
        long nanos;
        try {
            nanos = hierarchy.nanos(container);
        } catch (SourceFault unreadable) {
            return; // the next read finds its time
        }
        long gain = Math.max(0, nanos - counters.getOrDefault(container, isNew ? 0 : nanos));
        counters.put(container, nanos);
        allNanos += gain;
        nanosByPod.merge(PodFolders.podUid(Host.name(container).split(":", -1)[0]), gain, Long::sum);
    }
}
