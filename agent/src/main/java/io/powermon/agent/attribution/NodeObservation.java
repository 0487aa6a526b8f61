package io.powermon.agent.attribution;

import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.api.Scope;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.integration.Total;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The input of attribution: the meter's total and the pods' CPU time, at one moment.
 *
 * @param metered the total behind the reported watts
 * @param meteredUntilMillis the wall-clock time up to which that total is counted
 * @param scope null if there is no reading now
 * @param cpuAndMemory their own total, whatever the scope
 * @param belowGpus the whole-node reading is less than its GPUs and CPUs
 * @param cpu null if the cgroups cannot be read
 * @param names by UID. It may lack a pod that was named before
 * @param gpuHolders by GPU. It lacks those whose holders are not known
 */
public record NodeObservation(
        @Nullable String bootId,
        long nanos,
        EnergyCounter.State metered,
        long meteredUntilMillis,
        @Nullable Scope scope,
        Total cpuAndMemory,
        boolean belowGpus,
        @Nullable CpuUsage cpu,
        Map<String, PodName> names,
        GpuSnapshot gpus,
        Map<String, GpuHolding> gpuHolders) {}
