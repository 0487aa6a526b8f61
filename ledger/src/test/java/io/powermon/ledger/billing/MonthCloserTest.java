package io.powermon.ledger.billing;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.testing.LedgerFixture;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One node used 1 kWh at noon on the last day of December. */
public class MonthCloserTest extends LedgerFixture {
    private static final YearMonth DECEMBER = YearMonth.of(2026, 12);
    private static final Instant LAST_NOON = Instant.parse("2026-12-31T12:00:00Z");
    private static final Instant NEW_YEAR = Instant.parse("2027-01-01T00:00:00Z");
    private static final String BILL = "from=2026-12&to=2027-01&by=node";

    @BeforeEach
    protected void useOneKwh() {
        ledger.now = LAST_NOON;
        ledger.members(LAST_NOON, "n1");
        ledger.now = LAST_NOON.plusSeconds(900);
        ledger.ingest(recordOf("n1", quarter(1, LAST_NOON, pod("lab", "a", 3_599_970, 0))));
        ledger.undated = Map.of(Factor.price, new BigDecimal("0.2"));
    }

    private String stateAfter(int days, boolean nodeReports) {
        ledger.now = NEW_YEAR.plus(Duration.ofDays(days));
        ledger.months(months -> months.closeDue(Duration.ofDays(7), node -> nodeReports));
        BillingMonth month = listed().get(0);
        return (month.state() + " " + month.reason()).strip();
    }

    private List<BillingMonth> listed() {
        return ledger.database.write(ledger.now, sql -> BillingMonth.all(LedgerView.of(sql, ledger.zone, ledger.now)));
    }

    private List<String> changes() {
        return ledger.database.write(ledger.now, sql -> Changes.latest(sql, 9)).stream()
                .map(Changes.Change::message)
                .toList();
    }

    private String billed(String column) throws Exception {
        return ledger.report(BILL).column(column).get(0);
    }

    private List<String> load(Factor factor, Instant hour, String figure) {
        return ledger.load(factor, new TreeMap<>(Map.of(hour.getEpochSecond(), new BigDecimal(figure))));
    }

    @Test
    protected void aMonthWaitsForItsDaysItsPricesAndANodeThatStillReports() {
        load(Factor.price, LAST_NOON.minusSeconds(3600), "0.5");
        assertThat(stateAfter(6, true)).isEqualTo("Open");
        assertThat(stateAfter(7, true))
                .isEqualTo("Waiting some hours have no price, the first at 2026-12-31T12:00:00Z; load it");

        load(Factor.price, LAST_NOON, "0.5");
        assertThat(stateAfter(7, true)).isEqualTo("Waiting 1 of its nodes have not delivered all their energy: n1");
        assertThat(stateAfter(7, false)).isEqualTo("Closed");
        assertThat(changes()).containsExactly("closed 2026-12");
    }

    @Test
    protected void aClockThatLeapsOverAMonthsEndDoesNotCloseIt() {
        ledger.ingest(recordOf("n2", quarter(1, Instant.parse("2026-11-20T12:00:00Z"))));

        assertThat(stateAfter(0, false)).startsWith("Waiting its last day has no energy");
    }

    @Test
    protected void closingByHandIsRefusedUntilItCanBeRight() {
        assertThatThrownBy(() -> ledger.months(months -> months.close(DECEMBER, true)))
                .hasMessage("2026-12 has not ended");
        ledger.now = NEW_YEAR;
        assertThatThrownBy(() -> ledger.months(months -> months.close(DECEMBER, false)))
                .hasMessageContaining("n1")
                .hasMessageContaining("--force");
        assertThatThrownBy(() -> ledger.months(months -> months.close(YearMonth.of(2020, 1), true)))
                .hasMessageContaining("no energy of 2020-01");

        ledger.months(months -> months.close(DECEMBER, true));
        assertThat(changes()).singleElement().asString().startsWith("closed 2026-12, although 1 of its nodes");
    }

    @Test
    protected void onlyReopeningChangesABill() throws Exception {
        stateAfter(7, false);
        ledger.undated = Map.of(Factor.price, new BigDecimal("0.3"), Factor.pue, new BigDecimal("1.6"));
        ledger.months(MonthCloser::supply);
        assertThat(billed("cost")).isEqualTo("0.200000000");
        assertThat(ledger.report(BILL + "&price=5").column("cost"))
                .as("a what-if")
                .containsExactly("5.000000000");
        assertThat(ledger.load(Factor.price, new TreeMap<>(Map.of(LAST_NOON.getEpochSecond(), BigDecimal.ONE))))
                .contains("2026-12 is closed, and keeps its own price unless you reopen it");
        assertThat(ledger.database.<String>write(ledger.now, sql -> BilledHours.csv(sql, Factor.price, ledger.zone)))
                .contains("2026-12-31T12:00:00Z,0.2\n");

        ledger.months(months -> months.reopen(DECEMBER));
        assertThat(billed("cost")).isEqualTo("1.600000000");
        assertThat(stateAfter(20, false)).isEqualTo("Reopened");
        assertThat(changes().get(0)).startsWith("reopened 2026-12");
    }

