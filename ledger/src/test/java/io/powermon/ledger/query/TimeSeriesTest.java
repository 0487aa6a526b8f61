package io.powermon.ledger.query;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.HourlyRates;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.RandomCluster;
import io.powermon.ledger.testing.Seen;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Steps, watts and tariffs. */
public class TimeSeriesTest extends LedgerFixture {
    private long sequence;

    /** A quarter hour in which the node draws that much. */
    private void draw(String node, Instant start, long watts) {
        ledger.ingest(recordOf(node, quarter(++sequence, start, pod("lab", "a", watts * 900 - 30, 0))));
    }

    /** One kWh in each hour. */
    private void drawHours(int hours) {
        ledger.members(NOON, "n1");
        ledger.now = at(60 * hours);
        for (int quarter = 0; quarter < 4 * hours; quarter++) {
            draw("n1", at(15 * quarter), 1000);
        }
    }

    private void loadPrices(Map<Integer, String> byHourAfterNoon) {
        NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
        byHourAfterNoon.forEach((hour, price) -> hours.put(at(60 * hour).getEpochSecond(), new BigDecimal(price)));
        ledger.change(sql -> HourlyRates.store(sql, Factor.price, hours));
    }

    @Test
    void aRacksPeakIsItsHighestHourAndNotTheSumOfItsNodesPeaks() throws Exception {
        ledger.labels = new StoredLabels(List.of(), List.of("rack"), 0);
        ledger.members(NOON, "n1", "n2");
        ledger.observe(Seen.node("n1", Map.of("rack", "7"), NOON), Seen.node("n2", Map.of("rack", "7"), NOON));
        ledger.now = at(135);
        for (int minute = 0; minute < 135; minute += 15) {
            draw("n1", at(minute), minute < 60 ? 500 : 100);
            draw("n2", at(minute), minute < 60 ? 200 : 700);
        }
        assertThat(ledger.report("by=node-label:rack").rows())
                .extracting("mean_watts", "peak_watts", "peak_from", "peak_to")
                .containsExactly(tuple("755.6", "800.0", "2026-12-25T13:00:00Z", "2026-12-25T14:00:00Z"));
        assertThat(ledger.report("by=node&node=n1&step=hour").column("mean_watts"))
                .containsExactly("500.0", "100.0", "100.0");
    }

    @Test
    void aNodeThatReplacesAnotherWithinAnHourMakesNoPeak() throws Exception {
        ledger.labels = new StoredLabels(List.of(), List.of("rack"), 0);
        ledger.observe(Seen.node("n1", Map.of("rack", "7"), NOON), Seen.node("n2", Map.of("rack", "7"), NOON));
        ledger.now = at(60);
        for (int minute = 0; minute < 60; minute += 15) {
            draw(minute < 30 ? "n1" : "n2", at(minute), 300);
        }

        assertThat(ledger.report("by=node-label:rack").column("peak_watts")).containsExactly("300.0");
    }

    @Test
    void gpuEnergyFromTimeWithoutAReadingMakesNoPeak() throws Exception {
        ledger.members(NOON, "n1");
        ledger.now = at(60);
        var idle = new Share(0, 360_000, new GpuShare(0, 360_000, 0, false));
        var period = new Period(
                1,
                NOON.toString(),
                at(15).toString(),
                10_000,
                "all",
                Scope.Node,
                true,
                GpuCoverage.Complete,
                false,
                null,
                idle,
                List.of());
        ledger.ingest(new ReceivedRecord("n1", true, EnergyRecordSpec.of("e", List.of(period)), ClockOffset.NONE));
        assertThat(ledger.report("by=node").rows().get(0))
                .containsEntry("peak_watts", "")
                .containsEntry(
                        "note",
                        "the watts leave out clock hours in which GPUs were measured for longer than their nodes: 1");

        ledger.now = at(120);
        var later = new Period(
                2,
                at(60).toString(),
                at(75).toString(),
                900_000,
                "all",
                Scope.Node,
                true,
                GpuCoverage.Complete,
                false,
                null,
                idle,
                List.of());
        ledger.ingest(new ReceivedRecord("n1", true, EnergyRecordSpec.of("e", List.of(later)), ClockOffset.NONE));
        assertThat(ledger.report("by=node").rows().get(0))
                .containsEntry("mean_watts", "400.0")
                .containsEntry("peak_watts", "400.0");
    }

