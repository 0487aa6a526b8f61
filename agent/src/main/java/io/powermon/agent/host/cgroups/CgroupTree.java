package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.energy.reading.SourceFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kubelet's cgroups: v1 or v2, from the cgroupfs or the systemd driver. */
public final class CgroupTree {
    private static final Pattern ALL_PODS = Pattern.compile("(.*-)?kubepods(\\.slice)?");
    private static final Pattern ANY = Pattern.compile(".*");

    private final Host host;
    private final PodFolders podFolders = new PodFolders();
    private final DetachedContainers detached = new DetachedContainers();
    private @Nullable Layout layout;

    private record Layout(Hierarchy hierarchy, Path allPods) {}

    public CgroupTree(Host host) {
        this.host = host;
    }

    public CpuUsage read() throws SourceFault {
        Layout found = layout == null ? survey() : layout;
        layout = null;
        Map<String, Long> byPod = new HashMap<>();
        Set<String> unreadable = new HashSet<>();
        for (var pod : podFolders.below(found.allPods).entrySet()) {
            String uid = pod.getKey();
            Path folder = pod.getValue();
            try {
                byPod.put(uid, found.hierarchy.nanos(folder));
            } catch (SourceFault fault) {
                // If it has just been removed, its parent still has its time.
                if (Files.exists(folder)) {
                    unreadable.add(uid);
                }
            }
        }
        long allPods = found.hierarchy.nanos(found.allPods);
        var usage = new CpuUsage(found.hierarchy.nodeNanos(), allPods, byPod, unreadable);
        // A tree with no pod may be one that an earlier cgroup driver left.
        layout = byPod.isEmpty() ? null : found;
        return detached.addTo(usage, found.hierarchy);
    }

    /** The UIDs of the pods that have a cgroup. A finished pod has none. */
    public Set<String> runningPods() throws SourceFault {
        Layout found = layout == null ? survey() : layout;
        Set<String> uids = podFolders.below(found.allPods).keySet();
        layout = uids.isEmpty() ? null : found;
        return uids;
    }

    private Layout survey() throws SourceFault {
        Hierarchy hierarchy = Hierarchy.of(host);
        Path root = hierarchy.root();
        List<Path> candidates = new ArrayList<>(host.list(root, ALL_PODS));
        for (Path cgroupRoot : host.list(root, ANY)) {
            candidates.addAll(host.list(cgroupRoot, ALL_PODS));
        }
        if (candidates.isEmpty()) {
            throw SourceFault.absent("no kubepods cgroup in " + root + "; the kubelet needs cgroupsPerQOS");
        }
        for (Path candidate : candidates) {
            if (!podFolders.below(candidate).isEmpty()) {
                return new Layout(hierarchy, candidate);
            }
        }
        return new Layout(hierarchy, candidates.get(0));
    }
}
