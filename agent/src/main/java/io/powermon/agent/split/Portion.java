package io.powermon.agent.split;

/** The energy of a pod, of the system or of nobody, before it is rounded to whole joules. */
record Portion(double activeJoules, double idleJoules, boolean partial, boolean ended) {
    // Keys beside the pods' UIDs.
    static final String SYSTEM = "system";
    static final String UNASSIGNED = "unassigned";

    Portion plus(Portion later) {
        return new Portion(
                activeJoules + later.activeJoules,
                idleJoules + later.idleJoules,
                partial || later.partial,
                later.ended);
    }

    Portion part(double share, boolean isLast) {
        return new Portion(activeJoules * share, idleJoules * share, partial, ended && isLast);
    }
}
