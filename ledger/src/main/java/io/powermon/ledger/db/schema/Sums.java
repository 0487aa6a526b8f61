package io.powermon.ledger.db.schema;

import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Scope;
import org.jspecify.annotations.Nullable;

/** Energy and measured time, with flags that say which components were metered and whether the nodes had GPUs. */
public record Sums(long activeJoules, long idleJoules, long measuredMillis, int flags) {
    public static final int WHOLE_NODE = 1;
    public static final int CPU_AND_MEMORY = 2;

    /** Some of the energy is from nodes with a GPU whose energy was not measured apart, or not all the time. */
    public static final int GPUS_UNMEASURED = 4;

    /** For a Job or a workload, some of its time went unmeasured. For a node, some of its GPUs' energy is from such time. */
    public static final int PARTIAL = 8;

    /** Some of the energy is from nodes whose GPUs were measured, so a part of it may be theirs. */
    public static final int GPUS_MEASURED = 16;

    /** Of a Job, or of the GPUs' part: a shared GPU's energy was divided by size or by shares. */
    public static final int GPU_ESTIMATED = 32;

    public static final int CPU_MEMORY_AND_GPUS = 64;
    public static final int GPUS_ALONE = 128;

    /** Some of the energy is from a node that had no idle baseline then, so its idle part counts as active. */
    public static final int NO_BASELINE = 256;

    /** It was used in a month that was closed when it arrived. Such energy has buckets of its own, and no measured time. */
    public static final int LATE = 512;

    public static final Sums NONE = new Sums(0, 0, 0, 0);

    /** The flags of a period's energy. {@code nodeHasGpus} is what the Node object says. */
    public static int flagsOf(Period period, boolean nodeHasGpus) {
        return meteringFlagsOf(period, nodeHasGpus) | (period.noBaseline() ? NO_BASELINE : 0);
    }

    private static int meteringFlagsOf(Period period, boolean nodeHasGpus) {
        Scope scope = period.scope();
        GpuCoverage gpu = period.gpuCoverage();
        int ofScope = scope == Scope.Node ? WHOLE_NODE : scope == Scope.CpuAndMemory ? CPU_AND_MEMORY : 0;
        if (gpu == null) {
            return ofScope | (nodeHasGpus || period.gpus() ? GPUS_UNMEASURED : 0);
        }
        boolean anyGpuEnergy =
                period.shares().anyMatch(share -> share.gpuOrNone().joules() > 0);
        if (ofScope == CPU_AND_MEMORY && (anyGpuEnergy || gpu == GpuCoverage.Complete)) {
            ofScope = CPU_MEMORY_AND_GPUS;
        } else if (ofScope == 0 && anyGpuEnergy) {
            ofScope = GPUS_ALONE;
        }
        return ofScope | GPUS_MEASURED | (gpu == GpuCoverage.Partial ? GPUS_UNMEASURED : 0);
    }

    public Sums plus(Sums other) {
        return new Sums(
                activeJoules + other.activeJoules,
                idleJoules + other.idleJoules,
                measuredMillis + other.measuredMillis,
                flags | other.flags);
    }

    /** Keeps its own flags. */
    public Sums minus(Sums other) {
        return new Sums(
                activeJoules - other.activeJoules,
                idleJoules - other.idleJoules,
                measuredMillis - other.measuredMillis,
                flags);
    }

    public long joules() {
        return activeJoules + idleJoules;
    }

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Null if nothing was measured. */
    public @Nullable EnergyScope scope() {
        return switch (flags & (WHOLE_NODE | CPU_AND_MEMORY | CPU_MEMORY_AND_GPUS | GPUS_ALONE)) {
            case 0 -> null;
            case WHOLE_NODE -> EnergyScope.Node;
            case CPU_AND_MEMORY -> EnergyScope.CpuAndMemory;
            case CPU_MEMORY_AND_GPUS -> EnergyScope.CpuMemoryAndGpus;
            case GPUS_ALONE -> EnergyScope.Gpus;
            default -> EnergyScope.Mixed;
        };
    }
}
