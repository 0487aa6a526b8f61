package io.powermon.agent.cgroups;

import io.powermon.agent.linux.Host;
import io.powermon.agent.source.SourceFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The kubelet's cgroups: v1 or v2, from the cgroupfs or the systemd driver. */
public final class CgroupTree {
    private static final Pattern ALL_PODS = Pattern.compile("(.*-)?kubepods(\\.slice)?");
    private static final Pattern QOS_CLASS = Pattern.compile("(.*-)?(burstable|besteffort)(\\.slice)?");
    private static final Pattern POD = Pattern.compile("(?:.*-)?pod(\\p{XDigit}[-_\\p{XDigit}]{31,35})(?:\\.slice)?");
    private static final Pattern ANY = Pattern.compile(".*");
    private static final Pattern USAGE = Pattern.compile("usage_usec (\\d{1,16})");
    private static final Pattern TICKS = Pattern.compile("cpu +(\\d+) (\\d+) (\\d+) \\d+ \\d+ (\\d+) (\\d+)");
    private static final long NANOS_PER_TICK = 10_000_000;

    private final Host host;
    private @Nullable Layout layout;

    private record Layout(Path root, Path allPods, boolean unified) {}

    public CgroupTree(Host host) {
        this.host = host;
    }

    public CpuUsage read() throws SourceFault {
        Layout found = layout == null ? survey() : layout;
        layout = null;
        Map<String, Long> byPod = new HashMap<>();
        for (Path folder : podFolders(found.allPods)) {
            try {
                byPod.put(POD.matcher(Host.name(folder)).replaceFirst("$1").replace('_', '-'), nanos(folder, found));
            } catch (SourceFault justRemoved) {
                // Its parent still has its time.
            }
        }
        long allPods = nanos(found.allPods, found);
        var usage = new CpuUsage(nodeNanos(found), allPods, byPod);
        // A tree with no pod may be one that an earlier cgroup driver left.
        layout = byPod.isEmpty() ? null : found;
        return usage;
    }

    private Layout survey() throws SourceFault {
        Path mounts = host.resolve("sys/fs/cgroup");
        boolean unified = Files.exists(mounts.resolve("cgroup.controllers"));
        Path root =
                unified ? mounts : mounts.resolve(Files.exists(mounts.resolve("cpuacct")) ? "cpuacct" : "cpu,cpuacct");
        List<Path> candidates = new ArrayList<>(Host.list(root, ALL_PODS));
        for (Path cgroupRoot : Host.list(root, ANY)) {
            candidates.addAll(Host.list(cgroupRoot, ALL_PODS));
        }
        if (candidates.isEmpty()) {
            throw SourceFault.absent("no kubepods cgroup in " + root + "; the kubelet needs cgroupsPerQOS");
        }
        for (Path candidate : candidates) {
            if (!podFolders(candidate).isEmpty()) {
                return new Layout(root, candidate, unified);
            }
        }
        return new Layout(root, candidates.get(0), unified);
    }

    private static List<Path> podFolders(Path allPods) throws SourceFault {
        List<Path> folders = new ArrayList<>(Host.list(allPods, POD));
        for (Path qosClass : Host.list(allPods, QOS_CLASS)) {
            folders.addAll(Host.list(qosClass, POD));
        }
        return folders;
    }

    private static long nanos(Path cgroup, Layout layout) throws SourceFault {
        return layout.unified
                ? Long.parseLong(find(USAGE, cgroup.resolve("cpu.stat")).group(1)) * 1000
                : Host.number(cgroup.resolve("cpuacct.usage"));
    }

    /** The root of cgroup v2 has had {@code cpu.stat} only since Linux 5.8. */
    private long nodeNanos(Layout layout) throws SourceFault {
        if (!layout.unified || Files.exists(layout.root.resolve("cpu.stat"))) {
            return nanos(layout.root, layout);
        }
        Matcher busy = find(TICKS, host.resolve("proc/stat"));
        return IntStream.rangeClosed(1, busy.groupCount())
                        .mapToLong(state -> Long.parseLong(busy.group(state)))
                        .sum()
                * NANOS_PER_TICK;
    }

    private static Matcher find(Pattern figures, Path file) throws SourceFault {
        Matcher matcher = figures.matcher(Host.text(file));
        if (!matcher.find()) {
            throw SourceFault.failing(file + " holds no CPU time");
        }
        return matcher;
    }
}
