package io.powermon.ledger.db.schema;

/** What energy is grouped by. Spelled as in a report's {@code by}. */
public enum Dimension {
    namespace(0),
    workload(2),
    node(4),
    monitor(6);

    /** Stored, in each group's label and as a part of each {@link Series#number}. */
    final int number;

    Dimension(int number) {
        this.number = number;
    }

    /** Whether its groups are made of whole nodes. */
    public boolean isOfNodes() {
        return this == node || this == monitor;
    }
}
