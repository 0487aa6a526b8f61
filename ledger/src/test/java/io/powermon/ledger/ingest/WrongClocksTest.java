package io.powermon.ledger.ingest;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.ledger.maintenance.ClockReturn;
import io.powermon.ledger.maintenance.Retention;
import io.powermon.ledger.testing.LedgerFixture;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wrong clock, on a node or the operator, loses no energy. */
public class WrongClocksTest extends LedgerFixture {
    private static final String YESTERDAY = "from=2026-12-24&to=2026-12-25";

    @Test
    void aWrongClockIsToldFromABacklog() throws Exception {
        recordUntilNoon(3);
        ledger.ingest(recordOf("mended", quarter(1, at(-30))));
        Instant dayOld = at(-15).minus(ofDays(1));
        ledger.ingest(
                recordOf("backlog", quarter(1, dayOld)),
                recordOf("behind", ofDays(-1).minusSeconds(2), quarter(1, dayOld)),
                recordOf("ahead", ofDays(70), quarter(1, at(-15).plus(ofDays(70)))),
                recordOf("since", ofDays(-1), quarter(1, at(-15))),
                recordOf("mended", quarter(2, dayOld)),
                recordOf("unset", quarter(1, Instant.EPOCH), quarter(2, Instant.parse("2099-01-01T00:00:00Z"))));

        assertThat(ledger.report("by=node&" + YESTERDAY).column("node")).containsExactly("backlog", "n1");
        assertThat(ledger.report("by=node&from=2026-12-25T11:45&to=2026-12-25T12:00")
                        .where("joules", "30")
                        .column("node"))
                .containsExactly("ahead", "behind", "since");
        assertEveryGroupingHas(TODAY, 7 * 30);
        assertThat(ledger.nodeProblems())
                .containsOnlyKeys("behind", "ahead", "since", "mended", "unset")
                .hasEntrySatisfying("behind", problem -> assertThat(problem).contains("24 hours behind", "NTP"));
        ledger.now = at(60);
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {70, 500})
    void aLeapOfEveryClockDeletesNothingAndIsUndone(int daysAhead) throws Exception {
        int sequence = recordUntilNoon(daysAhead == 70 ? 380 : 20);
        List<String> before = everyRow();

        ledger.now = NOON.plus(ofDays(daysAhead));
        ledger.members(ledger.now, "n1", "new");
        ledger.ingest(recordOf("n1", quarter(++sequence, ledger.now)));
        ledger.expire();
        assertThat(everyRow())
                .containsAll(
                        before.stream().filter(row -> row.contains("_energy")).toList());

        List<String> energy =
                everyRow().stream().filter(row -> row.contains("_energy")).toList();
        ledger.now = at(30);
        repairClock();
        assertThat(everyRow()).containsAll(energy);
        ledger.members(NOON, "n1", "new");
        ledger.ingest(recordOf("n1", quarter(++sequence, at(0))));
        assertEveryGroupingHas(ALL_TIME, 30L * sequence);
        assertThat(ledger.report("by=node&from=2026-12-25T12:00&to=2026-12-25T12:30")
                        .rows())
                .extracting("node", "joules", "coverage")
                .containsExactly(tuple("n1", "30", "0.5000"), tuple("new", "0", "0.0000"));
        assertEveryGroupingHas(TODAY, 60);
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 24})
    void aLeapOfHoursIsUndone(int hoursAhead) throws Exception {
        int sequence = recordUntilNoon(3);
        ledger.now = at(15 + 60 * hoursAhead);
        ledger.ingest(recordOf("n1", quarter(++sequence, at(60 * hoursAhead))));

        ledger.now = at(15);
        repairClock();
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", quarter(++sequence, at(15))));

        assertEveryGroupingHas("from=2026-12-25T12:00&to=2026-12-25T13:00", 60);
        assertEveryGroupingHas(TODAY, 60);
        assertEveryGroupingHas(ALL_TIME, 30L * sequence);
        assertThat(ledger.nodeProblems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 24})
    void aClockThatGoesBackByHoursMovesNoEnergy(int hoursBack) throws Exception {
        int sequence = recordUntilNoon(3);
        for (int minutes = 0; minutes < 60 * hoursBack; minutes += 15) {
            ledger.now = at(minutes + 15);
            ledger.ingest(recordOf("n1", quarter(++sequence, at(minutes))));
        }

        ledger.now = at(15);
        repairClock();

        assertEveryGroupingHas("from=2026-12-25T12:00&to=2026-12-25T13:00", 4 * 30);
    }

    @Test
    void retentionBoundsInTheFutureComeBackToWhatIsLeft() throws Exception {
        int sequence = recordUntilNoon(20);
        // A leap that lasts for over a week is believed. Retention then is cut short on 10 December.
        for (int day = 500; day <= 507; day++) {
            ledger.now = NOON.plus(ofDays(day));
            ledger.ingest(recordOf("n1", quarter(++sequence, ledger.now)));
        }
        long tenth = Instant.parse("2026-12-10T00:00:00Z").getEpochSecond();
        while (ledger.number("SELECT MIN(starts) FROM buckets WHERE grain = 'DAY'") < tenth) {
            ledger.change(sql -> Retention.step(sql, 13, ledger.zone, ledger.now));
        }

        ledger.now = NOON;
        repairClock();
        ledger.ingest(recordOf("n1", quarter(sequence + 1, at(-15))));

        assertEveryGroupingHas(ALL_TIME, (15 + 8 + 1) * 30);
        assertThat(ledger.report("by=node").column("from")).containsExactly("2026-12-10T00:00:00Z");
        assertEveryGroupingHas(TODAY, (8 + 1) * 30);
    }

    @Test
    void aLedgerThatWasOpenedInTheFutureGetsItsCoverage() throws Exception {
        ledger.now = NOON.plus(ofDays(500));
        ledger.members(ledger.now, "n1");

        ledger.now = NOON;
        repairClock();
        var member = new Memberships.Membership("all", NOON.plus(ofDays(500)), at(-5));
        ledger.change(sql -> Memberships.update(sql, Map.of("n1", member), ledger.now));
        ledger.now = at(30);
        ledger.ingest(recordOf("n1", quarter(1, at(15))));
        assertThat(ledger.report("by=node").column("coverage")).containsExactly("0.5000");
    }

    @ParameterizedTest
    @ValueSource(ints = {-500, 500})
    void aChangeOfMembersUnderAWrongClockKeepsTheTimeThatWasDue(int daysAhead) throws Exception {
        ledger.members(NOON, "left", "moved");
        ledger.now = at(30);
        ledger.ingest(recordOf("left", quarter(1, at(15))), recordOf("moved", quarter(1, at(15))));
        Instant wrong = NOON.plus(ofDays(daysAhead));
        ledger.now = wrong;
        ledger.change(sql ->
                Memberships.update(sql, Map.of("moved", new Memberships.Membership("other", wrong, NOON)), wrong));
        ledger.now = at(30);
        repairClock();
        ledger.change(sql ->
                Memberships.update(sql, Map.of("moved", new Memberships.Membership("other", wrong, NOON)), ledger.now));
        ledger.now = at(60);
        assertThat(ledger.report("by=monitor&to=2026-12-25T13:00").rows())
                .extracting("monitor", "coverage")
                .containsExactly(tuple("all", "0.5000"), tuple("other", "0.0000"));
    }

    @Test
    void aSoundLedgerIsLeftAloneEvenIfTheClockGoesBack() throws Exception {
        recordUntilNoon(20);
        // A week's backlog of a 1 kW node, filed under its arrival.
        ledger.ingest(recordOf(
                "unset",
                IntStream.rangeClosed(1, 672)
                        .mapToObj(n -> quarter(n, Instant.EPOCH, pod("lab", "a", 900_000, 0)))
                        .toArray(Period[]::new)));
        List<String> before = everyRow();

        repairClock();
        for (int daysBack : List.of(10, 70, 500)) {
            ledger.now = NOON.minus(ofDays(daysBack));
            repairClock();
        }
        assertThat(everyRow()).containsExactlyInAnyOrderElementsOf(before);
    }

    /** Node n1 sends 30 J at each noon. Returns its last sequence number. */
    private int recordUntilNoon(int days) {
        for (int day = 1; day <= days; day++) {
            Instant start = NOON.minus(ofDays(days - day + 1));
            ledger.now = start;
            ledger.members(start, "n1");
            ledger.ingest(recordOf("n1", quarter(day, start)));
        }
        ledger.now = NOON;
        ledger.expire();
        return days;
    }

    private void repairClock() {
        ledger.change(sql -> ClockReturn.check(sql, ledger.zone, ledger.now, ledger.now));
    }

    private List<String> everyRow() {
        return ledger.database.write(
                ledger.now,
                sql -> Stream.of(
                                "bounds",
                                "buckets",
                                "pod_energy",
                                "node_energy",
                                "label_energy",
                                "memberships",
                                "receipts")
                        .flatMap(table -> sql.select("SELECT * FROM " + table).mapToMap().list().stream()
                                .map(row -> table + row))
                        .toList());
    }
}
