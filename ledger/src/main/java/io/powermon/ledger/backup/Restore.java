package io.powermon.ledger.backup;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.migration.Version1;
import io.powermon.ledger.db.schema.Restores;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Replaces a ledger with a backup, within the caller's transaction. So a failure, however late, changes nothing. */
public final class Restore {
    private static final int ROWS_PER_BATCH = 5000;
    private static final Set<Class<?>> VALUE_TYPES = Set.of(Integer.class, Long.class, String.class);

    private final Handle sql;
    private final JsonParser json;

    private Restore(Handle sql, JsonParser json) {
        this.sql = sql;
        this.json = json;
    }

    /**
     * Returns the time that is lost.
     *
     * @param replace whether a ledger may be replaced that is older than the backup, and so probably is the one that
     *     the backup was taken from
     * @param paused this ledger takes no energy now
     */
    public static Restores.Entry apply(Handle sql, InputStream backup, boolean replace, boolean paused, Instant now) {
        try (JsonParser json = BackupFormat.JSON.createParser(new GZIPInputStream(backup, BackupFormat.BUFFER_BYTES))) {
            var restore = new Restore(sql, json);
            BackupFormat.Header header = restore.readHeader();
            // A backup cannot be from the future, whatever the clock said then.
            long taken = Math.min(header.taken(), now.getEpochSecond());
            long opened = RetentionBounds.read(sql).opened();
            boolean isEmpty =
                    Sql.number(sql.select("SELECT MIN(id) FROM buckets")).isEmpty();
            boolean isProtected = !replace && !isEmpty;
            if (isProtected && opened <= taken) {
                throw wouldLose(opened, taken);
            }
            Acknowledged before = Acknowledged.read(sql);
            restore.replaceTables(header.version());
            // The backup's own start shows the original, even if a clock was wrong.
            if (isProtected && RetentionBounds.read(sql).opened() == opened) {
                throw wouldLose(opened, taken);
            }
            // Nothing is known of pods and labels after the backup. The next list continues those that are left.
            long known = Math.max(taken, RetentionBounds.read(sql).closedUntil());
            sql.execute(
                    "UPDATE spans SET ends = CASE WHEN starts > ? THEN starts ELSE ? END WHERE ends = ?",
                    known,
                    known,
                    Span.OPEN);
            // A paused ledger may be the empty or older end of a move. Any other must be the one that was backed up.
            Acknowledged after = Acknowledged.read(sql);
            boolean lostNothing =
                    header.paused() && (paused ? after.includes(before) : !isEmpty && after.equals(before));
            return Restores.add(sql, lostNothing ? now.getEpochSecond() : taken, now);
        } catch (IOException e) {
            throw damaged(
                    e instanceof EOFException
                            ? "it ends too soon"
                            : String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }

    private static LedgerException damaged(String how) {
        return new LedgerException("the backup is damaged or incomplete: " + how);
    }

    private static LedgerException wouldLose(long opened, long taken) {
        return new LedgerException(
                "this ledger has energy since %s, and would lose all that came after the backup, which is from %s. If you mean that, give --replace"
                        .formatted(Instant.ofEpochSecond(opened), Instant.ofEpochSecond(taken)));
    }

    private BackupFormat.Header readHeader() throws IOException {
        // A tree, since a later version's header may have other fields.
        JsonNode header = json.readValueAsTree();
        if (header == null || !header.path("format").asText().equals(BackupFormat.NAME)) {
            throw new LedgerException("this is not a backup of a powermon ledger");
        }
        if (header.path("version").asInt() > BackupFormat.VERSION) {
            throw new LedgerException(
                    "the backup has version %d, and this operator reads up to %d; upgrade powermon first"
                            .formatted(header.path("version").asInt(), BackupFormat.VERSION));
        }
        return BackupFormat.JSON.treeToValue(header, BackupFormat.Header.class);
    }

    private void replaceTables(int version) throws IOException {
        BackupFormat.TABLES.forEach(table -> sql.execute("DELETE FROM " + table));
        boolean isOld = version == 1;
        if (isOld) {
            new Version1(sql).createTables();
        }
        for (String table : isOld ? Version1.TABLES : BackupFormat.TABLES) {
            readTable(table, isOld ? Version1.PREFIX + table : table);
        }
        // Reading to the end checks the checksum.
        if (json.nextToken() != null) {
            throw damaged("there is more after its last table");
        }
        if (isOld) {
            new Version1(sql).convert(percent -> {});
        }
    }

    private void readTable(String name, String into) throws IOException {
        List<String> columns = BackupFormat.columnsOf(sql, into);
        BackupFormat.Table table =
                json.nextToken() == JsonToken.START_OBJECT ? json.readValueAs(BackupFormat.Table.class) : null;
        if (table == null || !name.equals(table.table()) || !columns.equals(table.columns())) {
            throw damaged("it lacks the table " + name + ", or has other columns");
        }
        String insert = "INSERT INTO " + into + " VALUES (?" + ", ?".repeat(columns.size() - 1) + ")";
        List<@Nullable Object[]> batch = new ArrayList<>();
        for (long left = table.rows(); left > 0; left--) {
            batch.add(readRow(name, columns.size()));
            if (batch.size() == ROWS_PER_BATCH || left == 1) {
                insert(insert, batch);
                batch.clear();
            }
        }
    }

    /** The database may refuse damaged rows before the checksum is reached, which then tells the better cause. */
    private void insert(String statement, List<@Nullable Object[]> rows) throws IOException {
        try {
            Sql.updateEach(sql, statement, rows, (batch, row) -> {
                for (int column = 0; column < row.length; column++) {
                    Object value = row[column];
                    // The driver knows the type of a null better.
                    batch.bind(column, (position, prepared, context) -> prepared.setObject(position, value));
                }
            });
        } catch (JdbiException e) {
            while (json.nextToken() != null) {
                json.skipChildren();
            }
            throw e;
        }
    }

    private @Nullable Object[] readRow(String table, int columns) throws IOException {
        @Nullable
        Object[] row = json.nextToken() == JsonToken.START_ARRAY ? json.readValueAs(Object[].class) : new Object[0];
        if (row.length != columns
                || !Stream.of(row).allMatch(value -> value == null || VALUE_TYPES.contains(value.getClass()))) {
            throw damaged("a row of the table " + table + " is missing or malformed");
        }
        return row;
    }
}
