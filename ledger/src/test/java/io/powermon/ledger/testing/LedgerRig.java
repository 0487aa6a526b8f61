package io.powermon.ledger.testing;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.Receipt;
import io.powermon.ledger.billing.Changes;
import io.powermon.ledger.billing.MonthCloser;
import io.powermon.ledger.billing.TariffLoader;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredIncident;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.export.HistoryWriter;
import io.powermon.ledger.export.ReportWriter;
import io.powermon.ledger.ingest.BudgetRecords;
import io.powermon.ledger.ingest.LedgerWriter;
import io.powermon.ledger.ingest.Memberships;
import io.powermon.ledger.ingest.NodeProblems;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.ingest.Spans;
import io.powermon.ledger.maintenance.Retention;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.HistoryRequest;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.TariffSettings;
import io.powermon.ledger.tariff.csv.HourlyFile;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** A ledger on a clock that the test sets. */
public final class LedgerRig implements AutoCloseable {
    public Database database;
    public ZoneId zone;
    public Instant now;
    public StoredLabels labels = StoredLabels.NONE;

    /** As the chart gives them. */
    public String tariffs = "{}";

    public Map<Factor, BigDecimal> undated = Map.of();

    public ReportRequest.Idle idle;
    public String currency = "";
    public String cluster = "";
    public List<String> sharedNamespaces = List.of();

    public LedgerRig(Database database, ZoneId zone, Instant now) {
        this.database = database;
        this.zone = zone;
        this.now = now;
    }

    public void change(Consumer<Handle> change) {
        database.change(now, change);
    }

    public Map<String, Receipt> ingest(ReceivedRecord... records) {
        return database.write(now, sql -> LedgerWriter.ingest(sql, List.of(records), zone, labels, now));
    }

    /** These nodes, and no others, have been in one monitor since that time. */
    public void members(Instant joined, String... nodes) {
        var membership = new Memberships.Membership("all", joined, joined);
        change(sql -> Memberships.update(sql, Stream.of(nodes).collect(toMap(node -> node, node -> membership)), now));
    }

    public Map<String, String> nodeProblems() {
        return database.write(now, sql -> NodeProblems.current(sql, now));
    }

    public void expire() {
        change(sql -> {
            while (Retention.step(sql, 13, zone, now)) {}
        });
    }

    public void observe(Observation... observations) {
        change(sql -> Spans.note(sql, List.of(observations)));
    }

    public ReportSettings settings() {
        return new ReportSettings(
                new Terms(zone, idle, currency, cluster, sharedNamespaces),
                labels,
                TariffSettings.parse(tariffs, undated, zone));
    }

    public void months(Consumer<MonthCloser> change) {
        change(sql -> change.accept(new MonthCloser(sql, settings(), new Changes.Author("admin", now))));
    }

    public List<String> load(Factor factor, NavigableMap<Long, BigDecimal> hours) {
        return database.write(
                now,
                sql -> new TariffLoader(sql, settings(), new Changes.Author("admin", now))
                        .load(factor, new HourlyFile(hours, 0, List.of()), true));
    }

    public long number(String query) {
        return database.write(now, sql -> Sql.number(sql.select(query))).orElseThrow();
    }

    public String text(String query) throws BadRequest, IOException {
        ReportRequest request =
                ReportRequest.parse(parametersOf(query), settings().terms(), now);
        try (LedgerSnapshot snapshot = database.snapshot()) {
            var out = new StringWriter();
            new ReportWriter(new Report(snapshot, request, settings(), now)).write(out);
            return out.toString();
        }
    }

    private static Map<String, List<String>> parametersOf(String query) {
        return Stream.of(query.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .collect(groupingBy(pair -> pair[0], Collectors.mapping(pair -> pair[1], Collectors.toList())));
    }

    /** Whole minutes from {@code start} on. Each has its mean from {@code watts}, by its number, and a highest value 10 W above that. */
    public void addMinutes(GroupKey group, Instant start, int count, int limitWatts, IntUnaryOperator watts) {
        change(sql -> BudgetRecords.addMinutes(
                sql,
                IntStream.range(0, count)
                        .mapToObj(minute -> new BudgetRecords.Minute(
                                group,
                                new GroupWatts(
                                        Interval.alignedAt(start.getEpochSecond() + 60L * minute, 60),
                                        60,
                                        0,
                                        watts.applyAsInt(minute),
                                        watts.applyAsInt(minute) + 10L,
                                        limitWatts)))
                        .toList()));
    }

    public void addIncident(String budget, PowerBudgetStatus.Incident incident) {
        change(sql -> BudgetRecords.addIncidents(
                sql,
                List.of(new BudgetRecords.Sighting(
                        new GroupKey(budget, incident.group()), StoredIncident.of(incident, now)))));
    }

    public String history(String query) throws BadRequest, IOException {
        HistoryRequest request = HistoryRequest.parse(parametersOf(query), zone, now);
        try (LedgerSnapshot snapshot = database.snapshot()) {
            var out = new StringWriter();
            new HistoryWriter(GroupHistory.read(snapshot, request, zone, now).orElseThrow(), request).write(out);
            return out.toString();
        }
    }

    public Table report(String query) throws BadRequest, IOException {
        return Table.parse(text("format=csv&" + query));
    }

    @Override
    public void close() {
        database.close();
    }
}
