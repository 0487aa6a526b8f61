package io.powermon.ledger.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.RandomCluster;
import io.powermon.ledger.testing.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rules of FOCUS 1.2 that apply to charges for usage. */
class FocusTest extends LedgerFixture {
    private static final String QUERY = "format=focus&from=2026-11&to=2027-01&by=label:team,workload&overhead=shared";
    private static final List<String> COSTS = List.of("BilledCost", "EffectiveCost", "ListCost", "ContractedCost");
    private static final List<String> TIMES =
            List.of("BillingPeriodStart", "ChargePeriodStart", "ChargePeriodEnd", "BillingPeriodEnd");
    private static final List<String> TEXTS = List.of(
            "BillingAccountId",
            "BillingAccountName",
            "BillingCurrency",
            "ChargeCategory",
            "ChargeDescription",
            "ConsumedUnit",
            "PricingUnit",
            "InvoiceIssuerName",
            "ProviderName",
            "PublisherName",
            "ServiceCategory",
            "ServiceName");
    private static final List<String> NULLABLE = List.of(
            "ChargeClass",
            "ChargeFrequency",
            "SubAccountId",
            "SubAccountName",
            "ResourceId",
            "ResourceName",
            "ResourceType",
            "Tags");
    private static final List<String> QUANTITIES = List.of("ConsumedQuantity", "PricingQuantity");

    @BeforeEach
    void runOverTheEndOfNovember() {
        ledger.zone = ZoneId.of("Europe/Berlin");
        new RandomCluster(3).run(ledger, Instant.parse("2026-11-30T21:00:00Z"), Duration.ofHours(4));
        ledger.undated = Map.of(Factor.price, new BigDecimal("-0.25"), Factor.pue, new BigDecimal("1.5"));
        ledger.currency = "EUR";
        ledger.cluster = "hpc";
    }

    @Test
    void everyRowFollowsTheSpecification() throws Exception {
        Table focus = Table.parse(ledger.text(QUERY));

        assertThat(focus.rows()).isNotEmpty().allSatisfy(row -> {
            assertThat(row.keySet().stream().filter(name -> !name.matches("x_[A-Z][A-Za-z0-9]*")))
                    .containsExactlyInAnyOrderElementsOf(Stream.of(COSTS, TIMES, TEXTS, NULLABLE, QUANTITIES)
                            .flatMap(List::stream)
                            .toList());
            assertThat(TEXTS).map(row::get).doesNotContain("");
            assertThat(COSTS)
                    .map(row::get)
                    .containsOnly(row.get("BilledCost"))
                    .allMatch(cost -> cost.matches("-?\\d+\\.\\d+"));
            assertThat(TIMES.stream().map(row::get))
                    .isSorted()
                    .allMatch(time -> time.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ"));
            assertThat(row)
                    .containsEntry("ChargeCategory", "Usage")
                    .containsEntry("ChargeClass", "")
                    .containsEntry("BillingCurrency", "EUR");
            assertThat(row.get("ResourceId"))
                    .isEqualTo(row.get("SubAccountId") + "/" + row.get("ResourceType") + "/" + row.get("ResourceName"));
            assertThat(row.get("Tags")).matches("|\\{\"team\":\"team\\d\"}");
        });
        assertThat(focus.column("BillingPeriodStart")).containsOnly("2026-10-31T23:00:00Z", "2026-11-30T23:00:00Z");
        assertThat(focus.sum("PricingQuantity")).isCloseTo(1.5 * focus.sum("ConsumedQuantity"), within(1e-6));
        assertThat(focus.sum("BilledCost"))
                .isCloseTo(ledger.report("from=2026-11&to=2027-01&by=node").sum("cost"), within(1e-6));
    }

    @Test
    void aFileWithoutACostOrACurrencyIsRefusedBeforeItBegins() {
        ledger.load(
                Factor.price,
                new TreeMap<>(Map.of(Instant.parse("2026-11-30T21:00:00Z").getEpochSecond(), BigDecimal.ONE)));
        assertThatThrownBy(() -> ledger.text(QUERY))
                .hasMessageContaining("there is no price figure at 2026-11-30T23:00:00+01:00");

        ledger.currency = "";
        assertThatThrownBy(() -> ledger.text(QUERY)).hasMessageContaining("accounting.currency");
    }
}
