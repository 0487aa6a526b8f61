package io.powermon.agent.attribution;

import static java.util.stream.Collectors.toSet;

import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * GPU energy that the BMC has not shown yet, by holder. The GPUs' counters add to it, and {@link GpuAttribution} takes
 * from it as the node's reading shows that energy.
 *
 * @param cursors by the GPU's id
 * @param byHolder by pod UID. Under {@link EnergyShare#UNASSIGNED}, idle is of GPUs that nobody held, and active is of
 *     those whose holders were not known
 * @param freshJoules the part of it that came since the last charge
 * @param partial some GPU had a gap since the last charge
 * @param currentHolders the pods that hold a GPU now
 * @param unreadGpus the GPUs whose counter has not moved since the last charge
 */
public record PendingGpuEnergy(
        Map<String, GpuCursor> cursors,
        Map<String, EnergyShare> byHolder,
        double freshJoules,
        boolean partial,
        Set<String> currentHolders,
        Set<String> unreadGpus) {
    static final PendingGpuEnergy NONE = new PendingGpuEnergy(Map.of(), Map.of(), 0, false, Set.of(), Set.of());

    /** Adds what each GPU's counter has gained since the last observation. */
    PendingGpuEnergy observe(
            GpuSnapshot gpus, Map<String, GpuHolding> holdings, boolean sameBoot, boolean agentWasAway) {
        Map<String, GpuCursor> next = new HashMap<>();
        Map<String, EnergyShare> used = Map.of();
        Set<String> stillUnread = new HashSet<>();
        boolean gap = !sameBoot;
        for (GpuReport gpu : gpus.gpus()) {
            GpuCursor now = GpuCursor.of(gpu, holdings.get(gpu.id()));
            GpuCursor before = sameBoot ? cursors.get(gpu.id()) : null;
            if (before != null && before.hasSameCounterAs(now)) {
                now = before.withHoldersOf(now);
                if (gpu.watts() != null && unreadGpus.contains(gpu.id())) {
                    stillUnread.add(gpu.id());
                }
            } else if (before != null) {
                Optional<Map<String, EnergyShare>> shares = before.energyByHolderUntil(now, agentWasAway);
                used = EnergyShare.sum(used, shares.orElse(Map.of()));
                gap |= gpu.countsApart()
                        && (shares.isEmpty()
                                || now.gapSeconds() - before.gapSeconds() > MeterInterval.SMALLEST_GAP_SECONDS);
            }
            gap |= gpu.countsApart() && gpu.watts() == null && now.joules() == 0;
            next.put(gpu.id(), now);
        }
        return new PendingGpuEnergy(
                next,
                EnergyShare.sum(byHolder, used),
                freshJoules + EnergyShare.joules(used),
                partial || gap,
                holdersIn(holdings),
                stillUnread);
    }

    static Set<String> holdersIn(Map<String, GpuHolding> holdings) {
        return holdings.values().stream()
                .flatMap(holding -> holding.holders().stream())
                .map(GpuHolding.Holder::uid)
                .collect(toSet());
    }

    /** The GPUs' power when their counters last moved. */
    double latestWatts() {
        return cursors.values().stream().mapToDouble(GpuCursor::watts).sum();
    }

    double joules() {
        return EnergyShare.joules(byHolder);
    }

    /** The part of the current holders. Only that can wait for the BMC, since an ended pod's period is about to close. */
    double deferrableJoules() {
        return joulesOf(currentHolders, byHolder);
    }

    private static double joulesOf(Collection<String> keys, Map<String, EnergyShare> shares) {
        return keys.stream()
                .mapToDouble(key -> shares.getOrDefault(key, EnergyShare.NONE).joules())
                .sum();
    }

    /** The pods that hold no GPU any more, and have energy yet to be charged. */
    List<String> endedHolders() {
        return byHolder.keySet().stream()
                .filter(key -> !key.equals(EnergyShare.UNASSIGNED) && !currentHolders.contains(key))
                .toList();
    }

    /** The shares to charge, if the node's reading shows this many joules. */
    Map<String, EnergyShare> sharesOf(double joules) {
        return take(joules, byHolder);
    }

    /** Ended holders come first, since their period waits for them, and current ones last. */
    private Map<String, EnergyShare> take(double joules, Map<String, EnergyShare> from) {
        Map<String, EnergyShare> shares = new HashMap<>(from);
        double left = joules;
        for (Collection<String> keys : List.of(endedHolders(), List.of(EnergyShare.UNASSIGNED), currentHolders)) {
            double owed = joulesOf(keys, from);
            double part = owed <= left ? 1 : left / owed;
            keys.forEach(key -> shares.computeIfPresent(key, (same, share) -> share.part(part, false)));
            left = Math.max(0, left - owed);
        }
        return shares;
    }

    /** What is still pending once these shares are charged. Any more than {@code mostJoules} is dropped. */
    PendingGpuEnergy minus(Map<String, EnergyShare> charged, double mostJoules) {
        Map<String, EnergyShare> left = new HashMap<>();
        byHolder.forEach((key, share) -> {
            double joules =
                    share.joules() - charged.getOrDefault(key, EnergyShare.NONE).joules();
            if (joules > 1e-3) {
                left.put(key, share.part(joules / share.joules(), false));
            }
        });
        Map<String, EnergyShare> kept = take(mostJoules, left);
        kept.values().removeIf(share -> share.joules() == 0);
        return new PendingGpuEnergy(
                cursors,
                kept,
                0,
                EnergyShare.joules(left) > mostJoules + 1,
                currentHolders,
                Set.copyOf(cursors.keySet()));
    }
}
