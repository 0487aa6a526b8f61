package io.powermon.operator.controller.node.model;

import io.powermon.api.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds up the power, energy and restarts of some nodes, and counts them by {@link ReadingState}. */
public final class PowerTotals {
    private static final int STATES = ReadingState.values().length;

    private final int[] counts = new int[STATES];
    private final int total;
    private long wholeNodeWatts;
    private long cpuAndMemoryWatts;
    private long joules;
    private int restarts;

    private PowerTotals(List<NodeState> nodes) {
        total = nodes.size();
        nodes.forEach(this::add);
    }

    public static PowerTotals of(List<NodeState> nodes) {
        return new PowerTotals(nodes);
    }

    @SuppressWarnings("EnumOrdinal") // an EnumMap would box a count for every node in every pass
    private void add(NodeState node) {
        counts[node.standing().ordinal()]++;
        joules += node.joulesSinceJoining();
        restarts += node.restarts();
        if (node.standing() == ReadingState.WHOLE_NODE) {
            wholeNodeWatts += node.watts();
        } else {
            cpuAndMemoryWatts += node.watts();
        }
    }

    @SuppressWarnings("EnumOrdinal")
    public int count(ReadingState readingState) {
        return counts[readingState.ordinal()];
    }

    public int total() {
        return total;
    }

    public int measured() {
        return count(ReadingState.WHOLE_NODE) + count(ReadingState.CPU_AND_MEMORY);
    }

    /** False while some node might be either fresh or long dead. No sum can be stated then. */
    public boolean isSettled() {
        return count(ReadingState.UNCONFIRMED) == 0;
    }

    public long wholeNodeWatts() {
        return wholeNodeWatts;
    }

    public long cpuAndMemoryWatts() {
        return cpuAndMemoryWatts;
    }

    public @Nullable Long watts() {
        return measured() == 0 ? null : wholeNodeWatts + cpuAndMemoryWatts;
    }

    /** Since each node joined its monitor. */
    public long joules() {
        return joules;
    }

    public int restarts() {
        return restarts;
    }

    public @Nullable Scope scope() {
        if (count(ReadingState.CPU_AND_MEMORY) == 0) {
            return measured() == 0 ? null : Scope.Node;
        }
        return count(ReadingState.WHOLE_NODE) == 0 ? Scope.CpuAndMemory : Scope.Mixed;
    }
}
