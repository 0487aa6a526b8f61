package io.powermon.ledger.backup;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.Sql;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Writes a backup of one snapshot, while the operator goes on writing. */
public final class Backup {
    private Backup() {}

    /** Returns the number of rows. After a failure the output has no end, so that no restore takes it. */
    public static long write(LedgerSnapshot snapshot, OutputStream out, Instant now, boolean paused)
            throws IOException {
        var gzip = new GZIPOutputStream(out, BackupFormat.BUFFER_BYTES);
        JsonGenerator json = BackupFormat.JSON.createGenerator(gzip).setRootValueSeparator(new SerializedString("\n"));
        json.writeObject(
                new BackupFormat.Header(BackupFormat.NAME, BackupFormat.VERSION, now.getEpochSecond(), paused));
        long all = 0;
        for (String table : BackupFormat.TABLES) {
            List<String> columns = BackupFormat.columnsOf(snapshot.sql(), table);
            long rows = Sql.number(snapshot.sql().select("SELECT COUNT(*) FROM " + table))
                    .orElseThrow();
            json.writeObject(new BackupFormat.Table(table, columns, rows));
            for (Object[] row : snapshot.sql()
                    .select("SELECT * FROM " + table)
                    .map((next, context) -> valuesOf(next, columns.size()))) {
                json.writeObject(row);
            }
            all += rows;
        }
        json.writeRaw('\n');
        json.flush();
        gzip.finish();
        out.flush();
        return all;
    }

    /** Every column is a whole number or a text. */
    private static Object[] valuesOf(ResultSet row, int columns) throws SQLException {
        Object[] values = new Object[columns];
        for (int column = 0; column < columns; column++) {
            values[column] = row.getObject(column + 1);
        }
        return values;
    }
}
