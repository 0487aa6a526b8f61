package io.powermon.ledger.db;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;

/** Drops all of a pool's connections when PostgreSQL turns out to be read-only, so that new ones can reach a new primary. */
record ReadOnlyEviction(HikariDataSource pool) implements SQLExceptionOverride {
    private static final String READ_ONLY_SQL_TRANSACTION = "25006";

    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
        if (READ_ONLY_SQL_TRANSACTION.equals(failure.getSQLState())) {
            pool.getHikariPoolMXBean().softEvictConnections();
        }
        return SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
}
