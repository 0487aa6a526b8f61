package io.powermon.ledger.db.schema;

import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;

/** Calendar months in the ledger's time zone. */
public final class Months {
    private Months() {}

    public static Instant startOf(YearMonth month, ZoneId zone) {
        return month.atDay(1).atStartOfDay(zone).toInstant();
    }
}
