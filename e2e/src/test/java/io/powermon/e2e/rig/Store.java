package io.powermon.e2e.rig;

import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.testing.ReleasedLedger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An empty ledger on one of the two databases. */
public final class Store implements AutoCloseable {
    public enum Kind {
        SQLITE,
        POSTGRES
    }

    public final Kind kind;
    public final Path folder = Project.scratch();
    private final AtomicInteger schemas = new AtomicInteger();

    public Store(Kind kind) {
        this.kind = kind;
        if (kind == Kind.POSTGRES) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::endServers));
            postgres("up");
        }
    }

    /** {@code down} is a crash, and {@code start} recovers from it. {@code freeze} is SIGSTOP, until {@code thaw}. */
    public void postgres(String command) {
        Shell.plain().run("postgres", command, folder.toString());
    }

    public String read(String file) {
        try {
            return Files.readString(folder.resolve(file)).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The one that an operator uses. */
    public Database open() {
        return kind == Kind.SQLITE
                ? Database.sqlite(folder)
                : Database.postgres(read("url"), "powermon", read("password"));
    }

    /** On PostgreSQL. Each call of {@code get} connects to it. */
    public final class Schema implements Supplier<Database> {
        private final String name;

        private Schema(String name) {
            this.name = name;
        }

        /** As the operator has them. TLS costs much CPU time, and has tests of its own. */
        public Map<String, String> variables() {
            return Map.of(
                    "POWERMON_LEDGER_URL",
                    read("url") + "?sslmode=disable&currentSchema=" + name,
                    "POWERMON_LEDGER_USER",
                    "powermon",
                    "POWERMON_LEDGER_PASSWORD",
                    read("password"));
        }

        @Override
        public Database get() {
            return Database.configured(
                            Optional.of(variables().get("POWERMON_LEDGER_URL")), Optional.empty(), variables())
                    .orElseThrow();
        }

        public void load(ReleasedLedger released) throws IOException {
            Path dump = Files.writeString(
                    folder.resolve(name + ".sql"), "SET search_path = " + name + ";\n" + released.postgresDump());
            Shell.plain()
                    .with("PGPASSWORD", read("password"))
                    .run(
                            "psql",
                            "-Xq1",
                            "-vON_ERROR_STOP=1",
                            "-U",
                            "powermon",
                            "-d",
                            read("url"),
                            "-f",
                            dump.toString());
        }
    }

    public Schema newSchema() {
        var schema = new Schema("ledger" + schemas.incrementAndGet());
        psql("CREATE SCHEMA " + schema.name);
        return schema;
    }

    /** Where an operator finds it. */
    public void load(ReleasedLedger released) throws IOException {
        if (kind == Kind.SQLITE) {
            released.copySqliteTo(folder);
        } else {
            new Schema("public").load(released);
        }
    }

    public String psql(String statement) {
        return psql(read("url"), statement);
    }

    public String psql(String url, String statement) {
        return Shell.plain()
                .with("PGPASSWORD", read("password"))
                .run("psql", "-XAt", "-U", "powermon", "-d", url, "-c", statement)
                .strip();
    }

    public long megabytes() throws IOException {
        return (kind == Kind.SQLITE
                        ? Files.size(folder.resolve("ledger.db"))
                        : Long.parseLong(psql("SELECT pg_database_size('postgres')")))
                / 1_000_000;
    }

    /** Without the old versions of rows, whose room PostgreSQL uses again. */
    public long compactBytes() {
        if (kind == Kind.POSTGRES) {
            psql("VACUUM FULL");
            return Long.parseLong(psql("SELECT pg_database_size('postgres')"));
        }
        try (Database database = open();
                LedgerSnapshot snapshot = database.snapshot()) {
            return Sql.number(snapshot.sql()
                            .select("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
                    .orElseThrow();
        }
    }

    /** A control plane whose chart has accounting on, with this store. */
    public ControlPlane install(String... moreValues) {
        return install(Build.CURRENT, moreValues);
    }

    public ControlPlane install(Build build, String... moreValues) {
        String own = kind == Kind.SQLITE
                ? "accounting.enabled=true"
                : "accounting.postgresql.secretName=db,accounting.postgresql.url=" + read("url");
        ControlPlane kube = ControlPlane.withChart(
                build, Stream.concat(Stream.of(own), Stream.of(moreValues)).toArray(String[]::new));
        if (kind == Kind.POSTGRES) {
            kube.kubectl("-n " + Project.NAMESPACE
                    + " create secret generic db --from-literal=username=powermon --from-file=password="
                    + folder.resolve("password"));
        }
        return kube;
    }

    /** With this store's folder in place of the volume. */
    public Daemon startOperator(ControlPlane kube, Page page, String... jvmOptions) {
        return kube.startOperator(
                "operator",
                Stream.concat(Stream.of(page.jvmOption(), "-Dpowermon.ledger.folder=" + folder), Stream.of(jvmOptions))
                        .toArray(String[]::new));
    }

    @Override
    public void close() {
        if (kind == Kind.POSTGRES) {
            endServers();
        }
        Project.discard(folder);
    }

    private void endServers() {
        if (Files.exists(folder.resolve("standby"))) {
            Shell.plain().run("postgres", "down", folder.resolve("standby").toString());
        }
        postgres("down");
    }
}
