package io.powermon.ledger.db;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jdbi.v3.core.ConnectionException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/**
 * The ledger's database, SQLite or PostgreSQL, behind a pool. It runs write transactions one at a time, and gives each
 * reader a snapshot. Its first use migrates the schema.
 */
public final class Database implements AutoCloseable {
    /** The time limit for connecting, and for statements that a working server answers at once. */
    private static final Duration PROMPT = Duration.ofSeconds(10);

    /** A writer, three reports and a probe, and one more while Flyway works. */
    private static final int MOST_CONNECTIONS = 6;

    /**
     * For one transaction only, since a pool such as PgBouncer gives the session to another client after it. A dead
     * operator must not keep the write lock. Millions of groups of one row each take half the time sorted, and none is
     * worth compiling.
     */
    private static final String POSTGRES_SETTINGS = """
            SET LOCAL idle_in_transaction_session_timeout = '120s';
            SET LOCAL enable_hashagg = off; SET LOCAL work_mem = '16MB'; SET LOCAL jit = off""";

    /**
     * A reader holds no lock, and is idle for as long as a slow client takes. Its cursors get no parallel workers, so no plan
     * may count on them. With the default cost of a spinning disk, a rack's history would scan the whole table.
     */
    private static final String POSTGRES_READER_SETTINGS = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; "
            + POSTGRES_SETTINGS + "; SET LOCAL idle_in_transaction_session_timeout = '1h'"
            + "; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL random_page_cost = 1.1";

    /** A former primary can keep its sessions. It refuses a writer, but would give a reader old figures. */
    private static final String POSTGRES_PRIMARY_CHECK = """
            ; DO 'BEGIN
                IF pg_is_in_recovery() OR current_setting(''default_transaction_read_only'') = ''on'' THEN
                    RAISE read_only_sql_transaction USING MESSAGE = ''the server is no longer the primary; try again'';
                END IF;
            END'""";

    private final HikariDataSource pool = new HikariDataSource();
    private final Dialect dialect;
    private final Jdbi jdbi;
    private final Migrator migrator;
    private final boolean needsPrimary;

    private Database(DataSource source, @Nullable Path sqliteFolder) {
        pool.setPoolName("ledger");
        pool.setDataSource(source);
        pool.setMaximumPoolSize(MOST_CONNECTIONS);
        pool.setMinimumIdle(0);
        pool.setIdleTimeout(Duration.ofMinutes(1).toMillis()); // each of SQLite's keeps a cache
        pool.setConnectionTimeout(PROMPT.toMillis());
        pool.setExceptionOverride(new ReadOnlyEviction(pool));
        needsPrimary = source instanceof PostgresSource postgres && postgres.needsPrimary();
        if (sqliteFolder != null) {
            pool.setConnectionInitSql(
                    "PRAGMA temp_store_directory = '" + sqliteFolder.toString().replace("'", "''") + "'");
        }
        dialect = sqliteFolder == null ? Dialect.POSTGRES : Dialect.SQLITE;
        jdbi = dialect.configure(Jdbi.create(pool));
        migrator = new Migrator(pool, dialect, sqliteFolder == null ? null : sqliteFolder.resolve("ledger.db"));
    }

    /** The folder holds {@code ledger.db}, and the scratch files of large reports. */
    public static Database sqlite(Path folder) {
        var config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setJournalSizeLimit(64 << 20);
        config.setBusyTimeout(30_000);
        config.setCacheSize(-8192); // KiB. It also bounds the memory of a sort
        config.setGetGeneratedKeys(false);
        var source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + folder.resolve("ledger.db").toUri());
        return new Database(source, folder);
    }

    /** Takes {@code postgresql://HOST[,HOST]/DATABASE}, with or without {@code jdbc:} before it. */
    public static Database postgres(String url, @Nullable String user, @Nullable String password) {
        return new Database(new PostgresSource(PostgresUrl.parse(url), user, password, PROMPT), null);
    }

    /** PostgreSQL if there is a URL, with the user and the password from the environment. Empty if there is neither. */
    public static Optional<Database> configured(
            Optional<String> url, Optional<Path> folder, Map<String, String> environment) {
        return url.map(given -> postgres(
                        given,
                        secret(environment, "POWERMON_LEDGER_USER"),
                        secret(environment, "POWERMON_LEDGER_PASSWORD")))
                .or(() -> folder.map(Database::sqlite));
    }

    /** A Secret that was made from a file ends with a line break. */
    private static @Nullable String secret(Map<String, String> environment, String variable) {
        String value = environment.get(variable);
        return value == null ? null : value.replaceFirst("\r?\n$", "");
    }

    /** One transaction, with no other writer at work. */
    public synchronized <T> T write(Instant now, Function<Handle, T> work) {
        migrate();
        return jdbi.inTransaction(sql -> {
            if (dialect == Dialect.POSTGRES) {
                executePromptly(sql, POSTGRES_SETTINGS);
            }
            sql.createUpdate(
                            "UPDATE bounds SET opened = COALESCE(opened, :now), last_write = <greatest>(last_write, :now)")
                    .bind("now", now.getEpochSecond())
                    .execute();
            return work.apply(sql);
        });
    }

    /** Like {@link #write}, for work that has no result. */
    public void change(Instant now, Consumer<Handle> change) {
        write(now, sql -> {
            change.accept(sql);
            return true;
        });
    }

    /** The caller closes it. */
    public LedgerSnapshot snapshot() {
        migrate();
        var snapshot = new LedgerSnapshot(jdbi.open(), pool);
        try {
            snapshot.sql().begin();
            if (dialect == Dialect.POSTGRES) {
                executePromptly(
                        snapshot.sql(), POSTGRES_READER_SETTINGS + (needsPrimary ? POSTGRES_PRIMARY_CHECK : ""));
            }
            return snapshot;
        } catch (JdbiException e) {
            snapshot.close();
            throw e;
        }
    }

    private void migrate() {
        if (!migrator.isDone()) {
            ping(); // so that a failure does not wait in line for the migrator
            migrator.migrate();
        }
    }

    /** How far it has come. Empty unless this process is converting an older ledger. */
    public Optional<String> upgradeProgress() {
        return migrator.progress();
    }

    /** Fails with the driver's own words unless the database answers within seconds. PgBouncer alone accepts a connection. */
    public void ping() {
        jdbi.useHandle(sql -> executePromptly(sql, "SELECT 1"));
    }

    /** Whether a failed {@link #ping} got no answer. A server that refuses one more client still serves the others. */
    public static boolean isUnreachable(JdbiException failure) {
        // If its connections have stopped answering, the pool gives no state, or that of one which it has closed.
        return Set.of("08001", "08003", "08006", "").contains(LedgerException.sqlStateOf(failure));
    }

    private static void executePromptly(Handle sql, String statements) {
        try {
            Connection connection = sql.getConnection();
            int queryMillis = connection.getNetworkTimeout();
            connection.setNetworkTimeout(Runnable::run, (int) PROMPT.toMillis());
            sql.execute(statements);
            connection.setNetworkTimeout(Runnable::run, queryMillis);
        } catch (SQLException e) {
            throw new ConnectionException(e);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
