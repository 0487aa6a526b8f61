package io.powermon.ledger.db.schema;

import java.util.stream.Stream;

/**
 * The tables that sum energy, each by other keys. Each has quarter hours for a week and days for good, and some have
 * hours. A report reads the smallest that has what it groups and filters by.
 */
public enum EnergyTable {
    pod_energy(false, "node_state, workload, tenant", ""),
    workload_energy(true, "workload, tenant", ", gpu_unused"),
    tenant_energy(true, "tenant", ""),
    node_energy(true, "node_state", ", gpu_unused, measured_ms"),
    label_energy(true, "attribute, value", ", measured_ms, longest_ms");

    public final boolean hasHours;

    /** The columns of its primary key after {@code bucket}, with commas. */
    public final String keys;

    /** Its other columns, with commas. */
    public final String measures;

    EnergyTable(boolean hasHours, String keys, String ownMeasures) {
        this.hasHours = hasHours;
        this.keys = keys;
        measures = "active, idle, reserved, gpu_active, gpu_idle, flags" + ownMeasures;
    }

    public Stream<String> eachMeasure() {
        return Stream.of(measures.split(", ", -1));
    }
}
