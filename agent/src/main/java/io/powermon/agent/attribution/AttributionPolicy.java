package io.powermon.agent.attribution;

import java.util.Map;

/** A rule for dividing a component's energy, with the evidence that it goes by. */
interface AttributionPolicy {
    AttributionPolicy UNASSIGNED =
            (active, idle, partial) -> Map.of(EnergyShare.UNASSIGNED, EnergyShare.of(active, idle));

    /**
     * Returns shares that add up to the energy, by pod UID, {@link EnergyShare#SYSTEM} or {@link EnergyShare#UNASSIGNED}.
     *
     * @param partial some of the time went unmeasured
     */
    Map<String, EnergyShare> divide(double activeJoules, double idleJoules, boolean partial);
}
