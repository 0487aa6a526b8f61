package io.powermon.agent.state.format;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.powermon.api.Scope;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far the node's energy has been divided, and among whom. Each field is explained at its counterpart in the package
 * {@code attribution}. Pods are keyed by UID, and GPUs by id.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredAttribution(
        @Nullable String bootId,
        long observedNanos,
        StoredCounter metered,
        long meteredUntilMillis,
        @Nullable Scope lastScope,
        CpuTime cpuTime,
        @Nullable Open open,
        Map<Scope, Idle> idle,
        Map<String, Name> names,
        @Nullable Gpus gpus) {

    public record CpuTime(
            @Nullable CgroupCounters last,
            Map<String, Long> pods,
            long system,
            long unassigned,
            Map<String, Long> latestUse,
            Set<String> undercharged) {}

    public record CgroupCounters(long nodeNanos, long allPodsNanos, Map<String, Long> byPod) {}

    public record Open(
            long fromMillis,
            long toMillis,
            double fromJoules,
            double toJoules,
            double measuredSeconds,
            String monitor,
            @Nullable Scope scope,
            boolean noBaseline,
            Map<String, Joules> shares,
            @Nullable OpenGpus gpu) {}

    public record OpenGpus(Map<String, Joules> shares, boolean partial) {}

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record Joules(
            double activeJoules,
            double idleJoules,
            boolean partial,
            boolean ended,
            boolean estimated,
            double unusedJoules) {}

    public record Idle(IdleWatts earlier, IdleWatts lately, long latelySinceMillis) {}

    public record IdleWatts(double watts, @Nullable Double busyShare, int restMinutes) {}

    public record Name(String namespace, String name) {}

    public record Gpus(
            Pending pending,
            double addedJoules,
            double watts,
            double peakWatts,
            double steadySeconds,
            @Nullable Double nonGpuWatts,
            @Nullable Idle idlePower) {}

    public record Pending(
            Map<String, Cursor> cursors,
            Map<String, Joules> byHolder,
            double freshJoules,
            boolean partial,
            Set<String> currentHolders,
            Set<String> unreadGpus) {}

    public record Cursor(
            double joules,
            double gapSeconds,
            long untilNanos,
            double watts,
            @Nullable Map<String, Joules> fractions,
            Map<String, Joules> fractionSums,
            boolean zeroUtilization) {}
}
