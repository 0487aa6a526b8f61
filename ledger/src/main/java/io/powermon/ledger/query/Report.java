package io.powermon.ledger.query;

import static java.util.stream.Collectors.toMap;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Sums;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Gives a report's rows for one range, from one snapshot: each group's energy, with its coverage. Memory grows with the
 * number of nodes, and never with the number of rows.
 */
public final class Report {
    private final ReportSums sums;
    private final Map<String, ReportRow> nodes;
    private final NodeCoverage coverage;

    public Report(Sql snapshot, Instant from, Instant to, ZoneId zone, Instant now) throws SQLException, BadRequest {
        sums = new ReportSums(snapshot, from, to, zone, now);
        nodes = rowsByName(Dimension.node);
        coverage = NodeCoverage.read(
                snapshot,
                sums.range(),
                sums.opened(),
                nodes.entrySet().stream()
                        .collect(
                                toMap(Map.Entry::getKey, node -> node.getValue().energy())),
                now);
    }

    public Instant from() {
        return Instant.ofEpochSecond(sums.range().from());
    }

    public Instant to() {
        return Instant.ofEpochSecond(sums.range().to());
    }

    /** What the rows add up to, in every dimension. */
    public ReportRow total() {
        return sums.total().withCoverage(coverage.ofCluster());
    }

    /** Workloads come in no particular order, and all else by name. */
    public void rows(Dimension by, ReportRequest.Idle idle, Consumer<ReportRow> sink) throws SQLException {
        if (by.isOfNodes()) {
            rowsOfNodes(by, sink);
            return;
        }
        Double ofCluster = coverage.ofCluster();
        boolean apart = idle == ReportRequest.Idle.apart;
        if (apart && sums.total().energy().idleJoules() > 0) {
            sink.accept(total().idleOnly(GroupKey.overhead(by, GroupKey.IDLE).names()));
        }
        sums.forEachGroup(by, row -> sink.accept((apart ? row.activeOnly() : row).withCoverage(ofCluster)));
    }

    /** A node that sent nothing has a row too, so that its coverage shows. */
    private void rowsOfNodes(Dimension by, Consumer<ReportRow> sink) throws SQLException {
        Map<String, ReportRow> byName = new TreeMap<>();
        coverage.names(by).forEach(name -> byName.put(name, new ReportRow(List.of(name), Sums.NONE, Sums.NONE, null)));
        byName.putAll(by == Dimension.node ? nodes : rowsByName(by));
        byName.forEach((name, row) ->
                sink.accept(row.withCoverage(coverage.of(by, name, row.energy().measuredMillis()))));
    }

    /** For nodes or monitors. */
    private Map<String, ReportRow> rowsByName(Dimension by) throws SQLException {
        Map<String, ReportRow> byName = new HashMap<>();
        sums.forEachGroup(by, row -> byName.put(row.names().get(0), row));
        return byName;
    }

    /** The namespaces or workloads with the most active energy, largest first. */
    public List<ReportRow> top(Dimension by, int count) throws SQLException {
        List<ReportRow> rows = new ArrayList<>();
        sums.forLargestGroups(by, count, row -> rows.add(row.activeOnly()));
        return rows;
    }

    /** How much time each point of {@link #power} covers. */
    public Grain powerGrain(Instant now) {
        return sums.powerGrain(now);
    }

    /** Time when nothing was measured has no point. */
    public List<PowerPoint> power(Instant now) throws SQLException {
        return sums.power(powerGrain(now));
    }
}
