package io.powermon.ledger.db.schema;

/** A kind of subject. Spelled as in a report's {@code by}. */
public enum Dimension {
    namespace(0),
    workload(2),
    node(4),
    monitor(6);

    private final int series;

    Dimension(int series) {
        this.series = series;
    }

    public int quarterSeries() {
        return series;
    }

    public int daySeries() {
        return series + 1;
    }

    /** Whether its subjects are made of whole nodes. */
    public boolean isOfNodes() {
        return this == node || this == monitor;
    }
}
