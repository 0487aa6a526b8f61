package io.powermon.ledger.query;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Sums;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The ledger over one range, from one snapshot. Memory grows with the number of nodes, and never with that of rows. */
public final class Report {
    private static final String SUMS = """
            CAST(SUM(active) AS BIGINT) AS active, CAST(SUM(idle) AS BIGINT) AS idle,
            MAX(flags & 1) + MAX(flags & 2) + MAX(flags & 4) AS flags""";

    /** Left out for workloads, which have none and may be millions. */
    private static final String MEASURED = ", CAST(SUM(measured) AS BIGINT) AS measured";

    /** Up to this length, power is given for each quarter hour. */
    private static final long FINE_SECONDS = Duration.ofDays(8).toSeconds();

    private final Sql sql;
    private final QueryRange extent;
    private final RetentionBounds horizons;
    private final Days days;
    private final Map<String, Sums> nodes;
    private final NodeCoverage nodeTime;
    private final Sums total;

    /** The mean power of the nodes that delivered, over the time that was measured. */
    public record Power(Instant starts, double watts, int nodes) {}

    public Report(Sql snapshot, Instant from, Instant to, ZoneId zone, Instant now) throws SQLException, BadRequest {
        sql = snapshot;
        horizons = RetentionBounds.read(sql);
        days = Days.read(sql, zone);
        extent = QueryRange.of(from, to, beginning(), horizons, days, now);
        nodes = sumsByName(Dimension.node);
        nodeTime = NodeCoverage.read(sql, extent, horizons.opened(), nodes, now);
        List<Sums> only = new ArrayList<>();
        sql.query(
                "SELECT " + SUMS + MEASURED + " FROM " + extent.rowsOf(Dimension.monitor),
                row -> only.add(sumsIn(row, Dimension.monitor)));
        total = only.get(0);
    }

    /** The quarter hour or day in which the ledger was opened, unless the agents had kept older energy for it. */
    private long beginning() throws SQLException {
        String oldest = "SELECT MIN(starts) FROM energy WHERE series = ?";
        long opened = horizons.opened();
        long day = Math.min(
                days.at(opened).starts(),
                sql.number(oldest, Dimension.monitor.daySeries()).orElse(opened));
        return day < horizons.quartersSince()
                ? day
                : Math.min(
                        RetentionBounds.quarterOf(opened),
                        sql.number(oldest, Dimension.monitor.quarterSeries()).orElse(opened));
    }

    public Instant from() {
        return Instant.ofEpochSecond(extent.from());
    }

    public Instant to() {
        return Instant.ofEpochSecond(extent.to());
    }

    /** What the rows of every grouping add up to. */
    public Row total() {
        return new Row(List.of(), total, nodeTime.coverage());
    }

    /** Workloads come in no particular order, and all else by name. */
    public void rows(Dimension by, ReportRequest.Idle idle, Consumer<Row> sink) throws SQLException {
        if (by.isOfNodes()) {
            rowsOfNodes(by, sink);
            return;
        }
        Double coverage = total().coverage();
        boolean apart = idle == ReportRequest.Idle.apart;
        if (apart && total.idleJoules() > 0) {
            sink.accept(new Row(
                    GroupKey.overhead(by, GroupKey.IDLE).names(),
                    new Sums(0, total.idleJoules(), 0, total.flags()),
                    coverage));
        }
        query(
                by,
                "",
                by == Dimension.workload ? "" : " ORDER BY label",
                (names, sums) -> sink.accept(new Row(names, apart ? activeOnly(sums) : sums, coverage)));
    }

    /** A node that delivered nothing has a row too, so that its coverage shows. */
    private void rowsOfNodes(Dimension by, Consumer<Row> sink) throws SQLException {
        Map<String, Sums> byName = new TreeMap<>();
        nodeTime.names(by).forEach(name -> byName.put(name, Sums.NONE));
        byName.putAll(by == Dimension.node ? nodes : sumsByName(by));
        byName.forEach((name, sums) ->
                sink.accept(new Row(List.of(name), sums, nodeTime.coverage(by, name, sums.measuredMillis()))));
    }

    /** For nodes or monitors. */
    private Map<String, Sums> sumsByName(Dimension by) throws SQLException {
        Map<String, Sums> byName = new HashMap<>();
        query(by, "", "", (names, sums) -> byName.put(names.get(0), sums));
        return byName;
    }

    /** The namespaces or workloads with the most active energy, largest first. */
    public List<Row> top(Dimension by, int count) throws SQLException {
        List<Row> rows = new ArrayList<>();
        query(
                by,
                " ORDER BY 1 DESC, subject LIMIT " + count,
                " ORDER BY active DESC, label",
                (names, sums) -> rows.add(new Row(names, activeOnly(sums), null)));
        return rows;
    }

    private static Sums activeOnly(Sums sums) {
        return new Sums(sums.activeJoules(), 0, 0, sums.flags());
    }

    private void query(Dimension by, String limit, String order, BiConsumer<List<String>, Sums> sink)
            throws SQLException {
        // SQLite keeps the order of a CROSS JOIN, and so does not go through every subject that there ever was.
        sql.query(
                "SELECT sums.*, label FROM (SELECT " + SUMS + (by.isOfNodes() ? MEASURED : "") + ", subject FROM "
                        + extent.rowsOf(by) + " GROUP BY subject" + limit
                        + ") sums CROSS JOIN subjects WHERE id = subject" + order,
                row -> sink.accept(GroupKey.namesIn(row.getString(by.isOfNodes() ? 6 : 5)), sumsIn(row, by)));
    }

    private static Sums sumsIn(ResultSet row, Dimension by) throws SQLException {
        return new Sums(row.getLong(1), row.getLong(2), by.isOfNodes() ? row.getLong(4) : 0, row.getInt(3));
    }

    /** Whether {@link #power} is by quarter hour, and not by day. */
    public boolean hasFinePower(Instant now) {
        long first = Math.max(extent.from(), horizons.opened());
        return first >= horizons.quartersSince() && Math.min(extent.to(), now.getEpochSecond()) - first <= FINE_SECONDS;
    }

    /** Time when nothing was measured has no point. */
    public List<Power> power(Instant now) throws SQLException {
        List<Power> points = new ArrayList<>();
        sql.query(
                """
                SELECT starts, CAST(SUM(active + idle) AS BIGINT), MAX(measured), COUNT(*) FROM energy
                WHERE series = ? AND starts >= ? AND starts < ? AND measured > 0 GROUP BY starts ORDER BY starts""",
                row -> {
                    long starts = row.getLong(1);
                    // A node whose clock was stepped can book more time into a slot than the slot has.
                    double seconds = Math.min(row.getLong(3) / 1e3, (double)
                            (hasFinePower(now)
                                    ? RetentionBounds.QUARTER_SECONDS
                                    : days.at(starts).ends() - starts));
                    points.add(new Power(Instant.ofEpochSecond(starts), row.getLong(2) / seconds, row.getInt(4)));
                },
                hasFinePower(now) ? Dimension.node.quarterSeries() : Dimension.node.daySeries(),
                extent.from(),
                extent.to());
        return points;
    }
}
