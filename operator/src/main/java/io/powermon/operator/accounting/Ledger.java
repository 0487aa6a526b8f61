package io.powermon.operator.accounting;

import io.powermon.api.Conditions;
import io.powermon.ledger.billing.Changes;
import io.powermon.ledger.billing.TariffLoader;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Restores;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.query.ReportSettings;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.tariff.Factor;
import io.powermon.ledger.tariff.csv.HourlyFile;
import io.powermon.operator.accounting.model.LedgerClock;
import io.powermon.operator.config.LedgerConfig;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.scheduling.OperatorClock;
import jakarta.inject.Singleton;
import java.sql.SQLTransientConnectionException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * Gives access to the configured database. A wrong setting fails each use with its cause, and never stops the operator.
 */
@Singleton
public class Ledger {
    private final LedgerConfig config;
    private final Terms terms;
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
        Terms named = Terms.in(ZoneOffset.UTC);
        Database opened = null;
        String problem = "accounting is off; set accounting.enabled in the chart";
        try {
            named = Terms.of(System.getenv());
            opened = Database.configured(config.url(), config.folder(), System.getenv())
                    .orElse(null);
        } catch (IllegalArgumentException e) {
            problem = String.valueOf(e.getMessage());
        }
        terms = named;
        database = opened;
        whyNone = problem;
    }

    public boolean isOn() {
        return config.isConfigured();
    }

    public ZoneId zone() {
        return terms.zone();
    }

    public Terms terms() {
        return terms;
    }

    public boolean isPaused() {
        return config.paused();
    }

    /** All that concerns the ledger takes its time from here, since the operator's own clock may be wrong. */
    public Instant now() {
        return clock.now();
    }

    public LocalDate today() {
        return LocalDate.ofInstant(now(), zone());
    }

    LedgerClock clock() {
        return clock;
    }

    public StoredLabels labels() {
        return labels;
    }

    /** A wrong tariff fails each report, and leaves the recording alone. */
    public ReportSettings reportSettings() {
        return ReportSettings.of(System.getenv(), labels);
    }

    /** Any replica may call it. Returns lines for the user. */
    public List<String> loadTariff(Factor factor, HourlyFile file, boolean replace, String actor) {
        var author = new Changes.Author(actor, now());
        return database()
                .write(
                        author.now(),
                        sql -> new TariffLoader(sql, reportSettings(), author).load(factor, file, replace));
    }

    /** Throws {@link LedgerRestored} once after each restore. */
    <T> T write(Function<Handle, T> work) {
        return database().write(now(), sql -> {
            requireNoRestore(sql);
            return work.apply(sql);
        });
    }

    void change(Consumer<Handle> change) {
        database().change(now(), sql -> {
            requireNoRestore(sql);
            change.accept(sql);
        });
    }

    private void requireNoRestore(Handle sql) {
        List<Restores.Entry> before = restores;
        restores = Restores.all(sql);
        if (before != null && !before.equals(restores)) {
            throw new LedgerRestored();
        }
    }

    public LedgerSnapshot snapshot() {
        return database().snapshot();
    }

    public void ping() {
        database().ping();
    }

    /** Empty unless the ledger of an earlier release is being converted. */
    Optional<String> upgradeProgress() {
        return Optional.ofNullable(database).flatMap(Database::upgradeProgress);
    }

    private Database database() {
        if (database == null) {
            throw new LedgerException(whyNone);
        }
        return database;
    }

    public static String explain(JdbiException e) {
        String cause = LedgerException.causeOf(e);
        String state = LedgerException.sqlStateOf(e);
        if (Set.of("28P01", "28000", "08004").contains(state)) {
            return Conditions.shortened(cause + " The operator reads its Secret only when it starts.");
        }
        if (LedgerException.isDiskFull(e)) {
            return "the database's volume is full; enlarge it";
        }
        // The pool's message is of no use, and has a state only if the driver gave one.
        boolean gotNoConnection = state.isEmpty() && e.getCause() instanceof SQLTransientConnectionException;
        return gotNoConnection ? "the database does not answer" : Conditions.shortened(cause);
    }
}
