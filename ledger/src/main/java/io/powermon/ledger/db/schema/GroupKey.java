package io.powermon.ledger.db.schema;

import io.powermon.ledger.db.Sql;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Names a row of the table {@code budget_groups}. A budget that is made again under its name goes on with its history. */
public record GroupKey(String budget, String name) {

    /** Empty if nothing is stored of it. */
    public Optional<Long> id(Handle sql) {
        return Sql.number(sql.select("SELECT id FROM budget_groups WHERE budget = ? AND name = ?", budget, name));
    }
}
