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
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Sums the ledger's energy over one range: in total, by group, or by time. All of a report's energy comes from here. */
public final class ReportSums {
    /** Left out for workloads, which have none and may be millions. */
    private static final String MEASURED = ", CAST(SUM(measured) AS BIGINT) AS measured";

    /** Up to this length, power is given for each quarter hour. */
    private static final long LONGEST_BY_QUARTER_SECONDS = Duration.ofDays(8).toSeconds();

    private final Sql sql;
    private final RetentionBounds bounds;
    private final Days days;
    private final QueryRange range;
    private final ReportRow total;

    /** The range moves to the nearest one that the ledger can answer exactly. */
    public ReportSums(Sql snapshot, Instant from, Instant to, ZoneId zone, Instant now)
            throws SQLException, BadRequest {
        sql = snapshot;
        bounds = RetentionBounds.read(sql);
        days = Days.read(sql, zone);
        range = QueryRange.of(from, to, beginning(), bounds, days, now);
        total = new ReportRow(List.of(), sumOf(Component.Node), sumOf(Component.Gpu), null);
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
        forEachGroup(Dimension.namespace, rows::add);
        return rows;
    }

    ReportRow total() {
        return total;
    }

    private Sums sumOf(Component component) throws SQLException {
        List<Sums> only = new ArrayList<>();
        sql.query(
                "SELECT " + sums(Sums.ALL_FLAGS) + MEASURED + " FROM " + range.rowsOf(component, Dimension.monitor),
                row -> only.add(new Sums(row.getLong(1), row.getLong(2), row.getLong(4), row.getInt(3))));
        return only.get(0);
    }

    private static String sums(int flags) {
        return "CAST(SUM(active) AS BIGINT) AS active, CAST(SUM(idle) AS BIGINT) AS idle, " + Sums.flagsUnionSql(flags)
                + " AS flags";
    }

    /** Streams each group's row, without coverage. Only namespaces are sorted, by name. */
    void forEachGroup(Dimension by, Consumer<ReportRow> sink) throws SQLException {
        queryGroups(by, "", by == Dimension.namespace ? " ORDER BY label" : "", sink);
    }

    /** The groups with the most active energy, largest first. */
    void forLargestGroups(Dimension by, int count, Consumer<ReportRow> sink) throws SQLException {
        queryGroups(by, " ORDER BY 1 DESC, subject LIMIT " + count, " ORDER BY sums.active DESC, label", sink);
    }

    /** No group has a flag that the total lacks, or GPU energy if the total has none, so neither is asked for then. */
    private void queryGroups(Dimension by, String limit, String order, Consumer<ReportRow> sink) throws SQLException {
        boolean gpus = total.gpu().joules() > 0;
        String groups = "(SELECT " + sums(total.energy().flags()) + (by.isOfNodes() ? MEASURED : "") + ", subject FROM "
                + range.rowsOf(Component.Node, by) + " GROUP BY subject" + limit + ") sums";
        String ofGpus = " LEFT JOIN (SELECT " + sums(Sums.GPU_ESTIMATED) + ", subject FROM "
                + range.rowsOf(Component.Gpu, by) + " GROUP BY subject) gpu ON gpu.subject = sums.subject";
        // SQLite keeps the order of a CROSS JOIN, and so does not go through every group that there ever was.
        sql.query(
                "SELECT label, sums.active, sums.idle, sums.flags, " + (by.isOfNodes() ? "sums.measured" : "0")
                        + (gpus ? ", gpu.active, gpu.idle, gpu.flags" : "") + " FROM " + groups + (gpus ? ofGpus : "")
                        + " CROSS JOIN subjects WHERE id = sums.subject" + order,
                row -> sink.accept(new ReportRow(
                        GroupKey.namesIn(row.getString(1)),
                        new Sums(row.getLong(2), row.getLong(3), by.isOfNodes() ? row.getLong(5) : 0, row.getInt(4)),
                        gpus ? new Sums(row.getLong(6), row.getLong(7), 0, row.getInt(8)) : Sums.NONE,
                        null)));
    }

    /** Quarter hours if the range is short and the ledger still has them, and otherwise days. */
    Grain powerGrain(Instant now) {
        long first = Math.max(range.from(), bounds.opened());
        long seconds = Math.min(range.to(), now.getEpochSecond()) - first;
        return first >= bounds.quartersSince() && seconds <= LONGEST_BY_QUARTER_SECONDS ? Grain.QUARTER : Grain.DAY;
    }

    List<PowerPoint> power(Grain grain) throws SQLException {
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
                new Series(Component.Node, Dimension.node, grain).number(),
                range.from(),
                range.to());
        return points;
    }
}
