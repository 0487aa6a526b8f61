package io.powermon.ledger.cli;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.db.Database;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.LedgerRig;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerCommandTest extends LedgerFixture {
    private static final String PRICES =
            "Start;EUR/MWh\n25.12.2026 12:00;250,5\n25.12.2026 13:00;-\n25.12.2026 14:00;-20";

    @TempDir
    Path own;

    private Instant now = at(30);
    private ByteArrayInputStream in;
    private ByteArrayOutputStream out;

    @BeforeEach
    void recordOneKwh() {
        ledger.close();
        ledger = new LedgerRig(Database.sqlite(own), ZoneOffset.UTC, NOON);
        ledger.ingest(recordOf("n1", quarter(1, NOON, pod("lab", "a", 3_599_970, 0))));
    }

    /** Returns the exit code and the messages. */
    private String run(byte[] input, String line) {
        in = new ByteArrayInputStream(input);
        out = new ByteArrayOutputStream();
        var err = new StringWriter();
        int code = new LedgerCommand(
                        Map.of("POWERMON_LEDGER_FOLDER", own.toString()),
                        InstantSource.fixed(now),
                        in,
                        out,
                        new PrintWriter(err))
                .run(line.split(" ", -1));
        return code + " " + err.toString().strip();
    }

    private String run(String input, String line) {
        return run(input.getBytes(UTF_8), line);
    }

    private String cost() throws Exception {
        return ledger.report("by=monitor").column("cost").get(0);
    }

    @Test
    void loadedPricesReachReportsAndChangeOnlyOnPurpose() throws Exception {
        assertThat(run(PRICES, "load price --unit MWh").lines())
                .containsExactly(
                        "0 loaded 2 hours from 2026-12-25T12:00Z to 2026-12-25T15:00Z, with a price from -0.02 to 0.2505 for a kWh",
                        "the file has no figure for 1 hours in between, the first at 2026-12-25T13:00Z");
        assertThat(run(PRICES, "load price --unit MWh")).startsWith("0 ");
        assertThat(run("2026-12-25 12:00,30", "load price --unit cents"))
                .startsWith("1 ")
                .contains("give --replace");
        assertThat(cost()).isEqualTo("0.250500000");
        run("2026-12-25 12:00,30", "load price --unit cents --replace");
        assertThat(cost()).isEqualTo("0.300000000");
        assertThat(run("", "unload price --from 2026-12-25 --to 2026-12-26"))
                .isEqualTo("0 removed the price of 2 hours from 2026-12-25T12:00:00Z to 2026-12-25T15:00:00Z");
        assertThat(cost()).isNull();
    }

    @Test
    void quarterHoursEnterAsTheMeanOfEachCompleteHourAndAreShown() throws Exception {
        String quarters =
                "2026-12-25 12:00,10\n2026-12-25 12:15,20\n2026-12-25 12:30,30\n2026-12-25 12:45,41\n2026-12-25 13:00,99";

        assertThat(run(quarters, "load price --unit cents").lines().skip(1))
                .containsExactly(
                        "1 hours are the mean of their quarters or halves",
                        "1 hours lack a quarter or a half and are left out, the first at 2026-12-25T13:00Z");
        assertThat(cost()).isEqualTo("0.252500000");
        run("", "show price");
        assertThat(out.toString(UTF_8)).isEqualTo("from,value\n2026-12-25T12:00:00Z,0.2525\n");
        assertThat(run(out.toByteArray(), "load price --unit kWh")).startsWith("0 loaded 1 hours");
    }

    @Test
    void aRefusedInputIsStillReadToItsEnd() {
        for (String line : List.of("restore", "restore --unknown", "load price --unit MWh")) {
            assertThat(run(new byte[9 << 20], line)).doesNotStartWith("0 ");
            assertThat(in.available()).as(line).isZero();
        }
    }

    @Test
    void aUnitIsNeverGuessedAndAnImpossibleFigureIsNamed() throws Exception {
        assertThat(run(PRICES, "load price")).startsWith("1 ").contains("--unit MWh");
        assertThat(run(PRICES, "load price --unit kWh"))
                .startsWith("1 ")
                .contains("the file's heading says --unit MWh");
        assertThat(run("t;g/kWh\n2026-12-25 12:00;-20", "load co2"))
                .startsWith("1 powermon-ledger: line 2: \"-20\" is not a co2");
        for (String unit : List.of("EUR/MWh", "kgCO2/kWh", "lbs/MWh", "tCO2/MWh")) {
            assertThat(run("t;" + unit + "\n2026-12-25 12:00;20", "load co2")).contains("a unit that does not fit");
        }
        assertThat(ledger.number("SELECT COUNT(*) FROM hourly_rates")).isZero();
    }

    @Test
    void aBackupIsTakenAndRestoredBesideAnOpenLedger() throws Exception {
        assertThat(run("", "backup")).startsWith("0 backed up ");
        byte[] backup = out.toByteArray();
        ledger.ingest(recordOf("n2", quarter(1, NOON)));
        assertThat(run("text", "restore --replace"))
                .isEqualTo(
                        "1 powermon-ledger: the backup is damaged or incomplete: Not in GZIP format. Nothing has changed.");
        now = at(31);
        assertThat(run(backup, "restore --replace")).startsWith("0 restored the backup of 2026-12-25T12:30:00Z");
        assertThat(ledger.report("by=node").column("node")).containsExactly("n1");
    }
}
