package io.powermon.ledger.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.ledger.backup.Backup;
import io.powermon.ledger.backup.Restore;
import io.powermon.ledger.billing.Changes;
import io.powermon.ledger.billing.MonthCloser;
import io.powermon.ledger.billing.TariffLoader;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.Restores;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.query.ReportSettings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.logging.LogManager;
import org.jdbi.v3.core.Handle;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** Finds the ledger as the operator does, from the environment, and runs one subcommand on it. */
@Command(
        name = "powermon-ledger",
        description =
                "Backs up and restores the ledger, loads hourly tariffs, and closes months. The operator may be running.",
        subcommands = {TariffCommands.Load.class, TariffCommands.Show.class, TariffCommands.Unload.class},
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:done", "1:refused or failed, and nothing has changed", "2:wrong arguments"})
public final class LedgerCommand {
    private final Map<String, String> environment;
    private final InstantSource clock;
    final OutputStream out;
    final InputStream in;

    /** For all messages, since the output may be a backup. */
    final PrintWriter err;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    public LedgerCommand(
            Map<String, String> environment, InstantSource clock, InputStream in, OutputStream out, PrintWriter err) {
        this.environment = environment;
        this.clock = clock;
        this.in = in;
        this.out = out;
        this.err = err;
    }

    public static void main(String... args) {
        LogManager.getLogManager().reset(); // the libraries' logs would bury the one line that matters
        // System.out would hide a failed write.
        var out = new FileOutputStream(FileDescriptor.out);
        System.exit(new LedgerCommand(
                        System.getenv(),
                        InstantSource.system(),
                        System.in,
                        out,
                        new PrintWriter(System.err, true, UTF_8))
                .run(args));
    }

    /** Returns the exit code. */
    public int run(String... args) {
        int code = new CommandLine(this)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    err.println("powermon-ledger: " + LedgerException.causeOf(failure) + ". Nothing has changed.");
                    return 1;
                })
                .execute(args);
        if (code != 0 && args.length > 0 && Set.of("restore", "load").contains(args[0])) {
            discardInput();
        }
        return code;
    }

    /** {@code kubectl exec} never returns while it has input left to send. */
    private void discardInput() {
        try (var rest = new TimedInput(in, Duration.ofSeconds(5))) {
            rest.transferTo(OutputStream.nullOutputStream());
        } catch (IOException stalled) {
            // The refusal has been printed, and nothing more is coming.
        }
    }

    @Command(name = "backup", description = "Writes a consistent backup to standard output.")
    void backup() throws IOException {
        try (Database database = open();
                LedgerSnapshot snapshot = database.snapshot()) {
            Instant now = clock.instant();
            err.printf(
                    Locale.ROOT,
                    "backed up %,d rows, as of %s%n",
                    Backup.write(snapshot, out, now, isPaused()),
                    now.truncatedTo(ChronoUnit.SECONDS));
        }
    }

    @Command(name = "restore", description = "Replaces the ledger with the backup on standard input.")
    void restore(
            @Option(names = "--replace", description = "Even if the ledger is older than the backup.") boolean replace)
            throws SQLException {
        try (var backup = new TimedInput(in, Duration.ofSeconds(60))) {
            Restores.Entry done = write(sql -> Restore.apply(sql, backup, replace, isPaused(), clock.instant()));
            err.println(
                    done.lostSome()
                            ? "restored the backup of %s; what reached the ledger between then and %s is lost: energy, loaded tariffs, and the closing or reopening of months"
                                    .formatted(done.taken(), done.restored())
                            : "restored the backup, and nothing is lost");
        }
    }

    @Command(name = "close", description = "Closes a month, so that its reports never change.")
    void close(
            @Parameters(paramLabel = "MONTH", description = "Such as 2026-11.") YearMonth month,
            @Option(names = "--force", description = "Even if it lacks prices, or some node's energy.") boolean force) {
        err.println(this.<String>write(sql -> new MonthCloser(sql, settings(), author()).close(month, force)));
    }

    @Command(
            name = "reopen",
            description = "Lets a closed month follow the present tariffs and settings, until you close it.")
    void reopen(@Parameters(paramLabel = "MONTH", description = "Such as 2026-11.") YearMonth month) {
        err.println(this.<String>write(sql -> new MonthCloser(sql, settings(), author()).reopen(month)));
    }

    TariffLoader tariffs(Handle sql) {
        return new TariffLoader(sql, settings(), author());
    }

    ReportSettings settings() {
        return ReportSettings.of(environment, StoredLabels.NONE);
    }

    /** Who ran it is in the API server's audit log of exec. */
    private Changes.Author author() {
        return new Changes.Author("powermon-ledger", clock.instant());
    }

    private boolean isPaused() {
        return Boolean.parseBoolean(environment.get("POWERMON_LEDGER_PAUSED"));
    }

    <T> T write(Function<Handle, T> work) {
        try (Database database = open()) {
            return database.write(clock.instant(), work);
        }
    }

    <T> T read(Function<Handle, T> work) {
        try (Database database = open();
                LedgerSnapshot snapshot = database.snapshot()) {
            return work.apply(snapshot.sql());
        }
    }

    ZoneId zone() {
        return settings().zone();
    }

    private Database open() {
        return Database.configured(
                        Optional.ofNullable(environment.get("POWERMON_LEDGER_URL")),
                        Optional.ofNullable(environment.get("POWERMON_LEDGER_FOLDER"))
                                .map(Path::of),
                        environment)
                .orElseThrow(() -> new LedgerException("accounting is off; set accounting.enabled in the chart"));
    }
}
