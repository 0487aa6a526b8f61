package io.powermon.agent.attribution;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.EnergyCounter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides GPU energy by who holds each GPU. It keeps what each holder's GPUs have used and has not been charged yet.
 *
 * @param last each GPU when its total last moved
 * @param uncharged by pod UID. Under {@link EnergyShare#UNASSIGNED}, idle is nobody's, and active is of unknown holders
 * @param freshJoules the part of that which came since the last charge
 * @param partial some GPU had a gap since the last charge
 * @param running the pods that hold a GPU now
 */
public record GpuHolderWeights(
        Map<String, LastSeen> last,
        Map<String, EnergyShare> uncharged,
        double freshJoules,
        boolean partial,
        Set<String> running)
        implements AttributionPolicy {
    static final GpuHolderWeights NONE = new GpuHolderWeights(Map.of(), Map.of(), 0, false, Set.of());

    /** Over a longer time, pods can have come and gone unseen. */
    private static final double LONGEST_UNSEEN_SECONDS = 90;

    /** Energy from a longer absence of the agent would be filed under the wrong time. */
    private static final double LONGEST_BRIDGE_SECONDS = 900;

    /** {@code split} divides one joule, and is null if the holders were not known. */
    public record LastSeen(
            double joules,
            double gapSeconds,
            long untilNanos,
            @Nullable Map<String, EnergyShare> split) {}

    GpuHolderWeights observe(GpuSnapshot gpus, Map<String, GpuHolding> holdings, boolean sameBoot) {
        Map<String, LastSeen> seen = new HashMap<>();
        Map<String, EnergyShare> used = new HashMap<>();
        boolean gap = !sameBoot;
        for (GpuReport gpu : gpus.gpus()) {
            EnergyCounter.State counter = gpu.counter();
            var now = new LastSeen(
                    counter.joules(), counter.gapSeconds(), counter.countedUntilNanos(), split(holdings.get(gpu.id())));
            LastSeen before = sameBoot ? last.getOrDefault(gpu.id(), now) : now;
            boolean unmoved = before.untilNanos == now.untilNanos && before.joules == now.joules;
            seen.put(gpu.id(), unmoved ? before : now);
            boolean counted = addUse(before, now, used);
            gap |= gpu.countsApart()
                    && (!counted
                            || now.gapSeconds - before.gapSeconds > MeterInterval.SMALLEST_GAP_SECONDS
                            || (gpu.watts() == null && now.joules == 0));
        }
        Set<String> holders = holdings.values().stream()
                .flatMap(holding -> holding.holders().stream())
                .map(GpuHolding.Holder::uid)
                .collect(toSet());
        return new GpuHolderWeights(
                seen, EnergyShare.sum(uncharged, used), freshJoules + joules(used), partial || gap, holders);
    }

    private static @Nullable Map<String, EnergyShare> split(@Nullable GpuHolding holding) {
        if (holding == null) {
            return null;
        }
        Map<String, EnergyShare> split = new HashMap<>();
        holding.holders()
                .forEach(holder ->
                        split.put(holder.uid(), new EnergyShare(holder.fraction(), 0, false, false, holding.shared())));
        double unheld = 1 - joules(split);
        if (unheld > 1e-9) {
            split.put(EnergyShare.UNASSIGNED, EnergyShare.of(0, unheld));
        }
        return split;
    }

    /** Returns false if the total made a jump that is no recent use, as when it catches up with an earlier process's. */
    private static boolean addUse(LastSeen before, LastSeen now, Map<String, EnergyShare> used) {
        double joules = now.joules - before.joules;
        double seconds = MonotonicClock.seconds(now.untilNanos - before.untilNanos);
        if (joules == 0) {
            return true;
        } else if (joules < 0 || joules > seconds * Component.Gpu.maxWatts() || seconds > LONGEST_BRIDGE_SECONDS) {
            return false;
        }
        List<Map<String, EnergyShare>> splits = splitsBetween(before.split, now.split, seconds);
        for (Map<String, EnergyShare> split : splits) {
            split.forEach(
                    (key, share) -> used.merge(key, share.part(joules / splits.size(), false), EnergyShare::plus));
        }
        return true;
    }

    /**
     * A pod holds a GPU before it starts to use it, and until it has stopped. So in an interval in which a holder came or
     * went, the energy is the holder's. If one holder followed another, they take half each.
     */
    private static List<Map<String, EnergyShare>> splitsBetween(
            @Nullable Map<String, EnergyShare> before, @Nullable Map<String, EnergyShare> now, double seconds) {
        List<Map<String, EnergyShare>> held = Stream.of(before, now)
                .filter(split -> split != null && !split.keySet().equals(Set.of(EnergyShare.UNASSIGNED)))
                .toList();
        boolean unseenChange = seconds > LONGEST_UNSEEN_SECONDS && !Objects.equals(before, now);
        if (unseenChange || (held.isEmpty() && now == null)) {
            return List.of(Map.of(EnergyShare.UNASSIGNED, EnergyShare.of(1, 0)));
        }
        return held.isEmpty() ? List.of(requireNonNull(now)) : held;
    }

    private static double joules(Map<String, EnergyShare> shares) {
        return shares.values().stream().mapToDouble(EnergyShare::joules).sum();
    }

    double unchargedJoules() {
        return joules(uncharged);
    }

    /** The uncharged energy of the pods that still hold a GPU, which alone can wait. */
    double deferrableJoules() {
        return running.stream()
                .mapToDouble(
                        pod -> uncharged.getOrDefault(pod, EnergyShare.NONE).joules())
                .sum();
    }

    /** What cannot wait comes first. The holders, and not the caller, decide what is idle. */
    @Override
    public Map<String, EnergyShare> divide(double activeJoules, double idleJoules, boolean unmeasured) {
        double joules = activeJoules + idleJoules;
        double deferrable = deferrableJoules();
        double due = unchargedJoules() - deferrable;
        double ofDue = due <= joules ? 1 : joules / due;
        double ofDeferrable = deferrable <= 0 ? 0 : Math.max(0, Math.min(1, (joules - due) / deferrable));
        Map<String, EnergyShare> shares = new HashMap<>(uncharged);
        shares.replaceAll((key, share) -> share.part(running.contains(key) ? ofDeferrable : ofDue, false));
        return shares;
    }

    /** The weights to go on with once these shares are charged. At most {@code mostJoules} stay uncharged. */
    GpuHolderWeights after(Map<String, EnergyShare> charged, double mostJoules) {
        double left = unchargedJoules() - joules(charged);
        double kept = left > mostJoules ? mostJoules / left : 1;
        Map<String, EnergyShare> rest = new HashMap<>();
        uncharged.forEach((key, share) -> {
            double joules =
                    share.joules() - charged.getOrDefault(key, EnergyShare.NONE).joules();
            if (joules > 1e-3) {
                rest.put(key, share.part(kept * joules / share.joules(), false));
            }
        });
        return new GpuHolderWeights(last, rest, 0, left > mostJoules + 1, running);
    }
}
