package io.powermon.operator.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.jdbi.v3.core.ConnectionException;
import org.junit.jupiter.api.Test;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The words for a database's failure. */
class LedgerTest {
    private static String explain(SQLException failure) {
        return Ledger.explain(new ConnectionException(failure));
    }

    @Test
    void aFullVolumeIsNamedOnBothDatabases() {
        assertThat(explain(new SQLiteException("database or disk is full", SQLiteErrorCode.SQLITE_FULL)))
                .isEqualTo(explain(new SQLException("could not extend file", "53100")))
                .contains("enlarge");
    }

    @Test
    void thePoolsMessageGivesWayToTheDriversOrToPlainWords() {
        String ofPool = "ledger - Connection is not available";
        assertThat(explain(new SQLTransientConnectionException(ofPool))).isEqualTo("the database does not answer");
        assertThat(explain(new SQLTransientConnectionException(ofPool, new SQLException("refused", "08001"))))
                .isEqualTo("refused");
    }
}
