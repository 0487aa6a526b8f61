package io.powermon.operator.accounting;

import io.powermon.api.Conditions;
import io.powermon.ledger.backup.Restores;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.TariffSettings;
import io.powermon.operator.accounting.model.LedgerClock;
import io.powermon.operator.config.LedgerConfig;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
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
    private final StoredLabels labels;

    /** As of the last write. */
    private volatile @Nullable List<Restores.Entry> restores;

    Ledger(OperatorConfig operator, OperatorClock operatorClock) {
        clock = new LedgerClock(operatorClock, operatorClock::nanoTime);
        config = operator.ledger();
        labels = new StoredLabels(
                config.labels().orElse(List.of()), config.nodeLabels().orElse(List.of()), config.maxLabelValues());
        ZoneId named = ZoneOffset.UTC;
        Database opened = null;
        String problem = "accounting is off; set accounting.enabled in the chart";
        try {
            named = ZoneId.of(config.timeZone());
            opened = Database.configured(config.url(), config.folder(), System.getenv())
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

    public LocalDate today() {
        return LocalDate.ofInstant(now(), zone);
    }

    LedgerClock clock() {
        return clock;
    }

    public StoredLabels labels() {
        return labels;
    }

    /** A wrong tariff fails each report, and leaves the recording alone. */
    public ReportSettings reportSettings() throws SQLException {
        Map<Factor, BigDecimal> undated = new EnumMap<>(Factor.class);
        config.pue().ifPresent(value -> undated.put(Factor.pue, value));
        config.pricePerKwh().ifPresent(value -> undated.put(Factor.price, value));
        config.co2GramsPerKwh().ifPresent(value -> undated.put(Factor.co2, value));
        try {
            return new ReportSettings(zone, labels, TariffSettings.parse(config.tariffs(), undated, zone));
        } catch (IllegalArgumentException e) {
            throw new SQLException(e.getMessage(), e);
        }
    }

    /** Throws {@link LedgerRestored} once after each restore. */
    <T> T write(Database.Work<T> work) throws SQLException {
        return database().write(now(), sql -> {
            requireNoRestore(sql);
            return work.run(sql);
        });
    }

    void change(Database.Change change) throws SQLException {
        database().change(now(), sql -> {
            requireNoRestore(sql);
            change.apply(sql);
        });
    }

    private void requireNoRestore(Sql sql) throws SQLException {
        List<Restores.Entry> before = restores;
        restores = Restores.all(sql);
        if (before != null && !before.equals(restores)) {
            throw new LedgerRestored();
        }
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

    public static String explain(SQLException e) {
        String remedy = Set.of("28P01", "28000", "08004").contains(String.valueOf(e.getSQLState()))
                ? " The operator reads its Secret only when it starts."
                : "";
        return Conditions.shortened(Database.causeOf(e) + remedy);
    }
}
