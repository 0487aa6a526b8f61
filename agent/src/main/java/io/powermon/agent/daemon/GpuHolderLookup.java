package io.powermon.agent.daemon;

import io.powermon.agent.host.cgroups.CgroupTree;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.host.kubelet.Allocation;
import io.powermon.agent.host.kubelet.AllocatorCheckpoints;
import io.powermon.agent.host.kubelet.PodResources;
import io.powermon.agent.host.linux.Host;
import io.powermon.agent.sampling.gpu.GpuHolders;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.reading.SourceFault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the kubelet who holds the node's GPUs, and keeps only the pods that still run. One thread calls it. */
public final class GpuHolderLookup {
    private final Host host;
    private final String socket;
    private final AllocatorCheckpoints checkpoints;
    private final MonotonicClock clock;
    private final CgroupTree cgroups;
    private final KubeletSchedule schedule;
    private Map<String, PodName> names = Map.of();
    private Set<Allocation> allocations = Set.of();
    private @Nullable String kubeletProblem;
    private Set<String> listedUids = Set.of();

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
        checkpoints = new AllocatorCheckpoints(host, kubeletFolder);
        cgroups = new CgroupTree(host);
        schedule = new KubeletSchedule(clock.nanos());
    }

    Result lookUp(GpuSnapshot gpus) {
        if (gpus.gpus().stream().allMatch(gpu -> gpu.partitions().isEmpty()) && gpus.measured() == 0) {
            return Result.NONE;
        }
        try {
            Set<String> running = cgroups.runningPods();
            boolean starting = !names.keySet().containsAll(running);
            if (starting) {
                names = PodName.allOn(host);
            }
            if (schedule.isDue(running, starting, clock.nanos())) {
                askKubelet(running);
            }
            GpuHolders holders = GpuHolders.of(gpus.gpus(), allocations, kubeletProblem == null, uidsByName(running));
            Map<String, GpuHolding> byGpu = new HashMap<>(holders.known());
            if (kubeletProblem != null) {
                // A pod keeps its GPUs for as long as it runs. Any other GPU may have been given away since.
                byGpu.values().removeIf(holding -> holding.holders().isEmpty());
                return new Result(byGpu, kubeletProblem);
            }
            String problem = gpus.gpus().stream()
                    .filter(gpu -> gpu.watts() != null && gpu.watts() > 0)
                    .map(gpu -> holders.unknown().get(gpu.id()))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
            return new Result(byGpu, problem);
        } catch (SourceFault fault) {
            return new Result(Map.of(), "cannot tell which of the GPUs' holders still run: " + fault.reason());
        }
    }

    private void askKubelet(Set<String> running) {
        Map<String, PodName> runningNames = new HashMap<>(names);
        runningNames.keySet().retainAll(running);
        long start = clock.nanos();
        try {
            Set<Allocation> listed = checkpoints.correct(
                    PodResources.list(host.inRootFileSystem(socket), KubeletSchedule.TIMEOUT), runningNames);
            schedule.answered(!listed.equals(allocations), clock.nanos());
            allocations = listed;
            kubeletProblem = null;
        } catch (IOException | SourceFault e) {
            kubeletProblem = "cannot ask %s who holds the GPUs (%s); check the kubelet, or set KUBELET_ROOT_DIR"
                    .formatted(socket, e.getMessage());
            schedule.failed(start, clock.nanos());
        }
    }

    /** The kubelet's list has no UIDs, so they come from the names of the pods' log folders. */
    private Map<PodName, String> uidsByName(Set<String> running) {
        Map<PodName, String> uids = new HashMap<>();
        running.stream().filter(names::containsKey).forEach(uid -> uids.put(names.get(uid), uid));
        if (kubeletProblem != null) {
            // A later pod of the same name does not inherit the GPUs.
            uids.values().retainAll(listedUids);
        }
        listedUids = Set.copyOf(uids.values());
        return uids;
    }
}
