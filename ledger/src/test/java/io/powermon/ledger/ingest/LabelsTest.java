package io.powermon.ledger.ingest;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Seen;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Energy by the labels that held when it was used. Each period also has 30 J of the system's. */
public class LabelsTest extends LedgerFixture {
    private static final String BY_TEAM = "by=label:team&idle=shared";
    private static final Map<String, String> NO_TEAM = Map.of("team", Attribute.UNLABELLED);

    @BeforeEach
    protected void storeLabels() {
        ledger.labels = new StoredLabels(List.of("team"), List.of("rack"), 3);
        ledger.members(NOON, "n1");
        ledger.now = at(60);
    }

    private static Map<String, String> team(String name) {
        return Map.of("team", name);
    }

    private Map<String, Long> byTeam() throws Exception {
        return ledger.report(BY_TEAM).joulesBy("label:team");
    }

    @Test
    void aPodsOwnLabelCountsOnlyWhereItsNamespaceHasNone() throws Exception {
        ledger.observe(
                Seen.namespace("lab", team("optics"), NOON),
                Seen.namespace("shared", NO_TEAM, NOON),
                Seen.pod("lab.own", "n1", team("acoustics"), 0, 0, NOON),
                Seen.pod("lab.plain", "n1", NO_TEAM, 0, 0, NOON),
                Seen.pod("shared.own", "n1", team("acoustics"), 0, 0, NOON));
        ledger.ingest(recordOf(
                "n1",
                quarter(
                        1,
                        NOON,
                        pod("lab", "own", 100, 0),
                        pod("lab", "plain", 200, 0),
                        pod("lab", "unseen", 400, 0),
                        pod("shared", "own", 50, 0),
                        pod("web", "a", 800, 0))));
        assertThat(byTeam()).isEqualTo(Map.of("acoustics", 50L, "optics", 700L, "(unlabelled)", 830L));
        assertThat(ledger.report("by=workload&label=team=optics").workloads())
                .containsOnly("lab/Pod/own", "lab/Pod/plain", "lab/Pod/unseen");
        assertThat(ledger.report("label=team=(unlabelled)").joulesBy("namespace"))
                .isEqualTo(Map.of("(system)", 10L, "web", 800L));
    }

    @Test
    void aNewLabelChangesOnlyLaterEnergyHoweverLateThatArrives() throws Exception {
        ledger.observe(Seen.namespace("lab", team("old"), NOON), Seen.pod("lab.a", "n1", NO_TEAM, 0, 0, NOON));
        ledger.observe(Seen.namespace("lab", team("new"), at(20)), Seen.pod("lab.late", "n1", NO_TEAM, 0, 0, at(25)));
        ledger.ingest(recordOf(
                "n1",
                quarter(1, NOON, pod("lab", "a", 900, 0)),
                quarter(2, at(15), pod("lab", "a", 900, 0), pod("lab", "late", 5, 0)),
                quarter(3, at(30), pod("lab", "a", 900, 0))));
        assertThat(byTeam()).containsEntry("old", 1200L).containsEntry("new", 1505L);
    }

    @Test
    void valuesPastTheLimitShareARowUntilTheNextMonth() throws Exception {
        for (int i = 1; i <= 5; i++) {
            ledger.observe(Seen.pod("lab.p" + i, "n1", team("uid-" + i), 0, 0, NOON));
            ledger.ingest(recordOf("n1", quarter(i, NOON, pod("lab", "p" + i, 100, 0))));
        }
        assertThat(byTeam())
                .containsOnlyKeys("uid-1", "uid-2", "uid-3", "(over-limit)", "(unlabelled)")
                .containsEntry("(over-limit)", 200L);
        assertThat(ledger.report("label=team=uid-1").column("note")).containsExactly("");
        assertThat(ledger.report("label=team=uid-5").column("note"))
                .singleElement()
                .asString()
                .contains("accounting.maxLabelValues");
        assertThat(ledger.text("namespace=other&label=team=uid-1"))
                .as("a tenant cannot learn which values the others have")
                .isEqualTo(ledger.text("namespace=other&label=team=uid-5"));

        ledger.now = Instant.parse("2027-01-01T01:00:00Z");
        ledger.ingest(recordOf("n1", quarter(6, ledger.now.minusSeconds(900), pod("lab", "p5", 7, 0))));
        assertThat(byTeam()).containsEntry("uid-5", 7L);
    }

    /** In the first quarter hour, the pod has five values for three minutes each. */
    private void relabelPastTheLimit() {
        for (int i = 0; i < 5; i++) {
            ledger.observe(Seen.pod("lab.a", "n1", team("uid-" + i), 0, 0, at(3 * i)));
        }
        ledger.ingest(recordOf("n1", quarter(1, NOON, pod("lab", "a", 500, 0))));
    }

