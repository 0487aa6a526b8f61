package io.powermon.ledger.query;

import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.api.IncidentBuilder;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.ingest.BudgetRecords;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Table;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

public class GroupHistoryTest extends LedgerFixture {
    private static final GroupKey RACK = new GroupKey("racks", "a");
    private static final String OF_RACK = "budget=racks&group=a";

    private JsonNode json(String more) throws Exception {
        return new ObjectMapper().readTree(ledger.history(OF_RACK + more));
    }

    private Table csv(String more) throws Exception {
        return Table.parse(ledger.history(OF_RACK + "&format=csv" + more));
    }

    private static Incident incident(long peakWatts) {
        return IncidentBuilder.builder()
                .group("a")
                .state(PowerBudgetStatus.State.Over)
                .startTime(at(5).toString())
                .peakTime(at(6).toString())
                .peakWatts(peakWatts)
                .limitWatts(700)
                .topPods(List.of(new PowerBudgetStatus.TopPod("lab", "p" + peakWatts, 500, false, "n1", "Job/train")))
                .build();
    }

    @Test
    void percentilesAndHeadroomAreOfTheMinutesWhateverTheStep() throws Exception {
        ledger.now = at(100);
        ledger.addMinutes(RACK, NOON, 100, 1000, minute -> 10 * (1 + minute * 37 % 100));
        ledger.addMinutes(new GroupKey("racks", "b"), NOON, 100, 1000, minute -> 5000);

        assertThat(ledger.history(OF_RACK + "&format=csv&step=all").lines())
                .containsExactly(
                        "from,to,measured_seconds,lower_bound,limit_watts,mean_watts,median_watts,p95_watts,p99_watts,highest_watts,median_headroom_watts,p95_headroom_watts,p99_headroom_watts,highest_headroom_watts",
                        "2026-12-25T12:00:00Z,2026-12-25T13:40:00Z,6000,false,1000,505,500,950,990,1010,500,50,10,-10");
        assertThat(json("&step=hour").get("summary"))
                .isEqualTo(json("").get("summary"))
                .isEqualTo(json("&step=all").at("/rows/0"));
        assertThat(csv("").rows()).hasSize(100);
        assertThat(csv("&step=hour").column("measured_seconds")).containsExactly("3600", "2400");
        assertThat(json("").get("notes")).isEmpty();
    }

    @Test
    void aGapHasNoRowAndALowerBoundAndANewLimitSaySo() throws Exception {
        ledger.now = at(20);
        ledger.addMinutes(RACK, NOON, 2, 700, minute -> 400);
        ledger.change(sql -> BudgetRecords.addMinutes(
                sql,
                List.of(new BudgetRecords.Minute(
                        RACK,
                        new GroupWatts(Interval.alignedAt(at(19).getEpochSecond(), 60), 30, 30, 100, 100, 900)))));

        assertThat(csv("").column("lower_bound")).containsExactly("false", "false", "true");
        assertThat(csv("&step=all").rows().get(0))
                .containsEntry("mean_watts", "340")
                .containsEntry("highest_headroom_watts", "490");
        assertThat(json("").get("notes").toString())
                .contains(
                        "for 17 minutes there is no figure",
                        "for 30 s some reading was missing",
                        "the limit has changed");
        assertThat(json("&from=2026-12-25T12:05&to=2026-12-25T12:10")
                        .get("summary")
                        .isNull())
                .isTrue();
    }

    @Test
    void minutesBecomeHoursAfter35DaysAndGoWithTheEnergy() throws Exception {
        ledger.now = at(120);
        ledger.addMinutes(RACK, NOON, 120, 700, minute -> minute == 70 ? 6400 : 400);
        ledger.addIncident("racks", incident(900).withEndTime(at(9).toString()));
        String range = "&from=2026-12-25&to=2026-12-25T14:00";
        Table hours = csv(range + "&step=hour");

        expireAfterDays(35);
        assertThat(csv(range + "&step=minute").rows()).hasSize(120);

        expireAfterDays(45);
        assertThat(csv(range + "&step=minute").column("mean_watts"))
                .containsExactly("400", "500")
                .isEqualTo(hours.column("mean_watts"));
        assertThat(csv(range).column("highest_watts")).containsExactly("410", "6410");
        assertThat(json(range).get("notes").toString()).contains("only the means of hours");
        assertThat(json(range).get("incidents")).hasSize(1);

        expireAfterDays(460);
        assertThat(ledger.number("SELECT COUNT(*) FROM budget_groups")).isZero();
    }

    /** Retention believes a clock only after a week of energy. */
    private void expireAfterDays(int days) {
        ledger.now = NOON.plus(Duration.ofDays(days)).plusSeconds(3600);
        for (int day = days - 8; day <= days; day++) {
            ledger.ingest(recordOf("n1", quarter(day, NOON.plus(Duration.ofDays(day)))));
        }
        ledger.expire();
    }

    @Test
    void anIncidentKeepsItsHighestPeakWhenANewOperatorKnowsLess() throws Exception {
        ledger.now = at(7);
        ledger.addIncident("racks", incident(1200));
        ledger.now = at(10);
        ledger.addIncident("racks", incident(800).withEndTime(at(9).toString()));

        assertThat(json("").get("incidents").toString().replace('"', '\''))
                .isEqualTo(
                        "[{'state':'Over','from':'2026-12-25T12:05:00Z','to':'2026-12-25T12:09:00Z','last_seen':'2026-12-25T12:09:00Z','peak_watts':1200,'lower_bound':false,'peak_time':'2026-12-25T12:06:00Z','limit_watts':700,"
                                + "'top_pods':[{'namespace':'lab','name':'p1200','workload':'Job/train','node':'n1','watts':500,'lower_bound':false}],'note':null}]");
    }

    @Test
    void aBadParameterIsNamed() {
        assertThatThrownBy(() -> ledger.history("group=a")).hasMessageStartingWith("budget: name a PowerBudget");
        assertThatThrownBy(() -> ledger.history(OF_RACK + "&step=week"))
                .hasMessageContaining("one of minute, hour, day, all");
        assertThatThrownBy(() -> ledger.history(OF_RACK + "&by=node"))
                .hasMessageStartingWith("by: there is no such parameter");
    }
}
