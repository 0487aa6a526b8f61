package io.powermon.operator.accounting;

import io.powermon.ledger.maintenance.ClockReturn;
import io.powermon.ledger.maintenance.Retention;
import io.powermon.operator.accounting.model.LedgerClock;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import java.time.Duration;

/** Expires old rows, and notices when a clock that was ahead has come back. */
final class LedgerMaintenance {
    private final Ledger ledger;
    private final int retentionMonths;
    private final Periodic expiry;
    private final Periodic clockCheck;

    LedgerMaintenance(Ledger ledger, int retentionMonths, OperatorClock clock) {
        this.ledger = ledger;
        this.retentionMonths = retentionMonths;
        expiry = new Periodic(clock, Duration.ofMinutes(15));
        clockCheck = new Periodic(clock, Duration.ofMinutes(1));
    }

    /** Does what is due. The clock must have been checked. */
    void run() {
        LedgerClock clock = ledger.clock();
        // Before any other write, since it may be what frees a full disk.
        if (expiry.isDue()
                && !ledger.write(sql -> Retention.step(sql, retentionMonths, ledger.zone(), clock.earliest()))) {
            expiry.done();
        }
        if (clockCheck.isDue()) {
            ledger.change(sql -> ClockReturn.check(sql, ledger.zone(), clock.now(), clock.latest()));
            clockCheck.done();
        }
    }
}
