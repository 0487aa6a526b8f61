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
 * The point on one GPU's energy counter up to which its energy has been given to holders, and who has held the GPU since.
 * Two cursors go in, and the energy between them comes out, by holder.
 *
 * <p>A GPU can be read less often than its holders are looked up, so a cursor collects holders until the counter moves.
 *
 * @param watts the GPU's power at that point
 * @param fractions each holder's fraction of the GPU at that point. Null if the holders were not known
 * @param fractionSums each holder's fractions, added up over the lookups from that point on that found any holder
 * @param zeroUtilization at every observation from that point on
 */
public record GpuCursor(
        double joules,
        double gapSeconds,
        long untilNanos,
        double watts,
        @Nullable Map<String, EnergyShare> fractions,
        Map<String, EnergyShare> fractionSums,
        boolean zeroUtilization) {
    private static final Map<String, EnergyShare> UNKNOWN_HOLDER = Map.of(EnergyShare.UNASSIGNED, EnergyShare.of(1, 0));

    /** If the holders changed within a longer time, it matters when they did. */
    private static final double LONGEST_EXACT_SECONDS = 15;

    /** Energy from a longer absence of the agent would be filed under the wrong time. */
    private static final double LONGEST_BRIDGE_SECONDS = 900;

    /** An idle GPU's power varies by less than this. */
    private static final double IDLE_FACTOR = 1.25;

    static GpuCursor of(GpuReport gpu, @Nullable GpuHolding holding) {
        EnergyCounter.State counter = gpu.counter();
        Map<String, EnergyShare> fractions = holding == null ? null : fractionsOf(gpu, holding);
        return new GpuCursor(
                counter.joules(),
                counter.gapSeconds(),
                counter.countedUntilNanos(),
                requireNonNullElse(gpu.watts(), 0.0),
                fractions,
                holding == null || holding.holders().isEmpty() ? Map.of() : requireNonNull(fractions),
                Objects.equals(gpu.utilization(), 0.0));
    }

    /**
     * Each holder's fraction of the GPU, as shares of one joule. What nobody holds is unassigned: idle if the GPU does no
     * work, and otherwise active.
     *
     * @param holding null if the holders are not known
     */
    static Map<String, EnergyShare> fractionsOf(GpuReport gpu, @Nullable GpuHolding holding) {
        if (holding == null) {
            return UNKNOWN_HOLDER;
        }
        Map<String, EnergyShare> fractions = new HashMap<>();
        holding.holders()
                .forEach(holder -> fractions.put(
                        holder.uid(), new EnergyShare(holder.fraction(), 0, false, false, holding.shared(), 0)));
        double unheld = 1 - EnergyShare.joules(fractions);
        if (unheld > 1e-9) {
            fractions.put(EnergyShare.UNASSIGNED, gpu.busy() ? EnergyShare.of(unheld, 0) : EnergyShare.of(0, unheld));
        }
        return fractions;
    }

    boolean hasSameCounterAs(GpuCursor now) {
        return untilNanos == now.untilNanos && joules == now.joules;
    }

    /** Adds the holders and the utilisation of an observation at which the counter has not moved. */
    GpuCursor withHoldersOf(GpuCursor now) {
        return new GpuCursor(
                joules,
                gapSeconds,
                untilNanos,
                watts,
                fractions,
                EnergyShare.sum(fractionSums, now.fractionSums),
                zeroUtilization && now.zeroUtilization);
    }

    /**
     * The GPU's energy from this cursor to {@code now}, by holder. Empty if the counter jumped by more than recent use
     * explains, as when it catches up with an earlier process's total.
     *
     * @param agentWasAway for some of that time, so holders may have come and gone
     */
    Optional<Map<String, EnergyShare>> energyByHolderUntil(GpuCursor now, boolean agentWasAway) {
        double used = now.joules - joules;
        double seconds = MonotonicClock.seconds(now.untilNanos - untilNanos);
        if (used == 0) {
            return Optional.of(Map.of());
        } else if (used < 0 || used > seconds * Component.Gpu.maxWatts() || seconds > LONGEST_BRIDGE_SECONDS) {
            return Optional.empty();
        }
        Map<String, EnergyShare> shares = new HashMap<>(proportionsUntil(now, agentWasAway, seconds));
        double scale = used / EnergyShare.joules(shares);
        boolean severalPods = shares.keySet().stream()
                        .filter(key -> !key.equals(EnergyShare.UNASSIGNED))
                        .count()
                > 1;
        boolean estimated = severalPods && seconds > LONGEST_EXACT_SECONDS;
        boolean unused = zeroUtilization && now.zeroUtilization && !agentWasAway;
        shares.replaceAll((key, share) -> new EnergyShare(
                share.activeJoules() * scale,
                share.idleJoules() * scale,
                false,
                false,
                share.estimated() || estimated,
                unused ? share.activeJoules() * scale : 0));
        return Optional.of(shares);
    }

    /**
     * The proportions in which to divide the energy. A pod holds a GPU from before it starts to use it until it has
     * stopped, so if any lookup found holders, all the energy is theirs.
     */
    private Map<String, EnergyShare> proportionsUntil(GpuCursor now, boolean agentWasAway, double seconds) {
        Map<String, EnergyShare> holders = EnergyShare.sum(fractionSums, now.fractionSums);
        if (agentWasAway && seconds > LONGEST_EXACT_SECONDS && !Objects.equals(fractions, now.fractions)) {
            return UNKNOWN_HOLDER;
        } else if (!holders.isEmpty()) {
            return holders;
        }
        boolean workedMeanwhile = agentWasAway && now.joules - joules > IDLE_FACTOR * watts * seconds;
        return now.fractions == null || workedMeanwhile ? UNKNOWN_HOLDER : now.fractions;
    }
}
