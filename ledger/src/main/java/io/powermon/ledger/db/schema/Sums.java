package io.powermon.ledger.db.schema;

import static java.util.stream.Collectors.joining;

import io.powermon.api.Scope;
import io.powermon.energy.Component;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Energy and measured time, with flags that say which components were metered and whether the nodes had GPUs. */
public record Sums(long activeJoules, long idleJoules, long measuredMillis, int flags) {
    public static final int WHOLE_NODE = 1;
    public static final int CPU_AND_MEMORY = 2;

    /** Some of the energy is from nodes that have a GPU. */
    public static final int GPUS = 4;

    /** Only for Jobs: some of their time went unmeasured. */
    public static final int PARTIAL = 8;

    public static final Sums NONE = new Sums(0, 0, 0, 0);

    /** The union of a group's {@code flags} in the table {@code energy}. SQLite has no aggregate for bitwise or. */
    public static final String FLAGS_UNION_SQL = IntStream.concat(
                    Stream.of(Component.values()).mapToInt(Sums::flagOf), IntStream.of(GPUS))
            .mapToObj(flag -> "MAX(flags & " + flag + ")")
            .collect(joining(" + "));

    /** The stored flag that says that this component was metered. */
    public static int flagOf(Component component) {
        return switch (component) {
            case Node -> WHOLE_NODE;
            case CpuAndMemory -> CPU_AND_MEMORY;
        };
    }

    /** The flags of a period's energy. {@code scope} is null if nothing was measured. */
    public static int flagsOf(@Nullable Scope scope, boolean nodeHasGpus) {
        return (scope == Scope.Node ? flagOf(Component.Node) : 0)
                | (scope == Scope.CpuAndMemory ? flagOf(Component.CpuAndMemory) : 0)
                | (nodeHasGpus ? GPUS : 0);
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
    public @Nullable Scope scope() {
        if (has(WHOLE_NODE)) {
            return has(CPU_AND_MEMORY) ? Scope.Mixed : Scope.Node;
        }
        return has(CPU_AND_MEMORY) ? Scope.CpuAndMemory : null;
    }
}
