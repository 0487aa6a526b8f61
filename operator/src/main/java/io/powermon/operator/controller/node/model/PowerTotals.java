package io.powermon.operator.controller.node.model;

import io.powermon.api.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sums over some nodes. */
public final class PowerTotals {
    private static final int STANDINGS = ReadingState.values().length;

    private final int[] counts = new int[STANDINGS];
    private final int total;
    private long wholeNodeWatts;
    private long cpuAndMemoryWatts;
    private long joules;
    private int restarts;

    private PowerTotals(List<NodeState> members) {
        total = members.size();
        members.forEach(this::add);
    }

    public static PowerTotals of(List<NodeState> members) {
        return new PowerTotals(members);
    }

    @SuppressWarnings("EnumOrdinal") // an EnumMap would box a count for every node in every pass
    private void add(NodeState member) {
        counts[member.standing().ordinal()]++;
        joules += member.joulesSinceJoining();
        restarts += member.restarts();
        if (member.standing() == ReadingState.WHOLE_NODE) {
            wholeNodeWatts += member.watts();
        } else {
            cpuAndMemoryWatts += member.watts();
        }
    }

    @SuppressWarnings("EnumOrdinal")
    public int count(ReadingState standing) {
        return counts[standing.ordinal()];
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
