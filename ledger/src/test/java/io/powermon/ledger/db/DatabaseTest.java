package io.powermon.ledger.db;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.ingest.LedgerWriter;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.LedgerRig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.Test;

/** Transactions, cancelled queries and the schema version. */
public class DatabaseTest extends LedgerFixture {
    @Test
    void aTransactionThatFailsLeavesNeitherRowsNorAReceipt() throws Exception {
        openInMarch();
        ReceivedRecord record = recordOf("n1", quarter(1, MARCH_NOON, pod("lab", "a", 70, 0)));
        assertThatThrownBy(() -> ledger.change(sql -> {
                    LedgerWriter.ingest(sql, List.of(record), ledger.zone, ledger.labels, ledger.now);
                    throw new LedgerException("the disk is full");
                }))
                .hasMessage("the disk is full");

        assertThat(ledger.report("by=node").rows()).isEmpty();
        ledger.ingest(record);
        assertThat(ledger.report("by=workload").joules()).isEqualTo(100);
    }

    @Test
    void twoOperatorsThatBothThinkTheyLeadCountOnce() throws Exception {
        openInMarch();
        Callable<Void> leader = () -> {
            try (var own = new LedgerRig(database.get(), ledger.zone, ledger.now)) {
                for (int sequence = 1; sequence <= 40; sequence++) {
                    own.ingest(recordOf("n1", quarter(sequence, MARCH_NOON, pod("lab", "p" + sequence, 70, 0))));
                }
            }
            return null;
        };
        try (var shared = new LedgerRig(database.get(), ledger.zone, ledger.now)) {
            shared.expire();
            ExecutorService threads = Executors.newFixedThreadPool(2);
            for (Future<Void> done : threads.invokeAll(List.of(leader, leader))) {
                done.get();
            }
            threads.shutdown();
            assertThat(shared.report("by=workload").joules()).isEqualTo(40 * 100);
        }
    }

    @Test
    void aCancelEndsAQueryThatWouldRunForEver() throws Exception {
        openInMarch();
        LedgerSnapshot snapshot = ledger.database.snapshot();
        var query = new FutureTask<>(() -> {
            try (snapshot) {
                return Sql.number(snapshot.sql()
                        .select("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT COUNT(*) FROM n"));
            }
        });
        new Thread(query).start();

        assertTimeoutPreemptively(Duration.ofMinutes(3), snapshot::cancel);

        assertThatThrownBy(query::get).hasCauseInstanceOf(JdbiException.class);
        assertThat(ledger.report("by=node").rows()).as("the pool's next user").isEmpty();
    }

    @Test
    void aNewerOperatorsSchemaIsRefused() {
        ledger.change(sql -> sql.execute("""
                INSERT INTO flyway_schema_history
                SELECT installed_rank + 1, '999', description, type, script, checksum, installed_by, installed_on, execution_time, success
                FROM flyway_schema_history ORDER BY installed_rank DESC LIMIT 1"""));

        try (Database older = database.get()) {
            assertThatThrownBy(older::snapshot).hasMessageContaining("999");
        }
    }

    @Test
    void everyFlagSurvivesAUnion() {
        assertThat(1 << Dialect.FLAG_BITS)
                .isEqualTo(2
                        * Stream.of(Sums.class.getFields())
                                .filter(field -> field.getType() == int.class)
                                .mapToInt(field -> assertDoesNotThrow(() -> field.getInt(null)))
                                .max()
                                .orElseThrow());
    }
}
