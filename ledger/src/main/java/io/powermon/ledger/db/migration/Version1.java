package io.powermon.ledger.db.migration;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.ConnectionException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.locator.ClasspathSqlLocator;
import org.jdbi.v3.core.statement.Script;

/** Converts a ledger or a backup of version 1 to the present schema, within the caller's transaction. */
public final class Version1 {
    /** In the order of a backup. */
    public static final List<String> TABLES = List.of(
            "ledger",
            "days",
            "subjects",
            "energy",
            "receipts",
            "memberships",
            "owners",
            "jobs",
            "node_problems",
            "set_aside",
            "job_gpus",
            "attributes",
            "rollups",
            "allocations",
            "spans",
            "label_values",
            "hourly_rates",
            "restores");

    /** Before those names, while the tables stand beside the new ones. */
    public static final String PREFIX = "v1_";

    private static final List<String> SCRATCH_TABLES = List.of("groups", "node_labels", "sums");
    private static final Duration LONGEST_STATEMENT = Duration.ofHours(2);

    private final Handle sql;

    private record Time(long starts, long ends) {}

    public Version1(Handle sql) {
        this.sql = sql;
    }

    public boolean isPresent() {
        return hasTable("ledger");
    }

    public boolean hasEnergy() {
        return sql.select("SELECT EXISTS (SELECT 1 FROM days)")
                .mapTo(Boolean.class)
                .one();
    }

    /** The new tables are written twice, first to the database's log. The first release's energy gains hours too. */
    public long roomNeeded(long ledgerBytes) {
        return ledgerBytes * (hasTable("allocations") ? 2 : 5);
    }

    private boolean hasTable(String name) {
        return sql.queryMetadata(database ->
                        database.getTables(null, database.getConnection().getSchema(), name, null))
                .mapToMap()
                .findFirst()
                .isPresent();
    }

    /**
     * Every transaction of an older operator begins with the table {@code ledger}. So it is renamed first, which waits for
     * those that have begun, and makes all later ones fail.
     */
    public void upgrade(IntConsumer percentDone) {
        allowLongStatements();
        TABLES.stream()
                .filter(this::hasTable)
                .forEach(table -> sql.execute("ALTER TABLE " + table + " RENAME TO " + PREFIX + table));
        sql.execute("DROP TABLE IF EXISTS flyway_allocation_history");
        createTables();
        script("schema-2").execute();
        convert(percentDone);
    }

    /** Creates those that are missing. */
    public void createTables() {
        script("version-1-tables").execute();
    }

    /** Fills the present schema's tables, which must be empty, and drops the old ones. */
    public void convert(IntConsumer percentDone) {
        allowLongStatements();
        List<Time> days = sql.select("SELECT starts, ends FROM v1_days ORDER BY starts")
                .map((row, context) -> new Time(row.getLong("starts"), row.getLong("ends")))
                .list();
        days.forEach(day -> new EnergyRepair(sql, day.starts, day.ends).apply());
        script("version-1-names").define("tab", "'\t'").execute();
        // Earlier quarter hours may have begun to expire.
        long quartersFrom = number("SELECT quarters_since FROM bounds");
        for (int done = 0; done < days.size(); done++) {
            percentDone.accept(100 * done / days.size());
            convertDay(days.get(done), quartersFrom);
        }
        Stream.concat(TABLES.stream(), SCRATCH_TABLES.stream())
                .forEach(table -> sql.execute("DROP TABLE " + PREFIX + table));
    }

    private void convertDay(Time day, long quartersFrom) {
        long lastBucket = number("SELECT COALESCE(MAX(id), 0) FROM buckets");
        script("version-1-day")
                .define("starts", day.starts)
                .define("ends", day.ends)
                .define("quartersFrom", quartersFrom)
                .define("lastBucket", lastBucket)
                .execute();
        sql.select("SELECT id, grain, starts FROM buckets WHERE id > ? AND grain <> 'HOUR' ORDER BY id", lastBucket)
                .mapToMap()
                .list()
                .forEach(bucket -> script("version-1-pods")
                        .define("bucket", bucket.get("id"))
                        .define("starts", bucket.get("starts"))
                        .define("isDay", "DAY".equals(bucket.get("grain")) ? 1 : 0)
                        .execute());
    }

    private long number(String query) {
        return sql.select(query).mapTo(Long.class).one();
    }

    private Script script(String name) {
        return sql.createScript(
                ClasspathSqlLocator.removingComments().locate(Version1.class.getPackageName() + "." + name));
    }

    private void allowLongStatements() {
        try {
            sql.getConnection().setNetworkTimeout(Runnable::run, (int) LONGEST_STATEMENT.toMillis());
        } catch (SQLException e) {
            throw new ConnectionException(e);
        }
    }
}
