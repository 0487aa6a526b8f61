package io.powermon.ledger.db.schema;

import io.powermon.api.Scope;
import org.jspecify.annotations.Nullable;

/** Energy, with flags that say what kinds of node it came from. */
public record Sums(long activeJoules, long idleJoules, long measuredMillis, int flags) {
    public static final int WHOLE_NODE = 1;
    public static final int CPU_AND_MEMORY = 2;
    public static final int GPUS = 4;

    /** Only for Jobs: some of their time went unmeasured. */
    public static final int PARTIAL = 8;

    public static final Sums NONE = new Sums(0, 0, 0, 0);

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
    public @Nullable Scope scope() {
        if (has(WHOLE_NODE)) {
            return has(CPU_AND_MEMORY) ? Scope.Mixed : Scope.Node;
        }
        return has(CPU_AND_MEMORY) ? Scope.CpuAndMemory : null;
    }
}
