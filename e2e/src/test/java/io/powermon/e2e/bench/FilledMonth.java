package io.powermon.e2e.bench;

import static java.util.stream.Collectors.joining;

import io.powermon.e2e.rig.Shell;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.testing.LedgerRig;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * Fills a ledger with the rows that a past month would leave. One quarter hour of a {@link LabelledFleet} is ingested,
 * and its rows are copied to each hour and day. Jobs are then added to the rows by pod and workload alone, since they add
 * no rows to the other sums.
 */
final class FilledMonth {
    static final int DAYS = 28;
    static final int WEEK_DAYS = 7;
    static final int HOURS = 24 * DAYS;

    private static final long FIRST_JOB_ID = 100_000;

    private final long starts;
    private long lastBucket;

    private FilledMonth(LedgerRig ledger, LabelledFleet fleet, int days) {
        starts = ledger.now.getEpochSecond();
        fleet.start(ledger);
        fleet.deliverQuarter(ledger, 1);
        ledger.change(sql -> {
            for (EnergyTable table : EnergyTable.values()) {
                sql.execute(
                        "CREATE TABLE first_%1$s AS SELECT * FROM %1$s WHERE bucket = (SELECT id FROM buckets WHERE grain = 'DAY')"
                                .formatted(table));
                sql.execute("<empty> " + table);
            }
            sql.execute("DELETE FROM buckets");
            sql.execute("UPDATE bounds SET quarters_since = ?", dayStart(days));
            sql.execute("UPDATE memberships SET ends = ?", dayStart(days));
            Stream.of("workloads", "tenants", "node_states")
                    .forEach(table -> sql.execute("UPDATE " + table + " SET last_day = ?", dayStart(days - 1)));
        });
    }

    static void write(Store store, YearMonth month, LabelledFleet fleet, long jobs) {
        try (var ledger = new LedgerRig(
                store.open(),
                ZoneOffset.UTC,
                month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant())) {
            var filled = new FilledMonth(ledger, fleet, DAYS);
            IntStream.range(0, DAYS)
                    .forEach(day -> ledger.change(sql -> {
                        long bucket = filled.addDay(sql, day);
                        filled.addJobs(sql, day, bucket, jobs);
                    }));
            ledger.change(filled::addHourlyTariffs);
            settle(store, ledger);
        }
    }

    /** The last week, without Jobs. Of its quarter hours it has those of nodes and labels, which charts read. */
    static void writeLastWeek(Store store, LocalDate first, LabelledFleet fleet) {
        try (var ledger = new LedgerRig(
                store.open(), ZoneOffset.UTC, first.atStartOfDay(ZoneOffset.UTC).toInstant())) {
            var filled = new FilledMonth(ledger, fleet, WEEK_DAYS);
            IntStream.range(0, WEEK_DAYS)
                    .forEach(day -> ledger.change(sql -> {
                        filled.addDay(sql, day);
                        for (int quarter = 0; quarter < 96; quarter++) {
                            filled.copy(
                                    sql,
                                    Grain.QUARTER,
                                    filled.dayStart(day) + 900L * quarter,
                                    1,
                                    Stream.of(EnergyTable.node_energy, EnergyTable.label_energy));
                        }
                    }));
            ledger.change(sql -> sql.execute("UPDATE bounds SET quarters_since = ?", filled.starts));
            ledger.change(filled::addHourlyTariffs);
            settle(store, ledger);
        }
    }

    private static void settle(Store store, LedgerRig ledger) {
        ledger.change(
                sql -> Stream.of(EnergyTable.values()).forEach(table -> sql.execute("DROP TABLE first_" + table)));
        if (store.kind == Store.Kind.POSTGRES) {
            store.psql("VACUUM ANALYZE");
        }
        Shell.plain().run("sync");
    }

    private long dayStart(int day) {
        return starts + 86_400L * day;
    }

    /** Returns the day's own bucket. */
    private long addDay(Handle sql, int day) {
        long bucket = copy(sql, Grain.DAY, dayStart(day), 96, Stream.of(EnergyTable.values()));
        for (int hour = 0; hour < 24; hour++) {
            copy(
                    sql,
                    Grain.HOUR,
                    dayStart(day) + 3600L * hour,
                    4,
                    Stream.of(EnergyTable.values()).filter(table -> table.hasHours));
        }
        return bucket;
    }

    private long copy(Handle sql, Grain grain, long from, int quarters, Stream<EnergyTable> tables) {
        sql.execute("INSERT INTO buckets VALUES (?, ?, ?, ?, 0)", ++lastBucket, grain, from, from + 900L * quarters);
        tables.forEach(table ->
                sql.execute("INSERT INTO %1$s (bucket, %2$s, %3$s) SELECT %4$d, %2$s, %5$s FROM first_%1$s"
                        .formatted(
                                table,
                                table.keys,
                                table.measures,
                                lastBucket,
                                table.eachMeasure()
                                        .map(column -> column.equals("flags") ? column : quarters + " * " + column)
                                        .collect(joining(", ")))));
        return lastBucket;
    }

    /** One job in ten has run since the day before. They are spread over all nodes and tenants. */
    private void addJobs(Handle sql, int day, long bucket, long allJobs) {
        String jobs =
                "WITH RECURSIVE jobs(i) AS (SELECT CAST(%d AS BIGINT) UNION ALL SELECT i + %d FROM jobs WHERE i + %2$d < %d) ";
        long first = FIRST_JOB_ID + allJobs * day / DAYS;
        String today = jobs.formatted(first, 1, FIRST_JOB_ID + allJobs * (day + 1) / DAYS);
        sql.execute(
                today + "INSERT INTO workloads SELECT ?, i, 'ns-' || (i % " + LabelledFleet.NAMESPACES
                        + "), 'Job', 'simulation-' || (100000000 + i) FROM jobs",
                dayStart(day + 1));
        long nodes = Sql.number(sql.select("SELECT MAX(id) FROM node_states")).orElseThrow();
        long tenants = Sql.number(sql.select("SELECT MAX(id) FROM tenants")).orElseThrow();
        for (String some : day == 0
                ? List.of(today)
                : List.of(jobs.formatted(FIRST_JOB_ID + allJobs * (day - 1) / DAYS, 10, first), today)) {
            // Each runs within one hour, whose bucket follows the day's.
            for (String itsBucket : List.of("?", "? + 1 + i % 24")) {
                sql.execute(
                        some + "INSERT INTO workload_energy SELECT 300000, 200000, 100000, 0, 0, 0, i, " + itsBucket
                                + ", 1 + i % ?, 1 FROM jobs",
                        bucket,
                        tenants);
            }
            sql.execute(
                    some
                            + "INSERT INTO pod_energy SELECT 300000, 200000, 100000, 0, 0, i, ?, 1 + i % ?, 1 + i % ?, 1 FROM jobs",
                    bucket,
                    nodes,
                    tenants);
        }
    }

    private void addHourlyTariffs(Handle sql) {
        var random = new Random(1);
        for (Factor factor : List.of(Factor.price, Factor.co2)) {
            NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
            for (int hour = 0; hour < HOURS; hour++) {
                hours.put(
                        starts + 3600L * hour,
                        BigDecimal.valueOf(random.nextInt(50_000), factor == Factor.price ? 5 : 2));
            }
            HourlyRates.store(sql, factor, hours);
        }
    }
}
