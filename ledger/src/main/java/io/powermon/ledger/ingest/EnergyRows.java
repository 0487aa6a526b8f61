package io.powermon.ledger.ingest;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Sums;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Collects additions to the energy table, so that each row is written once. */
final class EnergyRows {
    static final String ADD_ON_CONFLICT = """
            ON CONFLICT (series, starts, subject) DO UPDATE
            SET active = energy.active + excluded.active, idle = energy.idle + excluded.idle,
                measured = energy.measured + excluded.measured, flags = energy.flags | excluded.flags""";

    private final Map<Cell, Sums> cells = new HashMap<>();
    private final Map<GroupKey, Long> lastDays = new LinkedHashMap<>();

    private record Cell(int series, long starts, GroupKey subject) {}

    void addToDay(GroupKey subject, long day, Sums energy) {
        lastDays.merge(subject, day, Math::max);
        cells.merge(new Cell(subject.dimension().daySeries(), day, subject), energy, Sums::plus);
    }

    /** The same energy must be added to its day, too. */
    void addToQuarter(GroupKey subject, long quarter, Sums energy) {
        cells.merge(new Cell(subject.dimension().quarterSeries(), quarter, subject), energy, Sums::plus);
    }

    void write(Sql sql) throws SQLException {
        Map<GroupKey, Long> ids = GroupIds.ids(sql, lastDays);
        sql.updateEach(
                "INSERT INTO energy VALUES (?, ?, ?, ?, ?, ?, ?) " + ADD_ON_CONFLICT, cells.entrySet(), entry -> {
                    Cell cell = entry.getKey();
                    Sums sums = entry.getValue();
                    return Sql.row(
                            cell.series,
                            cell.starts,
                            ids.get(cell.subject),
                            sums.activeJoules(),
                            sums.idleJoules(),
                            sums.measuredMillis(),
                            sums.flags());
                });
    }
}
