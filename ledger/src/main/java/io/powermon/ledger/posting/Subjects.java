package io.powermon.ledger.posting;

import static java.util.Objects.requireNonNull;

import io.powermon.ledger.schema.Subject;
import io.powermon.ledger.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives each subject a number, since text keys would make the energy table eight times the size. */
final class Subjects {
    private Subjects() {}

    /** Takes each subject with the latest day that it is used for, which keeps it from expiring before that day. */
    static Map<Subject, Long> ids(Sql sql, Map<Subject, Long> lastDays) throws SQLException {
        Map<String, Subject> unknown = new LinkedHashMap<>();
        lastDays.keySet().forEach(subject -> unknown.put(subject.label(), subject));
        Map<Subject, Long> ids = new HashMap<>();
        List<Subject> renewed = new ArrayList<>();
        sql.queryIn("SELECT id, label, last_day FROM subjects WHERE label", unknown.keySet(), row -> {
            Subject subject = requireNonNull(unknown.remove(row.getString(2)));
            ids.put(subject, row.getLong(1));
            if (row.getLong(3) < requireNonNull(lastDays.get(subject))) {
                renewed.add(subject);
            }
        });
        long id = sql.number("SELECT MAX(id) FROM subjects").orElse(0L);
        for (Subject subject : unknown.values()) {
            ids.put(subject, ++id);
        }
        sql.updateEach(
                "INSERT INTO subjects VALUES (?, ?, ?)",
                unknown.values(),
                subject -> Sql.row(ids.get(subject), subject.label(), lastDays.get(subject)));
        sql.updateEach(
                "UPDATE subjects SET last_day = ? WHERE id = ?",
                renewed,
                subject -> Sql.row(lastDays.get(subject), ids.get(subject)));
        return ids;
    }
}
