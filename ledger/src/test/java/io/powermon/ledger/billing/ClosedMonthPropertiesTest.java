package io.powermon.ledger.billing;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.backup.Backup;
import io.powermon.ledger.backup.Restore;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.maintenance.ClockReturn;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.RandomCluster;
import io.powermon.ledger.testing.Seen;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens after November is closed, its reports stay as they are, and each joule is billed in one month. */
public class ClosedMonthPropertiesTest extends LedgerFixture {
    private static final List<String> ZONES =
            List.of("Europe/Berlin", "Asia/Kolkata", "America/Los_Angeles", "Pacific/Auckland", "UTC");
    private static final YearMonth NOVEMBER = YearMonth.of(2026, 11);
    private static final Instant START = Instant.parse("2026-11-30T04:00:00Z");

    private Random random;
    private Instant trueTime;
    private long joules;
    private int periods;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    protected void itsReportsStayByteForByte(int seed) throws Exception {
        random = new Random(seed);
        ledger.zone = ZoneId.of(ZONES.get(seed - 1));
        var cluster = new RandomCluster(seed);
        cluster.run(ledger, START, Duration.ofHours(30));
        joules = cluster.joules(use -> true);
        trueTime = ledger.now;
        ledger.undated = Map.of(Factor.co2, BigDecimal.valueOf(300));
        ledger.currency = "EUR";
        loadPrices();
        ledger.months(months -> months.close(NOVEMBER, false));
        Map<String, String> reports = new TreeMap<>();
        for (String query : queries()) {
            reports.put(query, ledger.text(query));
        }
        long billed = ledger.report("from=2026-11&to=2026-12").joules();

        List<String> done = new ArrayList<>();
        for (int step = 0; step < 30; step++) {
            done.add(step == 25 ? expireQuarters() : changeSomething());
            for (var report : reports.entrySet()) {
                if (step == 29 || random.nextInt(8) == 0) {
                    assertThat(ledger.text(report.getKey()))
                            .as("%s after %s", report.getKey(), done)
                            .isEqualTo(report.getValue());
                }
            }
        }

        ledger.now = trueTime;
        long inAllMonths = 0;
        for (YearMonth month = NOVEMBER.minusMonths(2); month.getYear() < 2028; month = month.plusMonths(1)) {
            inAllMonths += ledger.report(
                            "by=workload&overhead=apart&from=%s&to=%s".formatted(month, month.plusMonths(1)))
                    .joules();
        }
        assertThat(billed).isPositive();
        assertThat(inAllMonths).as("after %s", done).isEqualTo(joules);
    }

    private static List<String> queries() {
        List<String> queries = new ArrayList<>();
        for (String by :
                List.of("namespace", "workload", "node", "label:team,workload", "node-label:rack", "node,namespace")) {
            for (String rest : List.of(
                    "", "idle=reserved&overhead=shared&format=csv", "step=hour&idle=shared", "step=day&price=2")) {
                queries.add("from=2026-11&to=2026-12&by=" + by + (rest.isEmpty() ? "" : "&" + rest));
            }
        }
        queries.add("from=2026-11&to=2026-12&by=workload&format=focus");
        queries.add("from=2026-11-30T09:10&to=2026-11-30T23:40&step=hour");
        queries.add("from=2026-11-30&to=2026-12-01&namespace=ns1");
        return queries;
    }

    private String changeSomething() throws Exception {
        trueTime = trueTime.plusSeconds(random.nextInt(20_000));
        // The clock is right, days behind, or weeks ahead.
        ledger.now = trueTime.plus(Duration.ofHours(List.of(0, 0, 0, -60, 1000).get(random.nextInt(5))));
        ledger.change(sql -> ClockReturn.check(sql, ledger.zone, ledger.now, ledger.now));
        String change = List.of("prices", "settings", "zone", "late", "late", "nodes", "restart", "restore")
                .get(random.nextInt(8));
        switch (change) {
            case "prices" -> loadPrices();
            case "settings" -> changeSettings();
            case "zone" -> ledger.zone = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())));
            case "late" -> deliver(START.plus(Duration.ofHours(random.nextInt(900) - 880)));
            case "nodes" -> changeNodes();
            case "restart" -> restart();
            default -> restore();
        }
        ledger.months(months -> {
            months.closeDue(Duration.ofDays(7), node -> false);
            months.supply();
        });
        return change + " at " + ledger.now;
    }

    private void loadPrices() {
        NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
        for (int hour = -800; hour < 800; hour++) {
            hours.put(START.getEpochSecond() + 3600L * hour, BigDecimal.valueOf(random.nextInt(40_000) - 5000, 5));
        }
        ledger.load(Factor.price, hours);
    }

    private void changeSettings() {
        ledger.undated = Map.of(
                Factor.pue,
                BigDecimal.valueOf(10 + random.nextInt(9), 1),
                Factor.co2,
                BigDecimal.valueOf(random.nextInt(500)));
        ledger.idle = List.of(ReportRequest.Idle.values()).get(random.nextInt(3));
        ledger.sharedNamespaces = List.of("ns" + random.nextInt(3));
        ledger.cluster = "cluster" + random.nextInt(3);
        ledger.currency = random.nextBoolean() ? "CHF" : "";
    }

    private void deliver(Instant used) {
        ledger.ingest(Periods.recordOf(
                "late" + periods++, Periods.quarter(1, Periods.quarterOf(used), Periods.pod("ns1", "old", 5000, 70))));
        joules += 5100;
    }

    private void changeNodes() {
        String node = "new" + periods++;
        ledger.members(START, "n" + random.nextInt(3), node);
        ledger.observe(
                Seen.node(node, Map.of("rack", "rack0"), START), Seen.node("n1", Map.of("rack", node), ledger.now));
    }

    private void restart() {
        ledger.database.close();
        ledger.database = database.get();
    }

    private void restore() throws IOException {
        var backup = new ByteArrayOutputStream();
        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            Backup.write(snapshot, backup, ledger.now.minusSeconds(60), false);
        }
        ledger.change(
                sql -> Restore.apply(sql, new ByteArrayInputStream(backup.toByteArray()), true, false, ledger.now));
    }

    private String expireQuarters() {
        ledger.now = trueTime;
        RandomCluster.expireQuarters(ledger);
        trueTime = ledger.now;
        joules += 10 * 30;
        return "expiry";
    }
}
