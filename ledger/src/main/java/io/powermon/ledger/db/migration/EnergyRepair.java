package io.powermon.ledger.db.migration;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds energy in one day of {@code v1_energy} that no node can have used, which the first release did not refuse, and
 * sets those rows aside. A row does not show which part of it is true, so it goes whole. True energy that the other
 * series still show is put back, as unassigned if it was a tenant's.
 */
final class EnergyRepair {
    private static final Logger LOG = LoggerFactory.getLogger(EnergyRepair.class);

    /** Twice the 60 kW that a period may have, so that no run of periods which were checked reaches it. */
    private static final long WATTS = 120_000;

    private static final long QUARTER_SECONDS = 900;

    // The series of quarter hours. Adding one gives that of days.
    private static final int NAMESPACES = 0;
    private static final int WORKLOADS = 2;
    private static final int NODES = 4;
    private static final int MONITORS = 6;

    private static final Map<Integer, String> UNASSIGNED =
            Map.of(NAMESPACES, "0\t(unassigned)", WORKLOADS, "2\t(unassigned)\t\t(unassigned)");

    private final Handle sql;
    private final long day;
    private final long daySeconds;

    /** It is set aside as JSON. */
    private record Row(String label, long active, long idle, long measured, int flags) {
        /** A double, since the sum may not fit a long. */
        double joules() {
            return (double) active + idle;
        }
    }

    /** One series' rows in one quarter hour or day: the impossible ones, and the sums of the rest. */
    private static final class Rows {
        private final List<Row> impossible = new ArrayList<>();
        private long active;
        private long idle;
        private long measured;

        void add(Row row, boolean possible) {
            if (possible) {
                active += row.active;
                idle += row.idle;
                measured += row.measured;
            } else {
                impossible.add(row);
            }
        }
    }

    EnergyRepair(Handle sql, long starts, long ends) {
        this.sql = sql;
        day = starts;
        daySeconds = ends - starts;
    }

    void apply() {
        // Quarter hours first: their day is corrected with them, and so loses less.
        for (int isDay = 0; isDay <= 1; isDay++) {
            long seconds = isDay == 1 ? daySeconds : QUARTER_SECONDS;
            for (long starts : sql.select(
                            "SELECT DISTINCT starts FROM v1_energy WHERE series = ? AND starts >= ? AND starts < ? AND active > ? - idle",
                            NODES + isDay,
                            day,
                            day + daySeconds,
                            WATTS * seconds)
                    .mapTo(Long.class)
                    .list()) {
                repair(isDay, starts, seconds);
            }
        }
    }

    private void repair(int isDay, long starts, long seconds) {
        var nodes = new Rows();
        // A backlog that was filed under its arrival has more measured time than its quarter hour.
        read(
                NODES + isDay,
                starts,
                row -> nodes.add(row, row.joules() <= WATTS * Math.max((double) seconds, row.measured / 1e3)));
        if (nodes.impossible.isEmpty()) {
            return;
        }
        long most = nodes.active + nodes.idle + nodes.impossible.size() * WATTS * seconds;
        Map<Integer, Rows> bySeries = new TreeMap<>(Map.of(NODES, nodes));
        for (int series : List.of(NAMESPACES, WORKLOADS, MONITORS)) {
            var rows = new Rows();
            read(series + isDay, starts, row -> rows.add(row, rows.active + rows.idle + row.joules() <= most));
            bySeries.put(series, rows);
        }

        long active =
                bySeries.values().stream().mapToLong(rows -> rows.active).max().orElseThrow();
        long idle =
                bySeries.values().stream().mapToLong(rows -> rows.idle).max().orElseThrow();
        int flags = nodes.impossible.get(0).flags;
        bySeries.forEach((series, rows) -> {
            rows.impossible.forEach(
                    row -> add(series, isDay, starts, new Row(row.label, -row.active, -row.idle, -row.measured, 0)));
            String unassigned = UNASSIGNED.get(series);
            if (unassigned != null) {
                add(series, isDay, starts, new Row(unassigned, active - rows.active, idle - rows.idle, 0, flags));
            } else if (!rows.impossible.isEmpty()) {
                add(
                        series,
                        isDay,
                        starts,
                        new Row(
                                rows.impossible.get(0).label,
                                active - rows.active,
                                idle - rows.idle,
                                nodes.measured - rows.measured,
                                flags));
            }
        });
        List<Row> removed = bySeries.values().stream()
                .flatMap(rows -> rows.impossible.stream())
                .toList();
        nodes.impossible.forEach(row -> setAside(row.label.substring(2), starts, removed));
    }

    /** Smallest first. */
    private void read(int series, long starts, Consumer<Row> sink) {
        sql.select("""
                SELECT label, active, idle, measured, flags FROM v1_energy CROSS JOIN v1_subjects
                WHERE id = subject AND series = ? AND starts = ? ORDER BY active / 2 + idle / 2""", series, starts)
                .map((row, context) -> new Row(
                        row.getString("label"),
                        row.getLong("active"),
                        row.getLong("idle"),
                        row.getLong("measured"),
                        row.getInt("flags")))
                .forEach(sink);
    }

    /** To the day too, if it is a quarter hour's. */
    private void add(int series, int isDay, long starts, Row change) {
        if (change.active == 0 && change.idle == 0 && change.measured == 0) {
            return;
        }
        sql.createUpdate("""
                INSERT INTO v1_subjects SELECT (SELECT MAX(id) + 1 FROM v1_subjects), :label, :day
                WHERE NOT EXISTS (SELECT 1 FROM v1_subjects WHERE label = :label)""").bind("label", change.label).bind("day", day).execute();
        sql.execute("UPDATE v1_subjects SET last_day = <greatest>(last_day, ?) WHERE label = ?", day, change.label);
        for (int each = isDay; each <= 1; each++) {
            sql.execute(
                    """
                    INSERT INTO v1_energy SELECT ?, ?, id, ?, ?, ?, ? FROM v1_subjects WHERE label = ?
                    ON CONFLICT (series, starts, subject) DO UPDATE
                    SET active = v1_energy.active + excluded.active, idle = v1_energy.idle + excluded.idle,
                      measured = v1_energy.measured + excluded.measured, flags = v1_energy.flags | excluded.flags""",
                    series + each,
                    each == 1 ? day : starts,
                    change.active,
                    change.idle,
                    change.measured,
                    change.flags,
                    change.label);
        }
    }

    private void setAside(String node, long starts, List<Row> removed) {
        long now = Instant.now().getEpochSecond();
        String reason = "the ledger held impossible energy from it at %s, which is set aside"
                .formatted(Instant.ofEpochSecond(starts));
        LOG.warn("node {}: {}", node, reason);
        sql.execute(
                "INSERT INTO v1_set_aside VALUES (?, ?, ?, ?, 1)",
                node,
                now,
                reason,
                new ObjectMapper().valueToTree(removed).toString());
        sql.execute("DELETE FROM v1_node_problems WHERE node = ? AND kind = 'SetAside'", node);
        sql.execute(
                "INSERT INTO v1_node_problems VALUES (?, 'SetAside', ?, ?, 1)",
                node,
                reason + "; that time counts as not measured",
                now + Duration.ofDays(1).toSeconds());
    }
}
