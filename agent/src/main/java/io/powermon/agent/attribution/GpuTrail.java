package io.powermon.agent.attribution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.agent.sampling.gpu.GpuHolding;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.integration.EnergyCounter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows one GPU's total and its holders, and says whose the energy is each time that the total grows.
 *
 * @param watts its power when the total last moved
 * @param first how one joule would have been divided then. Null if the holders were not known
 * @param held the sum of those divisions since then, over the observations at which it had a holder
 * @param unused its utilisation was 0 at each observation since then
 */
public record GpuTrail(
        double joules,
        double gapSeconds,
        long untilNanos,
        double watts,
        @Nullable Map<String, EnergyShare> first,
        Map<String, EnergyShare> held,
        boolean unused) {
    private static final Map<String, EnergyShare> UNKNOWN = Map.of(EnergyShare.UNASSIGNED, EnergyShare.of(1, 0));

    /** If the holders changed within a longer time, it matters when they did. */
    private static final double LONGEST_EXACT_SECONDS = 15;

    /** Energy from a longer absence of the agent would be filed under the wrong time. */
    private static final double LONGEST_BRIDGE_SECONDS = 900;

    /** An idle GPU's power varies by less than this. */
    private static final double IDLE_FACTOR = 1.25;

    static GpuTrail of(GpuReport gpu, @Nullable GpuHolding holding) {
        EnergyCounter.State counter = gpu.counter();
        Map<String, EnergyShare> split = holding == null ? null : split(gpu, holding);
        return new GpuTrail(
                counter.joules(),
                counter.gapSeconds(),
                counter.countedUntilNanos(),
                requireNonNullElse(gpu.watts(), 0.0),
                split,
                holding == null || holding.holders().isEmpty() ? Map.of() : requireNonNull(split),
                Objects.equals(gpu.utilization(), 0.0));
    }

    /**
     * How one joule is divided. What nobody holds is idle only if the GPU does no work.
     *
     * @param holding null if the holders are not known
     */
    static Map<String, EnergyShare> split(GpuReport gpu, @Nullable GpuHolding holding) {
        if (holding == null) {
            return UNKNOWN;
        }
        Map<String, EnergyShare> split = new HashMap<>();
        holding.holders()
                .forEach(holder -> split.put(
                        holder.uid(), new EnergyShare(holder.fraction(), 0, false, false, holding.shared(), 0)));
        double unheld = 1 - EnergyShare.joules(split);
        if (unheld > 1e-9) {
            split.put(EnergyShare.UNASSIGNED, gpu.busy() ? EnergyShare.of(unheld, 0) : EnergyShare.of(0, unheld));
        }
        return split;
    }

    boolean isWhere(GpuTrail now) {
        return untilNanos == now.untilNanos && joules == now.joules;
    }

    /** For an observation at which the total has not moved. */
    GpuTrail seeing(GpuTrail now) {
        return new GpuTrail(
                joules, gapSeconds, untilNanos, watts, first, EnergyShare.sum(held, now.held), unused && now.unused);
    }

    /**
     * Divides the energy up to {@code now}. Empty if the total made a jump that is no recent use, as when it catches up
     * with an earlier process's.
     *
     * @param unseen the agent was away for some of the time
     */
    Optional<Map<String, EnergyShare>> sharesUntil(GpuTrail now, boolean unseen) {
        double used = now.joules - joules;
        double seconds = MonotonicClock.seconds(now.untilNanos - untilNanos);
        if (used == 0) {
            return Optional.of(Map.of());
        } else if (used < 0 || used > seconds * Component.Gpu.maxWatts() || seconds > LONGEST_BRIDGE_SECONDS) {
            return Optional.empty();
        }
        Map<String, EnergyShare> shares = new HashMap<>(weightsUntil(now, unseen, seconds));
        double scale = used / EnergyShare.joules(shares);
        boolean severalPods = shares.keySet().stream()
                        .filter(key -> !key.equals(EnergyShare.UNASSIGNED))
                        .count()
                > 1;
        boolean estimated = severalPods && seconds > LONGEST_EXACT_SECONDS;
        boolean didNothing = unused && now.unused && !unseen;
        shares.replaceAll((key, share) -> new EnergyShare(
                share.activeJoules() * scale,
                share.idleJoules() * scale,
                false,
                false,
                share.estimated() || estimated,
                didNothing ? share.activeJoules() * scale : 0));
        return Optional.of(shares);
    }

    /** A pod holds a GPU before it starts to use it, and until it has stopped. So if there was a holder, the energy is its. */
    private Map<String, EnergyShare> weightsUntil(GpuTrail now, boolean unseen, double seconds) {
        Map<String, EnergyShare> holders = EnergyShare.sum(held, now.held);
        if (unseen && seconds > LONGEST_EXACT_SECONDS && !Objects.equals(first, now.first)) {
            return UNKNOWN;
        } else if (!holders.isEmpty()) {
            return holders;
        }
        boolean usedUnseen = unseen && now.joules - joules > IDLE_FACTOR * watts * seconds;
        return now.first == null || usedUnseen ? UNKNOWN : now.first;
    }
}
