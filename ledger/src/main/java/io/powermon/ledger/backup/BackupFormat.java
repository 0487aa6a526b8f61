package io.powermon.ledger.backup;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.sql.ResultSetMetaData;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * A backup is JSON Lines in gzip: a {@link Header}, and then each {@link Table} followed by its rows as arrays. The
 * checksum and the length at the end of gzip show damage.
 */
final class BackupFormat {
    static final String NAME = "powermon-ledger-backup";

    /** Raise it with each migration, so that an older operator refuses what it could not restore whole. */
    static final int VERSION = 2;

    /** All but Flyway's. */
    static final List<String> TABLES = List.of(
            "bounds",
            "buckets",
            "node_states",
            "tenants",
            "workloads",
            "pod_energy",
            "workload_energy",
            "tenant_energy",
            "node_energy",
            "label_energy",
            "receipts",
            "memberships",
            "owners",
            "spans",
            "label_values",
            "jobs",
            "node_problems",
            "set_aside",
            "hourly_rates",
            "budget_groups",
            "group_power",
            "incidents",
            "restores",
            "months",
            "changes");

    static final int BUFFER_BYTES = 1 << 16;
    static final ObjectMapper JSON = new ObjectMapper().disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE);

    private BackupFormat() {}

    /** In their order. The table's name must not come from a user. */
    static List<String> columnsOf(Handle sql, String table) {
        return sql.select("SELECT * FROM " + table + " WHERE FALSE").scanResultSet((none, context) -> {
            try (context) {
                ResultSetMetaData columns = none.get().getMetaData();
                List<String> names = new ArrayList<>();
                for (int column = 1; column <= columns.getColumnCount(); column++) {
                    names.add(columns.getColumnName(column));
                }
                return names;
            }
        });
    }

    /**
     * The first line.
     *
     * @param taken in seconds since 1970
     * @param paused the ledger took no energy then
     */
    record Header(String format, int version, long taken, boolean paused) {}

    record Table(String table, List<String> columns, long rows) {}
}
