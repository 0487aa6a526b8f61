package io.powermon.operator.accounting;

import static java.util.Objects.requireNonNullElse;

import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.query.Factors;
import io.powermon.operator.accounting.model.LedgerClock;
import io.powermon.operator.config.LedgerConfig;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.kube.model.Conditions;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives access to the configured database. A wrong setting fails each use with its cause, and never stops the operator.
 */
@Singleton
public class Ledger {
    private final LedgerConfig config;
    private final ZoneId zone;
    private final @Nullable Database database;
    private final String whyNone;
    private final LedgerClock clock;

    Ledger(OperatorConfig operator, OperatorClock operatorClock) {
        clock = new LedgerClock(operatorClock, operatorClock::nanoTime);
        config = operator.ledger();
        ZoneId named = ZoneOffset.UTC;
        Database opened = null;
        String problem = "accounting is off; set accounting.enabled in the chart";
        try {
            named = ZoneId.of(config.timeZone());
            opened = config.url()
                    .map(url ->
                            Database.postgres(url, secret("POWERMON_LEDGER_USER"), secret("POWERMON_LEDGER_PASSWORD")))
                    .or(() -> config.folder().map(Database::sqlite))
                    .orElse(null);
        } catch (DateTimeException e) {
            problem = "accounting.timeZone \"" + config.timeZone() + "\" is not a zone such as Europe/Berlin";
        } catch (IllegalArgumentException e) {
            problem = String.valueOf(e.getMessage());
        }
        zone = named;
        database = opened;
        whyNone = problem;
    }

    /** A Secret that was made from a file ends with a line break. */
    private static @Nullable String secret(String variable) {
        String value = System.getenv(variable);
        return value == null ? null : value.replaceFirst("\r?\n$", "");
    }

    public boolean isOn() {
        return config.isConfigured();
    }

    public ZoneId zone() {
        return zone;
    }

    /** All that concerns the ledger takes its time from here, since the operator's own clock may be wrong. */
    public Instant now() {
        return clock.now();
    }

    LedgerClock clock() {
        return clock;
    }

    public Factors factors() {
        return new Factors(
                config.pue().orElse(null),
                config.pricePerKwh().orElse(null),
                config.co2GramsPerKwh().orElse(null));
    }

    <T> T write(Database.Work<T> work) throws SQLException {
        return database().write(now(), work);
    }

    void change(Database.Change change) throws SQLException {
        database().change(now(), change);
    }

    public Sql snapshot() throws SQLException {
        return database().snapshot();
    }

    public void ping() throws SQLException {
        database().ping();
    }

    private Database database() throws SQLException {
        if (database == null) {
            throw new SQLException(whyNone);
        }
        return database;
    }

    /** A driver's message for a batch quotes the whole statement; the next one in its chain names the cause. */
    public static String explain(SQLException e) {
        String remedy = Set.of("28P01", "28000", "08004").contains(String.valueOf(e.getSQLState()))
                ? " The operator reads its Secret only when it starts."
                : "";
        return Conditions.shortened(
                String.valueOf(requireNonNullElse(e.getNextException(), e).getMessage())
                                .replaceAll("\\s+", " ")
                        + remedy);
    }
}
