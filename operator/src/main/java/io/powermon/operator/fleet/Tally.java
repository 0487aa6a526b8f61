package io.powermon.operator.fleet;

import io.powermon.api.Scope;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sums over some nodes. */
public record Tally(Map<Standing, Integer> counts, long wholeNodeWatts, long cpuAndMemoryWatts) {
    public static Tally of(List<Member> members) {
        Map<Standing, Integer> counts = new EnumMap<>(Standing.class);
        long wholeNode = 0;
        long cpuAndMemory = 0;
        for (Member member : members) {
            counts.merge(member.standing(), 1, Integer::sum);
            if (member.standing() == Standing.WHOLE_NODE) {
                wholeNode += member.watts();
            } else {
                cpuAndMemory += member.watts();
            }
        }
        return new Tally(counts, wholeNode, cpuAndMemory);
    }

    public int count(Standing standing) {
        return counts.getOrDefault(standing, 0);
    }

    public int total() {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    public int measured() {
        return count(Standing.WHOLE_NODE) + count(Standing.CPU_AND_MEMORY);
    }

    /** False while some node might be either fresh or long dead. No sum can be stated then. */
    public boolean isSettled() {
        return count(Standing.UNCONFIRMED) == 0;
    }

    public @Nullable Long watts() {
        return measured() == 0 ? null : wholeNodeWatts + cpuAndMemoryWatts;
    }

    public @Nullable Scope scope() {
        if (count(Standing.CPU_AND_MEMORY) == 0) {
            return measured() == 0 ? null : Scope.Node;
        }
        return count(Standing.WHOLE_NODE) == 0 ? Scope.CpuAndMemory : Scope.Mixed;
    }
}
