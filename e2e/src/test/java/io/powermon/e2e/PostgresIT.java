package io.powermon.e2e;

import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.e2e.rig.Project;
import io.powermon.e2e.rig.Shell;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.testing.LedgerRig;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.regex.Pattern;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL as platform teams offer it: behind PgBouncer, or with a CA of its own. */
@Tag("ledger")
class PostgresIT {
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");
    private static final String HAS_OUR_SETTINGS = "SELECT CAST(current_setting('work_mem') = '16MB' AS INT)";

    @AutoClose
    static Store store;

    @BeforeAll
    static void start() {
        store = new Store(Store.Kind.POSTGRES);
        store.postgres("pool");
    }

    private static Database open(String url) {
        return Database.postgres(url, "powermon", store.read("password"));
    }

    private static LedgerRig pooledLedger() {
        return new LedgerRig(open(store.read("pooled-url")), ZoneOffset.UTC, NOON);
    }

    @Test
    void twoOperatorsWriteAndReportThroughATransactionPool() throws Exception {
        try (LedgerRig one = pooledLedger();
                LedgerRig other = pooledLedger()) {
            for (int sequence = 1; sequence <= 12; sequence++) {
                Instant start = NOON.minus(EnergyRecordSpec.QUARTER.multipliedBy(13 - sequence));
                one.ingest(recordOf("n1", quarter(sequence, start)));
                other.ingest(recordOf("n2", quarter(sequence, start)));

                assertThat(one.report("by=node").joules()).isEqualTo(60L * sequence);
            }
        }
    }

    @Test
    void settingsHoldInEachTransactionAndReachNoOtherClientOfThePool() {
        try (LedgerRig ledger = pooledLedger()) {
            for (int turn = 0; turn < 6; turn++) {
                assertThat(ledger.number(HAS_OUR_SETTINGS)).isOne();
                try (LedgerSnapshot reader = ledger.database.snapshot()) {
                    assertThat(Sql.number(reader.sql().select(HAS_OUR_SETTINGS)))
                            .contains(1L);
                }
                assertThat(store.psql(store.read("pooled-url"), HAS_OUR_SETTINGS))
                        .isEqualTo("0");
            }
        }
    }

    /** Our own pool first validates a connection that has been idle for half a second. */
    @ParameterizedTest
    @ValueSource(ints = {0, 600})
    void aFrozenServerIsUnreachableThoughThePoolStillAnswers(int idleMillis) throws InterruptedException {
        try (Database database = open(store.read("pooled-url"))) {
            database.ping();
            store.postgres("freeze");
            Thread.sleep(idleMillis);

            assertThatThrownBy(database::ping)
                    .isInstanceOfSatisfying(
                            JdbiException.class,
                            failure ->
                                    assertThat(Database.isUnreachable(failure)).isTrue());
        } finally {
            store.postgres("thaw");
        }
    }

    @Test
    void theChartsCaChecksTheServersCertificateAndName() {
        Path ca = store.folder.resolve("ca.crt");
        Path otherCa = store.folder.resolve("other");
        Shell.plain()
                .line("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=other -keyout %s.key -out %s"
                        .formatted(otherCa, otherCa));

        open(urlFromChart(store.read("url"), ca)).ping();
        assertThatThrownBy(open(urlFromChart(store.read("url"), otherCa))::ping).hasMessageContaining("SSL error");
        assertThatThrownBy(open(urlFromChart(store.read("url").replace("127.0.0.1", "localhost"), ca))::ping)
                .hasMessageContaining("hostname localhost could not be verified");
    }

    /** With that file in place of the mounted Secret. */
    private static String urlFromChart(String url, Path ca) {
        String rendered = Shell.plain()
                .run(
                        "helm",
                        "template",
                        Project.CHART,
                        "--set",
                        "accounting.postgresql.caSecretName=ca,accounting.postgresql.url=" + url);
        assertThat(rendered).contains("mountPath: /etc/powermon/ledger-ca,", "secretName: \"ca\"");
        return Pattern.compile("postgresql://[^\"]+")
                .matcher(rendered)
                .results()
                .findFirst()
                .orElseThrow()
                .group()
                .replace("/etc/powermon/ledger-ca/ca.crt", ca.toString());
    }
}
