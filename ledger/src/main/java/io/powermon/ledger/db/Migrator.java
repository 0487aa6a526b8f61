package io.powermon.ledger.db;

import io.powermon.ledger.db.migration.Version1;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the schema up to date with Flyway, and says how that goes. A newer operator's schema is refused. */
final class Migrator {
    private static final Logger LOG = LoggerFactory.getLogger(Migrator.class);
    private static final long MEGABYTE = 1_000_000;

    /** For the conversion's one transaction. Its statements may take minutes, and are not worth compiling. */
    private static final String POSTGRES_SETTINGS = """
            SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '120s';
            SET LOCAL work_mem = '16MB'; SET LOCAL jit = off; SET LOCAL random_page_cost = 1.1""";

    private final DataSource source;
    private final Dialect dialect;
    private final @Nullable Path sqliteFile;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile boolean done;
    private volatile @Nullable String progress;
    private long neededBytes;
    private @Nullable String fullDisk;

    Migrator(DataSource source, Dialect dialect, @Nullable Path sqliteFile) {
        this.source = source;
        this.dialect = dialect;
        this.sqliteFile = sqliteFile;
    }

    boolean isDone() {
        return done;
    }

    Optional<String> progress() {
        return Optional.ofNullable(progress);
    }

    /** It waits for another thread that only checks the schema, but not for one that converts a ledger. */
    void migrate() {
        while (!lock.tryLock()) {
            progress().ifPresent(state -> {
                throw new LedgerException("it is being upgraded, and " + state + "; try again later");
            });
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        try {
            if (fullDisk != null) { // another attempt would fill it again
                throw new LedgerException(fullDisk);
            }
            if (!done) {
                runFlyway();
            }
        } finally {
            progress = null;
            lock.unlock();
        }
    }

    private void runFlyway() {
        try {
            Flyway.configure(Migrator.class.getClassLoader())
                    .dataSource(source)
                    .locations("classpath:io/powermon/ledger/migrations")
                    .failOnMissingLocations(true)
                    .javaMigrations(new V2__one_schema())
                    .placeholders(Map.of("clustered", dialect.word("clustered")))
                    .ignoreMigrationPatterns(new String[0]) // so that a newer operator's schema is refused
                    .load()
                    .migrate();
            done = true;
        } catch (FlywayException e) {
            if (neededBytes > 0 && LedgerException.isDiskFull(e)) {
                fullDisk = tooLittleRoom("it ran out. Make room, and restart the operator");
                throw new LedgerException(fullDisk);
            }
            throw LedgerException.chainOf(e, LedgerException.class)
                    .findFirst()
                    .orElseGet(() -> new LedgerException("cannot migrate the ledger: " + LedgerException.causeOf(e)));
        }
    }

    private String tooLittleRoom(String state) {
        return "the ledger is unchanged, because its upgrade needs about %d MB of free room, and %s"
                .formatted(neededBytes / MEGABYTE + 1, state);
    }

    /** Flyway takes the version from the name, and runs it in one transaction. */
    private final class V2__one_schema extends BaseJavaMigration {
        @Override
        public void migrate(Context context) throws IOException {
            try (Handle sql =
                    dialect.configure(Jdbi.create(context.getConnection())).open()) {
                if (dialect == Dialect.POSTGRES) {
                    sql.execute(POSTGRES_SETTINGS);
                }
                var old = new Version1(sql);
                // On PostgreSQL, Flyway commits its history after the migration, and a kill can come between the two.
                if (!old.isPresent()) {
                    return;
                }
                if (old.hasEnergy()) {
                    requireRoom(sql, old);
                    report("has just begun");
                }
                old.upgrade(percent -> report("is " + percent + "% done"));
            }
        }

        private void report(String state) {
            if (!state.equals(progress)) {
                LOG.info("the ledger is being upgraded, and {}", state);
            }
            progress = state;
        }

        /** PostgreSQL does not tell how much room it has. */
        private void requireRoom(Handle sql, Version1 old) throws IOException {
            if (sqliteFile == null) {
                neededBytes = old.roomNeeded(Sql.number(sql.select("SELECT pg_database_size(current_database())"))
                        .orElseThrow());
                return;
            }
            neededBytes = old.roomNeeded(Files.size(sqliteFile));
            long free = Files.getFileStore(sqliteFile).getUsableSpace();
            if (free < neededBytes) {
                throw new LedgerException(tooLittleRoom("the volume has %d MB. Enlarge it".formatted(free / MEGABYTE)));
            }
        }
    }
}
