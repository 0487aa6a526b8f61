package io.powermon.ledger.db;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConnection;

/** The ledger as it was at the first query. Another thread can end what runs on it. */
public final class LedgerSnapshot implements AutoCloseable {
    private static final Duration CANCEL_PAUSE = Duration.ofMillis(200);
    private static final Logger LOG = LoggerFactory.getLogger(LedgerSnapshot.class);

    private final Handle sql;
    private final HikariDataSource pool;
    private volatile boolean closed;
    private boolean cancelled;

    LedgerSnapshot(Handle sql, HikariDataSource pool) {
        this.sql = sql;
        this.pool = pool;
    }

    public Handle sql() {
        return sql;
    }

    /** Ends its queries, and returns when the reader has closed it. */
    public void cancel() {
        // Both databases ignore a request that comes between two queries, so it is repeated.
        while (interrupt()) {
            LockSupport.parkNanos(CANCEL_PAUSE.toNanos());
        }
    }

    private synchronized boolean interrupt() {
        if (closed) {
            return false;
        }
        cancelled = true;
        try {
            Connection connection = sql.getConnection();
            if (connection.isWrapperFor(PGConnection.class)) {
                connection.unwrap(PGConnection.class).cancelQuery();
            } else {
                connection.unwrap(SQLiteConnection.class).getDatabase().interrupt();
            }
        } catch (SQLException endedMeanwhile) {
            LOG.debug("cannot cancel a query", endedMeanwhile);
        }
        return true;
    }

    /** Drops the connection, which ends a wait for a server that does not answer. */
    public void abort() {
        try {
            if (!closed) {
                sql.getConnection().abort(Runnable::run);
            }
        } catch (SQLException alreadyBroken) {
            LOG.debug("cannot abort a connection", alreadyBroken);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (sql) {
            sql.rollback();
            if (cancelled) {
                // A request to cancel may still be on its way, and would end the next user's query.
                pool.evictConnection(sql.getConnection());
            }
        } catch (JdbiException alreadyBroken) {
            LOG.debug("cannot close a connection", alreadyBroken);
        }
    }
}