    @Test
    protected void aFigureThatItLackedIsSuppliedOnce() throws Exception {
        stateAfter(7, false);
        assertThat(billed("co2_kg")).isNull();

        assertThat(load(Factor.co2, LAST_NOON, "400"))
                .anyMatch(line -> line.startsWith("the closed month 2026-12 got"));
        load(Factor.co2, LAST_NOON, "900");

        assertThat(billed("co2_kg")).isEqualTo("0.400000000");
        assertThat(changes()).hasSize(3).first().asString().startsWith("replaced the co2 of 1 hours");
    }

    @Test
    protected void lateEnergyIsBilledInTheOpenMonthAndRaisesNoPeakOrCoverage() throws Exception {
        stateAfter(7, false);
        Instant now = ledger.now;
        ledger.now = now.plusSeconds(899);
        ledger.ingest(recordOf(
                "n1",
                quarter(2, LAST_NOON.plusSeconds(900), pod("lab", "a", 7_199_970, 0)),
                quarter(3, now, pod("lab", "a", 89_970, 0))));
        ledger.now = now.plus(Duration.ofDays(1));

        assertThat(billed("kwh")).isEqualTo("1.000000000");
        assertThat(ledger.report("by=node&from=2027-01-08T00:00&to=2027-01-08T01:00")
                        .rows()
                        .get(0))
                .containsEntry("kwh", "2.025000000")
                .containsEntry("late_kwh", "2.000000000")
                .containsEntry("peak_watts", "100.0")
                .containsEntry("coverage", "0.2500");
        assertThat(ledger.report("window=month&by=workload")
                        .where("workload", "a")
                        .column("note"))
                .containsExactly("1.999991667 kWh were used in a closed month, and are billed when they arrived");
    }

    @Test
    protected void afterAChangeOfZoneOnlyWholeMonthsMoveToAClosedMonthsEnd() throws Exception {
        ledger.now = NEW_YEAR.plus(Duration.ofDays(1));
        ledger.months(months -> months.close(DECEMBER, true));
        ledger.ingest(recordOf("n1", quarter(2, NEW_YEAR, pod("lab", "a", 970, 0))));
        ledger.zone = ZoneOffset.ofHours(-1);

        assertThat(ledger.report("by=node&from=2027-01&to=2027-02").joules()).isEqualTo(1000);
        assertThat(ledger.report("by=node&from=2027-01-01T00:00:00Z&to=2027-01-01T01:00:00Z")
                        .joules())
                .isEqualTo(1000);
        assertThat(ledger.report("by=node&from=2027-01-01T01:00:00Z&to=2027-01-01T06:00:00Z")
                        .joules())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    protected void afterAChangeOfZoneAMonthsReportsHaveItsListedBounds(int offsetHours) throws Exception {
        ledger.now = NEW_YEAR.plus(Duration.ofDays(1));
        ledger.ingest(recordOf(
                "n1",
                quarter(2, NEW_YEAR.minusSeconds(900), pod("lab", "a", 470, 0)),
                quarter(3, NEW_YEAR, pod("lab", "a", 970, 0))));
        ledger.months(months -> months.close(DECEMBER, true));
        ledger.zone = ZoneOffset.ofHours(offsetHours);
        BillingMonth closed = listed().get(0);
        ledger.months(months -> months.reopen(DECEMBER));

        assertThat(listed().get(0).time().ends()).isEqualTo(NEW_YEAR.getEpochSecond());
        for (String step : List.of("", "&step=hour", "&step=day", "&step=month")) {
            assertThat(ledger.report(BILL + step).joules()).isEqualTo(3_600_500);
            assertThat(ledger.report("by=node&window=month" + step).joules()).isEqualTo(1000);
        }
        assertThat(ledger.report("by=node&from=2026-12&to=2027-02&step=month").column("joules"))
                .containsExactly("3600500", "1000");
        assertThat(closed.time().starts())
                .as("while it was closed, though its first day has no energy")
                .isEqualTo(Instant.parse("2026-12-01T00:00:00Z").getEpochSecond());
    }
}
