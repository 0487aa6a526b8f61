package io.powermon.ledger.query;

import io.powermon.energy.Component;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Series;
import io.powermon.ledger.db.schema.Sums;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Sums the ledger's energy over one range: in total, by group, or by time. All of a report's energy comes from here. */
public final class ReportSums {
    private static final String SUMS = "CAST(SUM(active) AS BIGINT) AS active, CAST(SUM(idle) AS BIGINT) AS idle, "
            + Sums.FLAGS_UNION_SQL + " AS flags";

    /** Left out for workloads, which have none and may be millions. */
    private static final String MEASURED = ", CAST(SUM(measured) AS BIGINT) AS measured";

    /** Up to this length, power is given for each quarter hour. */
    private static final long LONGEST_BY_QUARTER_SECONDS = Duration.ofDays(8).toSeconds();

    private final Sql sql;
    private final RetentionBounds bounds;
    private final Days days;
    private final QueryRange range;

    /** The range moves to the nearest one that the ledger can answer exactly. */
    public ReportSums(Sql snapshot, Instant from, Instant to, ZoneId zone, Instant now)
            throws SQLException, BadRequest {
        sql = snapshot;
        bounds = RetentionBounds.read(sql);
        days = Days.read(sql, zone);
        range = QueryRange.of(from, to, beginning(), bounds, days, now);
    }

    /** The quarter hour or day in which the ledger was opened, unless the agents had kept older energy for it. */
    private long beginning() throws SQLException {
        long day = Math.min(days.at(bounds.opened()).starts(), oldestRow(Grain.DAY));
        return day < bounds.quartersSince()
                ? day
                : Math.min(RetentionBounds.quarterOf(bounds.opened()), oldestRow(Grain.QUARTER));
    }

    private long oldestRow(Grain grain) throws SQLException {
        int series = new Series(Component.Node, Dimension.monitor, grain).number();
        return sql.number("SELECT MIN(starts) FROM energy WHERE series = ?", series)
                .orElse(bounds.opened());
    }

    QueryRange range() {
        return range;
    }

    long opened() {
        return bounds.opened();
    }

    /** By name, each with its share of idle. The rows have no coverage, which would take a sum for every node. */
    public List<ReportRow> byNamespace() throws SQLException {
        List<ReportRow> rows = new ArrayList<>();
        forEachGroup(Component.Node, Dimension.namespace, (names, sums) -> rows.add(new ReportRow(names, sums, null)));
        return rows;
    }

    Sums total(Component component) throws SQLException {
        List<Sums> only = new ArrayList<>();
        sql.query(
                "SELECT " + SUMS + MEASURED + " FROM " + range.rowsOf(component, Dimension.monitor),
                row -> only.add(sumsIn(row, Dimension.monitor)));
        return only.get(0);
    }

    /** Streams each group's names and sums. Only namespaces are sorted, by name. */
    void forEachGroup(Component component, Dimension by, BiConsumer<List<String>, Sums> sink) throws SQLException {
        queryGroups(component, by, "", by == Dimension.namespace ? " ORDER BY label" : "", sink);
    }

    /** The groups with the most active energy, largest first. */
    void forLargestGroups(Component component, Dimension by, int count, BiConsumer<List<String>, Sums> sink)
            throws SQLException {
        queryGroups(component, by, " ORDER BY 1 DESC, subject LIMIT " + count, " ORDER BY active DESC, label", sink);
    }

    private void queryGroups(
            Component component, Dimension by, String limit, String order, BiConsumer<List<String>, Sums> sink)
            throws SQLException {
        // SQLite keeps the order of a CROSS JOIN, and so does not go through every group that there ever was.
        sql.query(
                "SELECT sums.*, label FROM (SELECT " + SUMS + (by.isOfNodes() ? MEASURED : "") + ", subject FROM "
                        + range.rowsOf(component, by) + " GROUP BY subject" + limit
                        + ") sums CROSS JOIN subjects WHERE id = subject" + order,
                row -> sink.accept(GroupKey.namesIn(row.getString(by.isOfNodes() ? 6 : 5)), sumsIn(row, by)));
    }

    private static Sums sumsIn(ResultSet row, Dimension by) throws SQLException {
        return new Sums(row.getLong(1), row.getLong(2), by.isOfNodes() ? row.getLong(4) : 0, row.getInt(3));
    }

    /** Quarter hours if the range is short and the ledger still has them, and otherwise days. */
    Grain powerGrain(Instant now) {
        long first = Math.max(range.from(), bounds.opened());
        long seconds = Math.min(range.to(), now.getEpochSecond()) - first;
        return first >= bounds.quartersSince() && seconds <= LONGEST_BY_QUARTER_SECONDS ? Grain.QUARTER : Grain.DAY;
    }

    List<PowerPoint> power(Component component, Grain grain) throws SQLException {
        List<PowerPoint> points = new ArrayList<>();
        sql.query(
                """
                SELECT starts, CAST(SUM(active + idle) AS BIGINT), MAX(measured), COUNT(*) FROM energy
                WHERE series = ? AND starts >= ? AND starts < ? AND measured > 0 GROUP BY starts ORDER BY starts""",
                row -> {
                    long starts = row.getLong(1);
                    long length = grain == Grain.QUARTER
                            ? RetentionBounds.QUARTER_SECONDS
                            : days.at(starts).ends() - starts;
                    // A node whose clock was stepped can have more measured time than the quarter hour or day has.
                    double seconds = Math.min(row.getLong(3) / 1e3, (double) length);
                    points.add(new PowerPoint(Instant.ofEpochSecond(starts), row.getLong(2) / seconds, row.getInt(4)));
                },
                new Series(component, Dimension.node, grain).number(),
                range.from(),
                range.to());
        return points;
    }
}