    @Test
    void anHourWithoutEnergyHasARowThatShowsItsCoverage() throws Exception {
        ledger.members(NOON, "n1");
        ledger.now = at(180);
        draw("n1", NOON, 100);
        draw("n1", at(165), 100);
        assertThat(ledger.report("step=hour&namespace=lab").rows())
                .extracting("namespace", "from", "joules", "coverage")
                .containsExactly(
                        tuple("lab", "2026-12-25T12:00:00Z", "89970", "0.2500"),
                        tuple("lab", "2026-12-25T13:00:00Z", "0", "0.0000"),
                        tuple("lab", "2026-12-25T14:00:00Z", "89970", "0.2500"));
    }

    @Test
    void tooManyStepsAreRefused() throws Exception {
        drawHours(1);
        assertThatThrownBy(() -> ledger.report("step=hour&from=2000-01&to=2020-01"))
                .hasMessageStartingWith("step: a report can have at most");
    }

    @Test
    void aNewPriceChangesNoEarlierDayAndARequestsPriceBeatsAll() throws Exception {
        drawHours(14);
        ledger.undated = Map.of(Factor.price, new BigDecimal("0.20"));
        ledger.tariffs = "{\"price\": [{\"from\": \"2026-12-26\", \"value\": \"-0.5\"}]}";
        assertThat(ledger.report("by=monitor&step=day").column("cost")).containsExactly("2.400000000", "-1.000000000");
        assertThat(ledger.report("by=monitor").column("cost")).containsExactly("1.400000000");
        assertThat(ledger.report("by=monitor&price=1").column("cost")).containsExactly("14.000000000");
    }

    @Test
    void anHourWithoutAPriceIsNamedAndNeverFreeNorAtTheOldPrice() throws Exception {
        drawHours(5);
        ledger.undated = Map.of(Factor.price, new BigDecimal("0.20"), Factor.co2, new BigDecimal("400"));
        loadPrices(Map.of(1, "0", 3, "0.5"));
        assertThat(ledger.report("by=monitor&step=hour").column("cost"))
                .containsExactly("0.200000000", "0.000000000", "", "0.500000000", "");
        assertThat(ledger.report("by=monitor").rows())
                .extracting("cost", "co2_kg", "note")
                .containsExactly(
                        tuple(
                                "",
                                "2.000000000",
                                "no cost: there is no price figure for 2 h (2.000000000 kWh) between 2026-12-25T14:00:00Z and 2026-12-25T17:00:00Z"));
    }

    @Test
    void aDatedPriceEndsASeries() throws Exception {
        drawHours(13);
        loadPrices(Map.of(0, "0.5"));
        ledger.tariffs = "{\"price\": [{\"from\": \"2026-12-26\", \"value\": 0.3}]}";
        assertThat(ledger.report("by=monitor&step=day").column("cost")).containsExactly("", "0.300000000");
    }

    @Test
    void aWorkloadsOldDayOnOneNodeHasNoCostAtHourlyPricesAndSaysWhy() throws Exception {
        drawHours(2);
        ledger.tariffs =
                "{\"price\": [{\"from\": \"2026-01-01\", \"value\": 0.3, \"times\": [{\"toHour\": 13, \"value\": 0.1}]}]}";
        String query = TODAY + "&by=workload,node&namespace=lab";
        assertThat(ledger.report(query).sum("cost")).isCloseTo(0.4, within(1e-4));
        RandomCluster.expireQuarters(ledger);
        assertThat(ledger.report(query + "&step=hour").rows()).singleElement().satisfies(row -> {
            assertThat(row).containsEntry("cost", "").containsEntry("to", "2026-12-26T00:00:00Z");
            assertThat(row.get("note")).startsWith("no cost: the tariff changes within a stored sum for 24 h");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\0', textBlock = """
            {'price': [{'from': '2026-02-30', 'value': 1}]}                                      | price has an entry from "2026-02-30"
            {'pue': [{'from': '2026-01-01', 'value': 0.9}]}                                      | pue has the value 0.9, which is not from 1 to 10
            {'co2': [{'from': '2026-01-01', 'value': 1}, {'from': '2026-01-01', 'value': 2}]}    | co2 has two entries from 2026-01-01
            {'co2': [{'from': '2026-01-01', 'value': 1, 'times': [{'days': ['Mo'], 'value': 1}]}]} | co2 has the day "Mo"
            {'co2': [{'from': '2026-01-01', 'value': 1, 'times': [{'toHour': 0, 'value': 1}]}]}  | co2 has a time from hour 0 to 0
            """)
    void aWrongTariffIsNamed(String json, String message) {
        ledger.tariffs = json.replace('\'', '"');
        assertThatThrownBy(ledger::settings).hasMessageStartingWith("accounting.tariffs." + message);
    }
}
