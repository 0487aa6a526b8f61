package io.powermon.agent.daemon;

import io.powermon.agent.host.cgroups.CgroupTree;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.kubelet.Allocation;
import io.powermon.agent.host.kubelet.PodResources;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.sampling.gpu.GpuHolders;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the kubelet who holds the node's GPUs, and keeps only the pods that still run. One thread calls it. */
public final class GpuHolderLookup {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final long PAUSE_AFTER_TIMEOUT_NANOS = Duration.ofSeconds(30).toNanos();

    private final Host host;
    private final String socket;
    private final MonotonicClock clock;
    private final CgroupTree cgroups;
    private Map<String, PodName> names = Map.of();
    private Result last = Result.NONE;
    private long notBeforeNanos;

    /**
     * The holders at one sample.
     *
     * @param byGpu lacks the GPUs whose holders are not known
     * @param problem why that is so of some GPU that has a reading
     */
    public record Result(
            Map<String, GpuHolding> byGpu, @Nullable String problem) {
        public static final Result NONE = new Result(Map.of(), null);
    }

    /** {@code kubeletFolder} is the kubelet's {@code --root-dir}, as the host sees it. */
    public GpuHolderLookup(Host host, Path kubeletFolder, MonotonicClock clock) {
        this.host = host;
        this.clock = clock;
        socket = kubeletFolder.resolve("pod-resources/kubelet.sock").toString();
        cgroups = new CgroupTree(host);
        notBeforeNanos = clock.nanos();
    }

    Result lookUp(GpuSnapshot gpus) {
        long start = clock.nanos();
        if (gpus.measured() == 0) {
            return Result.NONE;
        } else if (start - notBeforeNanos < 0) {
            return last;
        }
        try {
            Set<Allocation> allocations = PodResources.list(host.inRootFileSystem(socket), TIMEOUT);
            Map<String, GpuHolding> byGpu =
                    GpuHolders.of(gpus.gpus(), allocations, allocations.isEmpty() ? Map.of() : runningPods());
            boolean allKnown = gpus.gpus().stream()
                    .allMatch(gpu -> gpu.watts() == null || gpu.watts() == 0 || byGpu.containsKey(gpu.id()));
            last = new Result(byGpu, allKnown ? null : "the partitions of some GPU cannot be told apart");
        } catch (IOException e) {
            last = new Result(
                    Map.of(),
                    "cannot ask %s who holds the GPUs (%s); check the kubelet, or set KUBELET_ROOT_DIR"
                            .formatted(socket, e.getMessage()));
        } catch (SourceFault fault) {
            last = new Result(Map.of(), "cannot tell which of the GPUs' holders still run: " + fault.reason());
        }
        // A kubelet that hangs must not slow every sample.
        notBeforeNanos = clock.nanos() - start >= TIMEOUT.toNanos() / 2 && last.byGpu.isEmpty()
                ? start + PAUSE_AFTER_TIMEOUT_NANOS
                : start;
        return last;
    }

    /** The kubelet's list has no UIDs, so they come from the names of the pods' log folders. */
    private Map<PodName, String> runningPods() throws SourceFault {
        Set<String> running = cgroups.runningPods();
        if (!names.keySet().containsAll(running)) {
            names = PodName.allOn(host);
        }
        Map<PodName, String> uids = new HashMap<>();
        running.stream().filter(names::containsKey).forEach(uid -> uids.put(names.get(uid), uid));
        return uids;
    }
}
