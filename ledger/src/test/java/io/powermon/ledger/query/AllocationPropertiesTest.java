package io.powermon.ledger.query;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.RandomCluster;
import io.powermon.ledger.testing.Table;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random clusters over a change of the clocks or of the month, against sums that use no code of the ledger's. */
public class AllocationPropertiesTest extends LedgerFixture {
    private static final String TARIFFS = """
            {"pue": [{"from": "2020-01-01", "value": 1.25}],
             "co2": [{"from": "2020-01-01", "value": 300, "times": [
               {"days": ["Sun"], "fromHour": 2, "toHour": 3, "value": 900}, {"fromHour": 22, "toHour": 6, "value": 120.5}]}]}""";

    private final Map<Instant, BigDecimal> priceByUtcHour = new HashMap<>();
    private RandomCluster cluster;
    private String range;

    @ParameterizedTest
    @CsvSource({
        "1, Europe/Berlin, 2026-03-28T20:15:00Z",
        "2, Europe/Berlin, 2026-10-24T20:00:00Z",
        "3, Asia/Kolkata, 2026-05-31T10:45:00Z",
        "4, Australia/Lord_Howe, 2026-10-03T10:00:00Z",
        "5, Asia/Kathmandu, 2026-12-31T10:00:00Z"
    })
    protected void everyReportAddsUpToTheMeteredJoulesAtThePriceOfTheirHour(long seed, ZoneId zone, Instant from)
            throws Exception {
        ledger.zone = zone;
        cluster = new RandomCluster(seed);
        cluster.run(ledger, from, Duration.ofHours(12));
        LocalDate day = LocalDate.ofInstant(from, zone);
        range = "from=%s&to=%s&".formatted(day, day.plusDays(2));
        checkSums();
        checkFilters();
        checkPartOfAnHour(from);
        loadPrices(seed, from);
        checkSums();
        checkCost("by=workload");

        RandomCluster.expireQuarters(ledger);
        assertThat(ledger.number("SELECT quarters_since FROM bounds"))
                .isGreaterThan(from.plus(Duration.ofDays(2)).getEpochSecond());
        checkSums();
        checkFilters();
        for (String query :
                List.of("by=namespace", "by=node", "by=monitor", "by=label:team&idle=reserved", "by=node-label:rack")) {
            checkCost(query);
        }
    }

    private void checkSums() throws Exception {
        double gpuKwh = ledger.report(range + "by=monitor").sum("gpu_kwh");
        for (String query : RandomCluster.everyQuery()) {
            Table report = ledger.report(range + query);
            assertThat(report.joules()).as(query).isEqualTo(cluster.joules(use -> true));
            assertThat(report.sum("gpu_kwh")).as(query).isPositive().isCloseTo(gpuKwh, within(1e-6));
            assertThat(report.column("joules")).as(query).noneMatch(joules -> joules.startsWith("-"));
            forEachStep(
                    report,
                    (rows, inStep) -> assertThat(rows.joules()).as(query).isEqualTo(cluster.joules(inStep)));
        }
    }

    private static void forEachStep(Table report, BiConsumer<Table, Predicate<RandomCluster.Use>> check) {
        report.rows().stream().collect(groupingBy(row -> row.get("from"))).forEach((start, rows) -> {
            Instant from = OffsetDateTime.parse(start).toInstant();
            Instant to = OffsetDateTime.parse(rows.get(0).get("to")).toInstant();
            check.accept(
                    new Table(rows),
                    use -> !use.quarter().isBefore(from) && use.quarter().isBefore(to));
        });
    }

    /** A filter gives what the row of that name has, whatever the grouping. */
    private void checkFilters() throws Exception {
        for (String idle : List.of("apart", "shared", "reserved")) {
            String base = range + "idle=" + idle + "&by=";
            Map<String, Long> expected = Map.of(
                    "namespace=ns1",
                            ledger.report(base + "namespace")
                                    .where("namespace", "ns1")
                                    .joules(),
                    "label=team=team1",
                            ledger.report(base + "label:team")
                                    .where("label:team", "team1")
                                    .joules(),
                    "node=n0", cluster.joules(use -> use.node().equals("n0")),
                    "label=team=team1&label=app=app1",
                            ledger.report(base + "label:app&label=team=team1")
                                    .where("label:app", "app1")
                                    .joules());
            for (var filter : expected.entrySet()) {
                for (String by : List.of(
                        "namespace", "workload", "node", "monitor", "label:team", "node-label:rack&step=hour")) {
                    assertThat(ledger.report(base + by + "&" + filter.getKey()).joules())
                            .as("%s %s %s", idle, by, filter)
                            .isPositive()
                            .isEqualTo(filter.getValue());
                }
            }
        }
        assertThat(ledger.report(range + "idle=shared&by=label:app&namespace=ns1&node=n2")
                        .joules())
                .isEqualTo(cluster.joules(
                        use -> use.node().equals("n2") && use.namespace().equals("ns1")));
    }

    private void checkPartOfAnHour(Instant start) throws Exception {
        Instant from = start.plusSeconds(5 * 900);
        Instant to = start.plusSeconds(14 * 900);
        for (String query : RandomCluster.everyQuery()) {
            assertThat(ledger.report("from=%s&to=%s&%s".formatted(from, to, query))
                            .joules())
                    .as(query)
                    .isEqualTo(cluster.joules(use ->
                            !use.quarter().isBefore(from) && use.quarter().isBefore(to)));
        }
    }

    /** Prices change at UTC's hours and the carbon intensity at the zone's. */
    private void loadPrices(long seed, Instant from) {
        var random = new Random(seed);
        NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
        for (int hour = 0; hour <= 13; hour++) {
            Instant starts = from.truncatedTo(ChronoUnit.HOURS).plusSeconds(3600L * hour);
            priceByUtcHour.put(starts, BigDecimal.valueOf(random.nextInt(40_000) - 5000, 5));
            hours.put(starts.getEpochSecond(), priceByUtcHour.get(starts));
        }
        ledger.change(sql -> HourlyRates.store(sql, Factor.price, hours));
        ledger.tariffs = TARIFFS;
    }

    private void checkCost(String query) throws Exception {
        for (String step : List.of("", "hour", "day")) {
            forEachStep(ledger.report(range + query + "&step=" + step), (rows, inStep) -> {
                double cost = 0;
                double grams = 0;
                for (RandomCluster.Use use :
                        cluster.uses.stream().filter(inStep).toList()) {
                    ZonedDateTime local = use.quarter().atZone(ledger.zone);
                    int hour = local.getHour();
                    double kwh = 1.25 * use.joules() / 3.6e6;
                    cost += kwh
                            * priceByUtcHour
                                    .get(use.quarter().truncatedTo(ChronoUnit.HOURS))
                                    .doubleValue();
                    grams += kwh
                            * (hour == 2 && local.getDayOfWeek() == DayOfWeek.SUNDAY
                                    ? 900
                                    : hour >= 22 || hour < 6 ? 120.5 : 300);
                }
                double rounding = 1e-9 * rows.rows().size();
                assertThat(rows.sum("cost")).as("%s by %s", query, step).isCloseTo(cost, within(rounding));
                assertThat(rows.sum("co2_kg"))
                        .as("%s by %s", query, step)
                        .isCloseTo(grams / 1000, within(2 * rounding));
            });
        }
    }
}
