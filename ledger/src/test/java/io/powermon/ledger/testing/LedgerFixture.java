package io.powermon.ledger.testing;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.db.Database;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty ledger on SQLite. The e2e module's LedgerIT runs the same tests on PostgreSQL. */
public abstract class LedgerFixture {
    public static final List<String> DIMENSIONS = List.of("namespace", "workload", "node", "monitor");

    protected static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");
    protected static final Instant MARCH_NOON = Instant.parse("2026-03-10T12:00:00Z");
    protected static final String TODAY = "from=2026-12-25&to=2026-12-26";
    protected static final String ALL_TIME = "from=2020-01-01&to=2100-01-01";

    @TempDir
    protected Path folder;

    /** Each call connects to this test's database again, as another operator would. */
    protected Supplier<Database> database = () -> Database.sqlite(folder);

    /** In UTC, at {@link #NOON}, with nothing written yet. */
    protected LedgerRig ledger;

    /** Call it before the test starts. */
    public void runOn(Supplier<Database> emptyDatabase) {
        database = emptyDatabase;
    }

    @BeforeEach
    protected void connect() {
        ledger = new LedgerRig(database.get(), ZoneOffset.UTC, NOON);
    }

    @AfterEach
    protected void disconnect() {
        ledger.close();
    }

    /** Opens the ledger at {@link #MARCH_NOON} in Berlin, whose clocks change that month, and lets an hour pass. */
    protected void openInMarch() {
        ledger.zone = ZoneId.of("Europe/Berlin");
        ledger.now = MARCH_NOON;
        ledger.expire();
        ledger.now = MARCH_NOON.plusSeconds(3600);
    }

    protected static Instant at(int minutes) {
        return NOON.plus(ofMinutes(minutes));
    }

    protected void noteOwner(String uid, String ownerUid, String ownerKind, String ownerName) {
        ledger.change(sql -> Owners.note(
                sql,
                List.of(new Ownership(
                        uid,
                        "lab",
                        uid,
                        ownerUid == null ? null : new Ownership.Controller(ownerUid, ownerKind, ownerName))),
                ledger.now));
    }

    protected void assertEveryGroupingHas(String range, long joules) throws Exception {
        for (String by : DIMENSIONS) {
            assertThat(ledger.report(range + "&by=" + by).joules())
                    .as("by %s", by)
                    .isEqualTo(joules);
        }
    }
}
