package io.powermon.ledger.db.schema;

/** How much time a {@link Bucket} covers. The names are stored. */
public enum Grain {
    QUARTER,
    /** Less where hours are cut, and a whole day where the first release stored no more. */
    HOUR,
    DAY
}
