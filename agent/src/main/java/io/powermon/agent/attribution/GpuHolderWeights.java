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
 * Divides GPU energy by who holds each GPU. It keeps what each holder's GPUs have used and has not been charged yet.
 *
 * @param trails by the GPU's id
 * @param uncharged by pod UID. Under {@link EnergyShare#UNASSIGNED}, idle is nobody's, and active is of unknown holders
 * @param freshJoules the part of that which came since the last charge
 * @param partial some GPU had a gap since the last charge
 * @param running the pods that hold a GPU now
 * @param unread the GPUs whose total has not moved since the last charge
 */
public record GpuHolderWeights(
        Map<String, GpuTrail> trails,
        Map<String, EnergyShare> uncharged,
        double freshJoules,
        boolean partial,
        Set<String> running,
        Set<String> unread) {
    static final GpuHolderWeights NONE = new GpuHolderWeights(Map.of(), Map.of(), 0, false, Set.of(), Set.of());

    /** {@code unseen} says that the agent was away before this observation. */
    GpuHolderWeights observe(GpuSnapshot gpus, Map<String, GpuHolding> holdings, boolean sameBoot, boolean unseen) {
        Map<String, GpuTrail> next = new HashMap<>();
        Map<String, EnergyShare> used = Map.of();
        Set<String> stillUnread = new HashSet<>();
        boolean gap = !sameBoot;
        for (GpuReport gpu : gpus.gpus()) {
            GpuTrail now = GpuTrail.of(gpu, holdings.get(gpu.id()));
            GpuTrail before = sameBoot ? trails.get(gpu.id()) : null;
            if (before != null && before.isWhere(now)) {
                now = before.seeing(now);
                if (gpu.watts() != null && unread.contains(gpu.id())) {
                    stillUnread.add(gpu.id());
                }
            } else if (before != null) {
                Optional<Map<String, EnergyShare>> shares = before.sharesUntil(now, unseen);
                used = EnergyShare.sum(used, shares.orElse(Map.of()));
                gap |= gpu.countsApart()
                        && (shares.isEmpty()
                                || now.gapSeconds() - before.gapSeconds() > MeterInterval.SMALLEST_GAP_SECONDS);
            }
            gap |= gpu.countsApart() && gpu.watts() == null && now.joules() == 0;
            next.put(gpu.id(), now);
        }
        return new GpuHolderWeights(
                next,
                EnergyShare.sum(uncharged, used),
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

    /** The GPUs' power when their totals last moved. */
    double latestWatts() {
        return trails.values().stream().mapToDouble(GpuTrail::watts).sum();
    }

    double unchargedJoules() {
        return EnergyShare.joules(uncharged);
    }

    /** The uncharged energy of the pods that still hold a GPU, which alone can wait. */
    double deferrableJoules() {
        return joulesOf(running, uncharged);
    }

    private static double joulesOf(Collection<String> keys, Map<String, EnergyShare> shares) {
        return keys.stream()
                .mapToDouble(key -> shares.getOrDefault(key, EnergyShare.NONE).joules())
                .sum();
    }

    /** The pods that hold no GPU any more, and have energy yet to be charged. */
    List<String> endedHolders() {
        return uncharged.keySet().stream()
                .filter(key -> !key.equals(EnergyShare.UNASSIGNED) && !running.contains(key))
                .toList();
    }

    /** Takes this much from the uncharged energy. */
    Map<String, EnergyShare> divide(double joules) {
        return take(joules, uncharged);
    }

    /** Ended holders come first, since their period waits for them, and running ones last. */
    private Map<String, EnergyShare> take(double joules, Map<String, EnergyShare> from) {
        Map<String, EnergyShare> shares = new HashMap<>(from);
        double left = joules;
        for (Collection<String> keys : List.of(endedHolders(), List.of(EnergyShare.UNASSIGNED), running)) {
            double owed = joulesOf(keys, from);
            double part = owed <= left ? 1 : left / owed;
            keys.forEach(key -> shares.computeIfPresent(key, (same, share) -> share.part(part, false)));
            left = Math.max(0, left - owed);
        }
        return shares;
    }

    /** The weights to go on with once these shares are charged. At most {@code mostJoules} stay uncharged. */
    GpuHolderWeights after(Map<String, EnergyShare> charged, double mostJoules) {
        Map<String, EnergyShare> left = new HashMap<>();
        uncharged.forEach((key, share) -> {
            double joules =
                    share.joules() - charged.getOrDefault(key, EnergyShare.NONE).joules();
            if (joules > 1e-3) {
                left.put(key, share.part(joules / share.joules(), false));
            }
        });
        Map<String, EnergyShare> kept = take(mostJoules, left);
        kept.values().removeIf(share -> share.joules() == 0);
        return new GpuHolderWeights(
                trails, kept, 0, EnergyShare.joules(left) > mostJoules + 1, running, Set.copyOf(trails.keySet()));
    }
}
