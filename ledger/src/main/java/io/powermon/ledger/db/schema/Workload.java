package io.powermon.ledger.db.schema;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** A row of the table {@code workloads}. */
public record Workload(String namespace, String kind, String name) {
    public static Workload of(String namespace, String kind, String name) {
        return new Workload(Names.storable(namespace), Names.storable(kind), Names.storable(name));
    }

    /** For energy that is no tenant's. */
    public static Workload overhead(String name) {
        return new Workload(name, "", name);
    }

    public static Workload in(ResultSet row) throws SQLException {
        return new Workload(row.getString("namespace"), row.getString("kind"), row.getString("name"));
    }

    /** As a report's row has them. */
    public List<String> names() {
        return List.of(namespace, kind, name);
    }
}
