package io.powermon.agent.host.cgroups;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.host.linux.HostFiles;
import io.powermon.energy.reading.SourceFault;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads CPU time from the cgroup mount that has it.
 *
 * @param unified cgroup v2
 */
record Hierarchy(Host host, Path root, boolean unified) {
    private static final Pattern MICROS = Pattern.compile("usage_usec (\\d+)");
    private static final Pattern NANOS = Pattern.compile("^(\\d+)$");
    private static final Pattern TICKS = Pattern.compile("cpu +(\\d+) (\\d+) (\\d+) \\d+ \\d+ (\\d+) (\\d+)");
    private static final long NANOS_PER_TICK = 10_000_000;

    static Hierarchy of(Host host) {
        Path mounts = host.resolve("sys/fs/cgroup");
        if (Files.exists(mounts.resolve("cgroup.controllers"))) {
            return new Hierarchy(host, mounts, true);
        }
        return new Hierarchy(
                host, mounts.resolve(Files.exists(mounts.resolve("cpuacct")) ? "cpuacct" : "cpu,cpuacct"), false);
    }

    /** Unsigned, as the kernel counts it. */
    long nanos(Path cgroup) throws SourceFault {
        return unified ? sum(MICROS, cgroup.resolve("cpu.stat")) * 1000 : sum(NANOS, cgroup.resolve("cpuacct.usage"));
    }

    /** The root of cgroup v2 has had {@code cpu.stat} only since Linux 5.8. */
    long nodeNanos() throws SourceFault {
        return !unified || Files.exists(root.resolve("cpu.stat"))
                ? nanos(root)
                : sum(TICKS, host.resolve("proc/stat")) * NANOS_PER_TICK;
    }

    private static long sum(Pattern figures, Path file) throws SourceFault {
        Matcher found = figures.matcher(HostFiles.LOCAL.text(file));
        if (!found.find()) {
            throw SourceFault.failing(file + " holds no CPU time");
        }
        return IntStream.rangeClosed(1, found.groupCount())
                .mapToLong(group -> new BigInteger(found.group(group)).longValue())
                .sum();
    }
}
