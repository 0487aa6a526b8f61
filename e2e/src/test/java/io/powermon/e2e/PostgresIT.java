package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL as platform teams offer it: behind PgBouncer, with a standby, or with a CA of its own. */
@Tag("ledger")
@Order(5)
class PostgresIT {
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");
    private static final String HAS_OUR_SETTINGS = "SELECT CAST(current_setting('work_mem') = '16MB' AS INT)";

    @AutoClose
    static Store store;

    @BeforeAll
    static void start() {
        store = primaryWithStandby();
        store.postgres("pool");
    }

    private static Database open(String url) {
        return Database.postgres(url, "powermon", store.read("password"));
    }

    private static LedgerRig pooledLedger() {
        return new LedgerRig(open(store.read("pooled-url") + "?target_session_attrs=read-write"), ZoneOffset.UTC, NOON);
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

    @ParameterizedTest
    @ValueSource(strings = {"", "?target_session_attrs=read-write", "?target_session_attrs=any"})
    void ofSeveralHostsThePrimaryIsUsed(String parameters) {
        try (Database database = open(urlOf(store, "standby/port", "port") + parameters)) {
            assertThat(portOfAWrite(database)).isEqualTo(store.read("port"));
        }
    }

    @Test
    void aStandbyAloneServesReadersUnlessTheUrlAsksForAPrimary() {
        try (Database any = open(store.read("standby/url"));
                Database writable = open(store.read("standby/url") + "?target_session_attrs=read-write")) {
            assertThat(portOfARead(any)).isEqualTo(store.read("standby/port"));
            assertThatThrownBy(writable::ping).hasMessageContaining("Could not find a server");
        }
    }

    /** A frozen server takes connections and never answers. Without TLS, the driver would wait 5 minutes for it. */
    @ParameterizedTest
    @ValueSource(strings = {"down", "freeze"})
    void aWriterFollowsAFailoverWithinAFewAttempts(String failure) {
        try (Store servers = primaryWithStandby();
                Database writer = openBoth(servers)) {
            assertThat(portOfAWrite(writer)).isEqualTo(servers.read("port"));

            servers.postgres(failure);
            String promoted = promote(servers);

            var attempts = new AtomicInteger();
            eventually(() -> {
                attempts.incrementAndGet();
                assertThat(portOfAWrite(writer)).isEqualTo(promoted);
            });
            assertThat(attempts).hasValueLessThan(10);
        }
    }

    @Test
    void aReaderLeavesAFormerPrimaryThatKeepsItsSessions() {
        try (Store servers = primaryWithStandby();
                Database reader = openBoth(servers)) {
            assertThat(portOfARead(reader)).isEqualTo(servers.read("port"));

            servers.psql("ALTER SYSTEM SET default_transaction_read_only = on");
            servers.psql("SELECT pg_reload_conf()");
            String promoted = promote(servers);

            eventually(() -> assertThat(portOfARead(reader)).isEqualTo(promoted));
        }
    }

    /** As when the one name in the URL has moved on to a new primary. */
    @Test
    void aConnectionThatRefusesAWriteIsNotUsedAgain() {
        try (Database database = store.open()) {
            database.change(NOON, sql -> sql.execute("SET default_transaction_read_only = on"));
            assertThatThrownBy(() -> portOfAWrite(database)).hasMessageContaining("read-only transaction");

            assertThat(portOfAWrite(database)).isEqualTo(store.read("port"));
        }
    }

    @Test
    void libpqsParametersTakeEffect() {
        try (Database named = open(store.read("url") + "?application_name=bills%20eu");
                Database bound = open(store.read("url") + "?sslmode=disable&channel_binding=require")) {
            String name = named.write(
                    NOON,
                    sql -> sql.select("SHOW application_name")
                            .mapTo(String.class)
                            .one());

            assertThat(name).isEqualTo("bills eu");
            assertThatThrownBy(bound::ping).hasMessageContaining("Channel Binding is required");
        }
    }

    /** The standby is copied from a ledger that has its schema. */
    private static Store primaryWithStandby() {
        var servers = new Store(Store.Kind.POSTGRES);
        try (Database database = servers.open()) {
            portOfAWrite(database);
        }
        servers.postgres("standby");
        return servers;
    }

    private static Database openBoth(Store servers) {
        return Database.postgres(
                urlOf(servers, "port", "standby/port") + "?sslmode=disable", "powermon", servers.read("password"));
    }

    /** Returns the new primary's port. */
    private static String promote(Store servers) {
        servers.psql(servers.read("standby/url"), "SELECT pg_promote()");
        return servers.read("standby/port");
    }

    private static String urlOf(Store servers, String firstPort, String secondPort) {
        return "postgresql://127.0.0.1:%s,127.0.0.1:%s/postgres"
                .formatted(servers.read(firstPort), servers.read(secondPort));
    }

    private static String portOfAWrite(Database database) {
        return database.write(NOON, PostgresIT::portOf);
    }

    private static String portOfARead(Database database) {
        try (LedgerSnapshot reader = database.snapshot()) {
            return portOf(reader.sql());
        }
    }

    private static String portOf(Handle sql) {
        return sql.select("SHOW port").mapTo(String.class).one();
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
        assertThatThrownBy(open(store.read("url") + "?sslmode=require&sslrootcert=" + otherCa)::ping)
                .hasMessageContaining("SSL error");
        assertThatThrownBy(open(store.read("url") + "?sslrootcert=system")::ping)
                .hasMessageContaining("SSL error");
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
