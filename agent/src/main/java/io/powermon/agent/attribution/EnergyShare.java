package io.powermon.agent.attribution;

import java.util.HashMap;
import java.util.Map;

/**
 * The energy of a pod, of the system or of nobody, before it is rounded to whole joules.
 *
 * @param unusedJoules the part of {@code activeJoules} that GPUs drew while they did nothing
 */
public record EnergyShare(
        double activeJoules,
        double idleJoules,
        boolean partial,
        boolean ended,
        boolean estimated,
        double unusedJoules) {
    // Keys beside the pods' UIDs.
    static final String SYSTEM = "system";
    static final String UNASSIGNED = "unassigned";

    static final EnergyShare NONE = of(0, 0);

    static EnergyShare of(double activeJoules, double idleJoules) {
        return new EnergyShare(activeJoules, idleJoules, false, false, false, 0);
    }

    static Map<String, EnergyShare> sum(Map<String, EnergyShare> earlier, Map<String, EnergyShare> later) {
        Map<String, EnergyShare> sums = new HashMap<>(earlier);
        later.forEach((key, share) -> sums.merge(key, share, EnergyShare::plus));
        return sums;
    }

    static double joules(Map<String, EnergyShare> shares) {
        return shares.values().stream().mapToDouble(share -> share.joules()).sum();
    }

    double joules() {
        return activeJoules + idleJoules;
    }

    EnergyShare plus(EnergyShare later) {
        return new EnergyShare(
                activeJoules + later.activeJoules,
                idleJoules + later.idleJoules,
                partial || later.partial,
                later.ended,
                estimated || later.estimated,
                unusedJoules + later.unusedJoules);
    }

    EnergyShare part(double fraction, boolean isLast) {
        return new EnergyShare(
                activeJoules * fraction,
                idleJoules * fraction,
                partial,
                ended && isLast,
                estimated,
                unusedJoules * fraction);
    }

    EnergyShare asPartial() {
        return new EnergyShare(activeJoules, idleJoules, true, ended, estimated, unusedJoules);
    }
}
