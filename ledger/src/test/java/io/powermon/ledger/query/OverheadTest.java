package io.powermon.ledger.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.RandomCluster;
import io.powermon.ledger.testing.Seen;
import io.powermon.ledger.testing.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several keys and overhead on a random cluster, against sums that use no code of the ledger's. */
public class OverheadTest extends LedgerFixture {
    private static final String RANGE = "from=2026-12-25&to=2026-12-27&";
    private static final List<String> GROUPINGS = List.of(
            "namespace",
            "workload",
            "label:team",
            "label:app",
            "label:team,workload",
            "label:app,namespace",
            "node,namespace",
            "node-label:rack,label:team",
            "monitor,node-label:rack",
            "workload,node");

    private final RandomCluster cluster = new RandomCluster(7);

    private static double priceAt(Instant time) {
        return (time.getEpochSecond() / 3600 % 7 - 1) / 16.0;
    }

    @BeforeEach
    protected void run() {
        cluster.run(ledger, NOON, Duration.ofHours(14));
        NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
        IntStream.range(0, 14)
                .mapToObj(hour -> at(60 * hour))
                .forEach(hour -> hours.put(hour.getEpochSecond(), BigDecimal.valueOf(priceAt(hour))));
        ledger.load(Factor.price, hours);
        ledger.sharedNamespaces = List.of("ns0");
    }

    private double cost(Predicate<RandomCluster.Use> wanted) {
        return cluster.uses.stream()
                .filter(wanted)
                .mapToDouble(use -> use.joules() / 3.6e6 * priceAt(use.quarter()))
                .sum();
    }

    @Test
    protected void everyGroupingPolicyAndOverheadAddsUp() throws Exception {
        for (String by : GROUPINGS) {
            for (String rest : List.of("idle=apart", "idle=shared&step=hour", "idle=reserved&step=day")) {
                for (String overhead : List.of("apart", "shared")) {
                    String query = RANGE + "by=" + by + "&" + rest + "&overhead=" + overhead;
                    Table report = ledger.report(query);
                    assertThat(report.joules()).as(query).isEqualTo(cluster.joules(use -> true));
                    assertThat(report.sum("cost")).as(query).isCloseTo(cost(use -> true), within(1e-6));
                }
            }
        }
    }

    @Test
    protected void eachKeyAddsUpToItsOwnReport() throws Exception {
        for (String idle : List.of("apart", "reserved")) {
            String base = RANGE + "idle=" + idle + "&by=";
            Table both = ledger.report(base + "node-label:rack,label:team");
            for (String key : List.of("node-label:rack", "label:team")) {
                assertThat(both.joulesBy(key))
                        .isEqualTo(ledger.report(base + key).joulesBy(key));
            }
        }
    }

    @Test
    protected void tenantsGetTheOverheadInProportionInEveryGroupingAndUnderAFilter() throws Exception {
        Predicate<RandomCluster.Use> ofTenants = use -> List.of("ns1", "ns2").contains(use.namespace());
        Predicate<RandomCluster.Use> own = use -> use.namespace().equals("ns1");
        double share = (double) cluster.joules(own) / cluster.joules(ofTenants);
        String base = RANGE + "idle=shared&overhead=shared&by=";

        Table byNamespace = ledger.report(base + "namespace");
        Table row = byNamespace.where("namespace", "ns1");

        assertThat(byNamespace.column("namespace")).containsExactly("ns1", "ns2");
        assertThat(row.sum("overhead_kwh") * 3.6e6).isCloseTo(share * cluster.joules(ofTenants.negate()), within(1.0));
        assertThat(row.sum("cost")).isCloseTo(cost(own) + share * cost(ofTenants.negate()), within(1e-6));
        assertThat(row.sum("overhead_cost")).isCloseTo(share * cost(ofTenants.negate()), within(1e-6));
        for (String by : List.of("workload", "label:app", "label:team,workload")) {
            assertThat(ledger.report(base + by + "&namespace=ns1").joules())
                    .as(by)
                    .isEqualTo(row.joules());
        }
        assertThat(ledger.report(base + "workload&namespace=ns0").column("note"))
                .singleElement()
                .asString()
                .contains("is overhead");
    }

