package io.powermon.agent.attribution;

/** The energy of a pod, of the system or of nobody, before it is rounded to whole joules. */
public record EnergyShare(double activeJoules, double idleJoules, boolean partial, boolean ended) {
    // Keys beside the pods' UIDs.
    static final String SYSTEM = "system";
    static final String UNASSIGNED = "unassigned";

    EnergyShare plus(EnergyShare later) {
        return new EnergyShare(
                activeJoules + later.activeJoules,
                idleJoules + later.idleJoules,
                partial || later.partial,
                later.ended);
    }

    EnergyShare part(double fraction, boolean isLast) {
        return new EnergyShare(activeJoules * fraction, idleJoules * fraction, partial, ended && isLast);
    }
}
