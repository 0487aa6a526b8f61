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
 */
public record GpuTrail(
        double joules,
        double gapSeconds,
        long untilNanos,
        double watts,
        @Nullable Map<String, EnergyShare> first,
        Map<String, EnergyShare> held) {
    private static final Map<String, EnergyShare> UNKNOWN = Map.of(EnergyShare.UNASSIGNED, EnergyShare.of(1, 0));

    /** If the agent was away for longer and the holders changed, the moment of the change matters too much. */
    private static final double LONGEST_UNSEEN_SECONDS = 90;

    /** Energy from a longer absence of the agent would be filed under the wrong time. */
    private static final double LONGEST_BRIDGE_SECONDS = 900;

    /** An idle GPU's power varies by less than this. */
    private static final double IDLE_FACTOR = 1.25;

    static GpuTrail of(GpuReport gpu, @Nullable GpuHolding holding) {
        EnergyCounter.State counter = gpu.counter();
        Map<String, EnergyShare> split = holding == null ? null : split(holding);
        return new GpuTrail(
                counter.joules(),
                counter.gapSeconds(),
                counter.countedUntilNanos(),
                requireNonNullElse(gpu.watts(), 0.0),
                split,
                holding == null || holding.holders().isEmpty() ? Map.of() : requireNonNull(split));
    }

    private static Map<String, EnergyShare> split(GpuHolding holding) {
        Map<String, EnergyShare> split = new HashMap<>();
        holding.holders()
                .forEach(holder ->
                        split.put(holder.uid(), new EnergyShare(holder.fraction(), 0, false, false, holding.shared())));
        double unheld = 1 - EnergyShare.joules(split);
        if (unheld > 1e-9) {
            split.put(EnergyShare.UNASSIGNED, EnergyShare.of(0, unheld));
        }
        return split;
    }

    boolean isWhere(GpuTrail now) {
        return untilNanos == now.untilNanos && joules == now.joules;
    }

    /** For an observation at which the total has not moved. */
    GpuTrail seeing(GpuTrail now) {
        return new GpuTrail(joules, gapSeconds, untilNanos, watts, first, EnergyShare.sum(held, now.held));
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
        shares.replaceAll((key, share) -> share.part(scale, false));
        return Optional.of(shares);
    }

    /** A pod holds a GPU before it starts to use it, and until it has stopped. So if there was a holder, the energy is its. */
    private Map<String, EnergyShare> weightsUntil(GpuTrail now, boolean unseen, double seconds) {
        Map<String, EnergyShare> holders = EnergyShare.sum(held, now.held);
        if (unseen && seconds > LONGEST_UNSEEN_SECONDS && !Objects.equals(first, now.first)) {
            return UNKNOWN;
        } else if (!holders.isEmpty()) {
            return holders;
        }
        boolean usedUnseen = unseen && now.joules - joules > IDLE_FACTOR * watts * seconds;
        return now.first == null || usedUnseen ? UNKNOWN : now.first;
    }
}