    @Test
    void noNamespaceUsesUpAnothersValues() throws Exception {
        relabelPastTheLimit();
        ledger.observe(
                Seen.namespace("new", team("optics"), at(15)), Seen.pod("web.a", "n1", team("uid-4"), 0, 0, at(15)));
        ledger.ingest(recordOf("n1", quarter(2, at(15), pod("new", "a", 70, 0), pod("web", "a", 9, 0))));

        assertThat(byTeam())
                .containsEntry("optics", 70L)
                .containsEntry("uid-4", 9L)
                .containsEntry("(over-limit)", 200L);
        assertThat(ledger.report("namespace=web&label=team=uid-4").column("note"))
                .containsExactly("");
        assertThat(ledger.report("label=team=uid-4").column("namespace"))
                .as("the value has a row, but not with all of its energy")
                .containsExactly("(over-limit)", "web");
    }

    @Test
    void podsDoNotUseUpTheValuesOfTheirNamespacesOwnLabelWhichHasALimitToo() throws Exception {
        ledger.observe(Seen.namespace("lab", NO_TEAM, NOON));
        relabelPastTheLimit();
        for (int i = 0; i < 5; i++) {
            ledger.observe(Seen.namespace("lab", team("team-" + i), at(15 + 3 * i)));
        }
        ledger.ingest(recordOf("n1", quarter(2, at(15), pod("lab", "a", 50, 0))));

        assertThat(byTeam())
                .containsEntry("team-0", 10L)
                .containsEntry("team-2", 10L)
                .containsEntry("(over-limit)", 220L);
    }

    @Test
    void aLimitThatAllNamespacesSharedStillShowsButStopsNoValue() throws Exception {
        long month = Instant.parse("2026-12-01T00:00:00Z").getEpochSecond();
        for (String value : List.of("a", "b", "c", "(over-limit)")) {
            ledger.change(sql ->
                    sql.execute("INSERT INTO label_values VALUES (?, 'CLUSTER', '', 'label:team', ?)", month, value));
        }
        ledger.observe(Seen.namespace("lab", team("optics"), NOON));
        ledger.ingest(recordOf("n1", quarter(1, NOON, pod("lab", "a", 100, 0))));

        assertThat(byTeam()).containsEntry("optics", 100L);
        assertThat(ledger.report("label=team=optics").column("namespace")).containsExactly("(over-limit)", "lab");
        assertThat(ledger.text("label=team=a")).doesNotContain("(over-limit)");
        assertThat(ledger.text("namespace=other&label=team=a"))
                .contains("(over-limit)")
                .isEqualTo(ledger.text("namespace=other&label=team=z"));
    }

    @Test
    void aKeyThatIsNotStoredNamesItsSetting() {
        assertThatThrownBy(() -> ledger.report("by=label:app"))
                .hasMessage("by: \"app\" is not a stored key; add it to the chart's accounting.labels");
        assertThatThrownBy(() -> ledger.report("label=rack=7"))
                .hasMessageStartingWith("label:")
                .hasMessageEndingWith("accounting.labels");
        assertThatThrownBy(() -> ledger.report("by=node-label:team")).hasMessageEndingWith("accounting.nodeLabels");
    }

    @Test
    void energyFromWhenAKeyWasNotStoredIsNotTakenForUnlabelled() throws Exception {
        ledger.observe(Seen.namespace("lab", team("optics"), NOON));
        ledger.ingest(recordOf("n1", quarter(1, NOON, pod("lab", "a", 100, 0))));
        ledger.labels = StoredLabels.NONE;
        ledger.ingest(recordOf("n1", quarter(2, at(15), pod("lab", "a", 3_599_970, 0))));

        assertThat(byTeam()).isEqualTo(Map.of("optics", 100L, "(unlabelled)", 30L, "(not-recorded)", 3_600_000L));
        assertThat(ledger.report("label=team=optics&idle=shared").rows())
                .extracting("namespace", "joules", "note")
                .containsExactly(
                        tuple(
                                "(not-recorded)",
                                "0",
                                "some energy up to 2026-12-25T13:00:00Z was stored without namespace together with label:team, and the filter leaves it out"),
                        tuple("lab", "100", ""));
    }

    @Test
    void aKeyThatIsAddedHoldsForEnergyThatIsStillOnItsWay() throws Exception {
        ledger.observe(Seen.pod("lab.a", "n1", Map.of(), 0, 0, NOON));
        ledger.observe(Seen.pod("lab.a", "n1", team("optics"), 0, 0, at(50)));
        ledger.ingest(recordOf("n1", quarter(1, NOON, pod("lab", "a", 100, 0))));
        assertThat(byTeam()).containsEntry("optics", 100L);
    }

    @Test
    void aRackHasTheEnergyAndTheCoverageOfTheNodesThatWereInIt() throws Exception {
        ledger.members(NOON, "n1", "silent");
        ledger.observe(
                Seen.node("n1", Map.of("rack", "7"), NOON),
                Seen.node("silent", Map.of("rack", "7"), NOON),
                Seen.node("n1", Map.of("rack", "8"), at(15)));
        ledger.ingest(
                recordOf("n1", quarter(1, NOON, pod("lab", "a", 70, 0)), quarter(2, at(15), pod("lab", "a", 170, 0))));
        assertThat(ledger.report("by=node-label:rack&from=%s&to=%s".formatted(NOON, at(30)))
                        .rows())
                .extracting("node-label:rack", "joules", "coverage")
                .containsExactly(tuple("7", "100", "0.3333"), tuple("8", "200", "1.0000"));
    }
}
