package io.powermon.ledger.billing;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.query.LedgerView;
import java.time.YearMonth;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * A month of the ledger, and whether its bills can still change.
 *
 * @param reason why it waits. Otherwise empty
 */
public record BillingMonth(YearMonth name, Interval time, State state, String reason) {
    public enum State {
        Open,
        /** It is due to be closed. */
        Waiting,
        Closed,
        /** Only {@code close} closes it again. */
        Reopened
    }

    /** The present month, and each earlier one that has energy or a state. Oldest first. */
    public static List<BillingMonth> all(LedgerView ledger) {
        NavigableMap<YearMonth, BillingMonth> months = new TreeMap<>();
        long now = ledger.now().getEpochSecond();
        Stream.concat(
                        Bucket.all(ledger.sql(), Grain.DAY).stream()
                                .map(day -> day.time().starts()),
                        Stream.of(now))
                .filter(second -> second <= now)
                .map(ledger::monthAt)
                .distinct()
                .forEach(name -> months.put(name, new BillingMonth(name, timeOf(name, ledger), State.Open, "")));
        Sql.forEachRow(ledger.sql().select("SELECT name, state, reason FROM months"), row -> {
            YearMonth name = YearMonth.parse(row.getString("name"));
            months.put(
                    name,
                    new BillingMonth(
                            name,
                            timeOf(name, ledger),
                            State.valueOf(row.getString("state")),
                            row.getString("reason")));
        });
        // A change of time zone can leave a day of a month that has expired.
        return months.values().stream()
                .filter(month -> month.time.ends()
                        > ledger.days().at(ledger.bounds().daysSince()).ends())
                .toList();
    }

    private static Interval timeOf(YearMonth name, LedgerView ledger) {
        return new Interval(ledger.startOf(name), ledger.startOf(name.plusMonths(1)));
    }

    /** Without the terms that it may have been closed with. */
    void store(Handle sql, State next, String why) {
        sql.execute("DELETE FROM months WHERE name = ?", name.toString());
        sql.execute(
                "INSERT INTO months VALUES (?, ?, ?, ?, ?, NULL, NULL)",
                name.toString(),
                next.name(),
                time.starts(),
                time.ends(),
                why);
    }
}