    @Test
    protected void aLabelValueThatSharedNamespacesUseTooIsChargedOnlyForItsTenants() throws Exception {
        String base = RANGE + "idle=reserved&overhead=shared&by=label:app";
        Table alone = ledger.report(base);
        Table withNamespaces = ledger.report(base + ",namespace");

        assertThat(ledger.report(RANGE + "by=label:app&namespace=ns0").column("label:app"))
                .containsAnyElementsOf(alone.column("label:app"));
        assertThat(alone.joulesBy("label:app")).isEqualTo(withNamespaces.joulesBy("label:app"));
        for (String app : alone.column("label:app")) {
            assertThat(alone.where("label:app", app).sum("cost"))
                    .isCloseTo(withNamespaces.where("label:app", app).sum("cost"), within(1e-7));
        }
    }

    @Test
    protected void rowsThatWereRankedByEnergyGetTheSameFiguresAsInTheWholeReport() throws Exception {
        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            ReportRequest request = ReportRequest.parse(
                    Map.of("by", List.of("workload"), "window", List.of("7d")), Terms.in(ledger.zone), ledger.now);
            var report = new Report(snapshot, request, ledger.settings(), ledger.now);
            var whole = new LargestRows(3);
            var ranked = new LargestRows(3);
            report.rows(whole::add);
            report.energyRows(ranked::add);

            assertThat(report.completed(ranked.rows()))
                    .hasSize(3)
                    .isEqualTo(whole.rows())
                    .allMatch(row -> report.costOf(row).isPresent());
        }
    }

    @Test
    protected void aWorkloadKeepsItsCostAfterItsQuarterHoursHaveExpired() throws Exception {
        RandomCluster.expireQuarters(ledger);

        for (String by : List.of("workload", "label:team,workload")) {
            assertThat(ledger.report(RANGE + "idle=shared&by=" + by)
                            .where("namespace", "ns2")
                            .sum("cost"))
                    .isCloseTo(cost(use -> use.namespace().equals("ns2")), within(1e-7));
        }
    }

    @Test
    protected void theWattsOfAGroupWithSeveralKeysAreTheSumOfItsNodes() throws Exception {
        ledger.now = at(60 * 48);
        ledger.observe(
                Seen.node("a", Map.of("rack", "new"), at(60 * 47)), Seen.node("b", Map.of("rack", "new"), at(60 * 47)));
        for (String node : List.of("a", "b")) {
            ledger.ingest(Periods.recordOf(
                    node,
                    IntStream.range(0, 4)
                            .mapToObj(i ->
                                    Periods.quarter(i + 1, at(60 * 47 + 15 * i), Periods.pod("lab", "a", 89_970, 0)))
                            .toArray(Period[]::new)));
        }

        assertThat(ledger.report("window=today&by=monitor,node-label:rack")
                        .where("node-label:rack", "new")
                        .column("peak_watts"))
                .containsExactly("200.0");
    }

    @Test
    protected void energyWithoutTheLabelIsNotSpreadOnAGuess() throws Exception {
        ledger.labels = StoredLabels.NONE;
        ledger.ingest(Periods.recordOf("plain", Periods.unmeasured(1, NOON)));
        assertThat(ledger.report(RANGE + "by=label:team&overhead=shared").joules())
                .isEqualTo(cluster.joules(use -> true));

        ledger.ingest(Periods.recordOf("plain", Periods.quarter(2, at(15))));

        assertThatThrownBy(() -> ledger.report(RANGE + "by=label:team&overhead=shared"))
                .hasMessageContainingAll("0.000008333 kWh", "was stored without label:team");
    }
}
