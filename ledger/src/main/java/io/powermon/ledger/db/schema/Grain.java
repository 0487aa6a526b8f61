package io.powermon.ledger.db.schema;

/** How much time one row of the table {@code energy} covers. */
public enum Grain {
    QUARTER(0),
    DAY(1);

    /** Stored, as a part of each {@link Series#number}. */
    final int number;

    Grain(int number) {
        this.number = number;
    }
}
