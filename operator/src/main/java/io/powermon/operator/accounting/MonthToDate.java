package io.powermon.operator.accounting;

import io.powermon.ledger.report.BadRequest;
import io.powermon.ledger.report.Report;
import io.powermon.ledger.report.ReportRequest;
import io.powermon.ledger.report.Row;
import io.powermon.ledger.schema.Dimension;
import io.powermon.ledger.sql.Sql;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This month's energy by namespace, kept ready so that a scrape never waits for the database. */
@Singleton
public class MonthToDate {
    private final Ledger ledger;
    private final Periodic soonest = new Periodic(Duration.ofSeconds(15));
    private boolean outdated;
    private volatile @Nullable Figures figures;

    private record Figures(YearMonth month, List<Row> rows) {}

    MonthToDate(Ledger ledger) {
        this.ledger = ledger;
    }

    /** With idle shared out. Empty on a standby, and while the ledger fails. */
    public List<Row> rows() {
        Figures current = figures;
        return current != null && current.month.equals(YearMonth.now(ledger.zone())) ? current.rows : List.of();
    }

    void forget() {
        figures = null;
    }

    void refresh(boolean ledgerChanged) throws SQLException {
        outdated |= ledgerChanged;
        ZoneId zone = ledger.zone();
        YearMonth month = YearMonth.now(zone);
        Figures current = figures;
        if (current != null && current.month.equals(month) && !(outdated && soonest.isDue())) {
            return;
        }
        List<Row> rows = new ArrayList<>();
        try (Sql sql = ledger.snapshot()) {
            new Report(
                            sql,
                            month.atDay(1).atStartOfDay(zone).toInstant(),
                            month.plusMonths(1).atDay(1).atStartOfDay(zone).toInstant(),
                            zone,
                            Instant.now())
                    .rows(Dimension.namespace, ReportRequest.Idle.shared, rows::add);
        } catch (BadRequest e) {
            throw new SQLException("this month has expired; is the clock right? " + e.getMessage(), e);
        }
        figures = new Figures(month, rows);
        outdated = false;
        soonest.done();
    }
}
