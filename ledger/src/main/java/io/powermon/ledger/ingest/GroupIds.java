package io.powermon.ledger.ingest;

import static java.util.Objects.requireNonNull;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.GroupKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives each group a number, since text keys would make the energy table eight times the size. */
final class GroupIds {
    private GroupIds() {}

    /** Takes each group with the latest day that it is used for, which keeps it from expiring before that day. */
    static Map<GroupKey, Long> ids(Sql sql, Map<GroupKey, Long> lastDays) throws SQLException {
        Map<String, GroupKey> unknown = new LinkedHashMap<>();
        lastDays.keySet().forEach(group -> unknown.put(group.label(), group));
        Map<GroupKey, Long> ids = new HashMap<>();
        List<GroupKey> renewed = new ArrayList<>();
        sql.queryIn("SELECT id, label, last_day FROM subjects WHERE label", unknown.keySet(), row -> {
            GroupKey group = requireNonNull(unknown.remove(row.getString(2)));
            ids.put(group, row.getLong(1));
            if (row.getLong(3) < requireNonNull(lastDays.get(group))) {
                renewed.add(group);
            }
        });
        long id = sql.number("SELECT MAX(id) FROM subjects").orElse(0L);
        for (GroupKey group : unknown.values()) {
            ids.put(group, ++id);
        }
        sql.updateEach(
                "INSERT INTO subjects VALUES (?, ?, ?)",
                unknown.values(),
                group -> Sql.row(ids.get(group), group.label(), lastDays.get(group)));
        sql.updateEach(
                "UPDATE subjects SET last_day = ? WHERE id = ?",
                renewed,
                group -> Sql.row(lastDays.get(group), ids.get(group)));
        return ids;
    }
}
