package io.powermon.ledger.db;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;
import org.sqlite.SQLiteErrorCode;

/** A failure of the ledger that is no database's. Catch {@link JdbiException} to get both kinds. */
public class LedgerException extends JdbiException {
    private static final String POSTGRES_DISK_FULL = "53100";

    public LedgerException(String message) {
        super(message);
    }

    /** In one line, without the statement and its values. */
    public static String causeOf(Throwable failure) {
        // A driver's message for a batch quotes the whole statement; the next one in its chain names the cause.
        Throwable cause = driversPartOf(failure)
                .<Throwable>map(driver -> requireNonNullElse(driver.getNextException(), driver))
                .orElse(failure);
        return String.valueOf(cause.getMessage()).replaceAll("\\s+", " ");
    }

    /** Empty if the failure has none. */
    public static String sqlStateOf(Throwable failure) {
        return driversPartOf(failure).map(SQLException::getSQLState).orElse("");
    }

    public static boolean isDiskFull(Throwable failure) {
        return chainOf(failure, SQLException.class)
                .anyMatch(driver -> POSTGRES_DISK_FULL.equals(driver.getSQLState())
                        || driver.getErrorCode() == SQLiteErrorCode.SQLITE_FULL.code);
    }

    /** The innermost, since the pool wraps the driver's in one of its own. */
    private static Optional<SQLException> driversPartOf(Throwable failure) {
        return chainOf(failure, SQLException.class).reduce((outer, inner) -> inner);
    }

    /** The failure and its causes, as far as they are of that type. */
    static <T> Stream<T> chainOf(Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast);
    }
}
