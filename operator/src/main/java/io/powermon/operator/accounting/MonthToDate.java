package io.powermon.operator.accounting;

import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.Summary;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This month's energy by namespace, kept ready so that a scrape never waits for the database. */
@Singleton
public class MonthToDate {
    private final Ledger ledger;
    private final LedgerHealthTracker tracker;
    private final Periodic soonest;
    private boolean outdated;
    private volatile @Nullable MonthTotals totals;

    private record MonthTotals(YearMonth month, List<Summary.Group> rows) {}

    MonthToDate(Ledger ledger, LedgerHealthTracker tracker, OperatorClock clock) {
        this.ledger = ledger;
        this.tracker = tracker;
        soonest = new Periodic(clock, Duration.ofSeconds(15));
    }

    /** With idle shared out. Empty unless the ledger is recording, and so on a standby. */
    public List<Summary.Group> rows() {
        MonthTotals current = totals;
        return current != null && tracker.isRecording() && current.month.equals(month()) ? current.rows : List.of();
    }

    private YearMonth month() {
        return YearMonth.from(ledger.now().atZone(ledger.zone()));
    }

    void forget() {
        totals = null;
    }

    void refresh(boolean ledgerChanged) {
        outdated |= ledgerChanged;
        ZoneId zone = ledger.zone();
        YearMonth month = month();
        MonthTotals current = totals;
        if (current != null && current.month.equals(month) && !(outdated && soonest.isDue())) {
            return;
        }
        List<Summary.Group> rows;
        try (LedgerSnapshot snapshot = ledger.snapshot()) {
            rows = new Summary(
                            snapshot,
                            Months.startOf(month, zone),
                            Months.startOf(month.plusMonths(1), zone),
                            zone,
                            ledger.now())
                    .byNamespace();
        } catch (BadRequest e) {
            throw new LedgerException("this month has expired; is the clock right? " + e.getMessage());
        }
        totals = new MonthTotals(month, rows);
        outdated = false;
        soonest.done();
    }
}
