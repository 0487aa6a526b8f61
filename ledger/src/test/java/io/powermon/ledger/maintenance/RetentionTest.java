package io.powermon.ledger.maintenance;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What expires, and when. */
public class RetentionTest extends LedgerFixture {
    @Test
    void quartersLastAWeekAndDaysThirteenMonths() throws Exception {
        openInMarch();
        ledger.ingest(recordOf("n1", quarter(1, MARCH_NOON, pod("lab", "a", 70, 0))));
        String hour = "by=node&from=2026-03-10T13:05&to=2026-03-10T13:50";
        assertThat(ledger.report(hour).rows())
                .extracting("joules", "from", "to")
                .containsExactly(tuple("100", "2026-03-10T13:00:00+01:00", "2026-03-10T13:45:00+01:00"));
        assertThat(ledger.report("from=2026-03-10T12:00&to=2026-03-10T13:05").rows())
                .as("the range before it")
                .isEmpty();

        ledger.now = Instant.parse("2027-04-30T12:00:00Z");
        ledger.expire();
        assertThat(ledger.report(hour).joules())
                .as("only the operator's clock has moved")
                .isEqualTo(100);

        for (int day = 1; day <= 8; day++) {
            ledger.ingest(recordOf("later", quarter(day, ledger.now.minus(Duration.ofDays(8 - day)))));
        }
        ledger.expire();
        assertThat(ledger.report("from=2026-03-10&to=2026-03-11").joules()).isEqualTo(100);
        assertThatThrownBy(() -> ledger.report(hour))
                .hasMessageStartingWith("to: the range is too short: the ledger has only whole days");

        ledger.now = Instant.parse("2027-05-01T12:00:00Z");
        ledger.ingest(recordOf("later", quarter(9, ledger.now)));
        ledger.expire();
        assertThat(
                        ledger.number(
                                "SELECT (SELECT COUNT(*) FROM label_energy WHERE value = 'lab') + (SELECT COUNT(*) FROM workloads WHERE namespace = 'lab')"))
                .isZero();
        assertThatThrownBy(() -> ledger.report(hour))
                .hasMessageStartingWith("to: the ledger keeps nothing from before 2026-03-31T22:00");
    }

    @Test
    void onlyReceiptsThatWereReplacedLongAgoExpireAndARepeatStillChangesNothing() throws Exception {
        Instant longAgo = NOON.minus(Duration.ofDays(500));
        ledger.now = longAgo.plusSeconds(3600);
        ledger.members(longAgo, "away", "no-clock", "rebuilt", "rebuilt-lately");
        ReceivedRecord[] mayBeRepeated = {
            inEpoch("away", "only", longAgo),
            inEpoch("no-clock", "undated", Instant.EPOCH),
            inEpoch("no-clock", "dated", longAgo),
            inEpoch("rebuilt", "second", longAgo.plusSeconds(900)),
            inEpoch("rebuilt-lately", "first", longAgo)
        };
        ledger.ingest(inEpoch("rebuilt", "first", longAgo));
        ledger.ingest(mayBeRepeated);
        ledger.now = NOON;
        ledger.ingest(inEpoch("rebuilt-lately", "second", at(-30)));
        for (int day = 1; day <= 8; day++) {
            ledger.ingest(recordOf("steady", quarter(day, NOON.minus(Duration.ofDays(9 - day)))));
        }
        Table before = ledger.report("by=node");

        ledger.expire();
        List<String> receipts = ledger.database.write(
                ledger.now,
                sql -> sql.select("SELECT node || ' ' || epoch FROM receipts")
                        .mapTo(String.class)
                        .list());
        assertThat(receipts)
                .containsExactlyInAnyOrder(
                        "away only",
                        "no-clock undated",
                        "no-clock dated",
                        "rebuilt second",
                        "rebuilt-lately first",
                        "rebuilt-lately second",
                        "steady e");
        ledger.ingest(mayBeRepeated);
        assertThat(ledger.report("by=node")).isEqualTo(before);
    }

    private static ReceivedRecord inEpoch(String node, String epoch, Instant start) {
        return new ReceivedRecord(
                node, false, EnergyRecordSpec.of(epoch, List.of(quarter(1, start))), ClockOffset.NONE);
    }
}
